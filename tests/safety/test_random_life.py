"""Launches, switches, stops and crashes in one folder, in random order, checked against what the CLIs showed."""

import random

import pytest

from tests.support.agents import transcripts_holding
from tests.support.made_up import KINDS

STEPS, MOST_SESSIONS = 240, 9


class Life:
    def __init__(self, machine, agents, chance):
        self.machine, self.agents, self.chance = machine, agents, chance
        self.kinds, self.current, self.running = {}, {}, set()
        self.prompts = {}  # by GUID
        self.visited = {}  # by index: the GUIDs with prompts that it has had

    def launch(self, _):
        if len(self.kinds) < MOST_SESSIONS:
            index = self.agents.start(kind := self.chance.choice(KINDS))
            self.kinds[index], self.current[index], self.visited[index] = kind, self.agents.showing(index), set()
            self.running.add(index)

    def prompt(self, index):
        text = f"prompt {self.chance.getrandbits(40)}."
        self.agents.say(index, text)
        self.prompts.setdefault(self.current[index], []).append(text)
        self.visited[index].add(self.current[index])

    def clear(self, index):
        self.current[index] = self.agents.switch(index, "/new")

    def go_back(self, index):
        if earlier := sorted(self.visited[index] - {self.current[index]}, key=self.prompts.get):
            self.current[index] = self.agents.switch(index, f"/resume {self.chance.choice(earlier)}")

    def stop(self, index):
        self.machine.call("stop", session=str(index))
        self.running.discard(index)

    def resume(self, index):
        shown, expected = self.agents.resume(index), self.current[index]
        assert shown == expected if expected in self.prompts else shown not in self.prompts
        self.current[index] = shown
        self.running.add(index)

    def crash(self, _):
        self.machine.kill_server()
        assert {row["index"] for row in self.machine.rows() if row["interrupted"]} >= self.running
        self.running.clear()

    def step(self):
        index = self.chance.choice(sorted(self.kinds))
        if index not in self.running:
            return self.resume(index)
        weights = {self.launch: 2, self.prompt: 7, self.clear: 3, self.go_back: 3, self.stop: 2, self.crash: 1}
        return self.chance.choices(list(weights), list(weights.values()))[0](index)


@pytest.mark.parametrize("seed", [4])
def test_no_wrong_guid_and_no_lost_row(machine, agents, seed):
    life = Life(machine, agents, random.Random(seed))
    life.launch(None)
    for _ in range(STEPS):
        life.step()
    life.crash(None)
    assert [(row["index"], row["problem"]) for row in machine.rows()] == [(index, None) for index in life.kinds]
    for index in life.kinds:
        life.resume(index)
        reachable = {
            option["guid"]
            for option in machine.call("identify", session=str(index))["options"]
            if option["role"] != "nearby"
        }
        assert life.visited[index] <= reachable
    for guid, prompts in life.prompts.items():
        assert all([guid in str(path) for path in transcripts_holding(machine, text)] == [True] for text in prompts)
