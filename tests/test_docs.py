"""The manual says what the code does."""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import msgspec
import pytest

from ccsm_tui.agents.homes import TESTED
from ccsm_tui.cli.completion import help_of
from ccsm_tui.protocol.commands import COMMANDS
from ccsm_tui.protocol.tools import TOOLS
from ccsm_tui.store.settings import Settings
from ccsm_tui.store.settings_file import parse_settings
from ccsm_tui.ui.actions import all_actions
from ccsm_tui.ui.keymap import Keymap
from tests.support import stand_in
from tests.support.repos import repository

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def rows(text):
    return [
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        for line in text.splitlines()
        if line[:2] == "| "
    ]


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if "```sh\nccsm " in text])
def test_the_examples_run(machine, page):
    stand_in.install(machine)
    repository(machine.project)
    for script in blocks(PAGES[page], "sh"):
        done = subprocess.run(
            ["sh", "-e", "-c", script], cwd=machine.project, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert done.returncode == 0, done.stderr


def test_every_command_is_listed_and_every_flag_that_is_named_exists():
    assert {name for name in COMMANDS if f"`ccsm {name}" not in PAGES["commands"]} == set()
    for text in PAGES.values():
        for command, rest in re.findall(r"`ccsm ([a-z]+)([^`]*)`", text):
            assert command in COMMANDS
            assert [flag for flag in re.findall(r"--[\w-]+", rest) if flag not in help_of(command)] == [], command


def test_the_table_of_keys_is_the_apps():
    actions = all_actions()
    keymap, listed = (
        Keymap(actions.values(), {}),
        {row[2].strip("`"): row[:2] for row in rows(PAGES["keys"]) if row[2:] and row[2][:1] == "`"},
    )
    shown = {name: " ".join(f"`{key}`" for key in keymap.keys_after_prefix(name)) for name in actions}
    assert listed == {name: [shown[name], action.title] for name, action in actions.items() if action.listed}
    keys = [key for action in actions.values() for key in action.keys]
    assert len(keys) == len(set(keys))


def test_the_table_of_settings_has_each_with_its_default():
    defaults = {}
    for field in msgspec.structs.fields(Settings):
        value = getattr(Settings(), field.name) if field.name != "clis" else {}
        inner = msgspec.structs.asdict(value) if isinstance(value, msgspec.Struct) else None
        defaults |= {f"{field.name}.{key}": item for key, item in inner.items()} if inner else {field.name: value}
    listed = {row[0].strip("`"): row[1] for row in rows(PAGES["settings"])[1:]}
    assert listed.keys() == defaults.keys()
    assert all(
        tomllib.loads(f"v = {text.strip('`')}")["v"] == defaults[name]
        for name, text in listed.items()
        if text[0] == "`"
    )


def test_the_settings_examples_are_valid():
    for text in PAGES.values():
        for example in blocks(text, "toml"):
            assert not Keymap(all_actions().values(), parse_settings(example, "example").keys).problems


def test_links_tools_versions_and_the_test_command_are_current():
    for name, text in PAGES.items():
        folder = ROOT if name == "README" else ROOT / "docs"
        assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (folder / link).exists()] == []
        assert name == "README" or f"docs/{name}.md" in PAGES["README"]
    assert all(f"`{tool}`" in PAGES["messaging"] for tool in TOOLS)
    ci = (ROOT / ".ci/run").read_text()
    assert all(f"{package}@{version}" in ci and version in PAGES["support"] for package, version in TESTED.values())
    assert all(shlex.join(shlex.split(step)) in ci for step in blocks(PAGES["README"], "sh")[1].split("&&"))
