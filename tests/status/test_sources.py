"""The sources of a verdict, each on its own."""

import json
import subprocess

import pytest

from ccsm_tui.agents.status_readers import STATUS_READERS
from ccsm_tui.status.branch import branch_of
from ccsm_tui.status.reports import Reports
from ccsm_tui.status.screen import find_box, looks_of
from ccsm_tui.status.transcript import TAIL, Transcript
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.ui.desktop import notification

RULE = "─" * 30
NOW = "2030-01-01T00:00:00.000Z"


def box_on(kind, *lines, cursor=""):
    emulator = Emulator(30, 10)
    emulator.feed(("\r\n".join(lines) + cursor).encode())
    box = find_box(emulator.screen, looks_of(kind, {}).box)
    return box and ("draft" if box.has_draft else "empty")


@pytest.mark.parametrize(
    ("kind", "lines", "cursor", "expected"),
    [
        ("claude", ["❯ an old prompt", RULE, "❯\xa0", RULE], "", "empty"),
        ("claude", [RULE, "❯ \x1b[7mT\x1b[0;2mry this\x1b[m", RULE], "", "empty"),
        ("claude", [RULE, "❯ \x1b[7mx\x1b[m", RULE], "", "draft"),
        ("claude", [RULE, "❯ \x1b[38;2;2;2;2mcoloured\x1b[m", RULE], "", "draft"),
        ("claude", [RULE, "❯ ", RULE], "\x1b[2;5H", "draft"),
        ("claude", [RULE, "❯ ", "  second line", RULE], "", "draft"),
        ("claude", [RULE, "! ", RULE], "", "draft"),
        ("claude", ["╭─────╮", "│ >   │", "╰─────╯"], "", "empty"),
        ("claude", ["❯ an old prompt", RULE, " Proceed?", " ❯ 1. Yes", RULE], "", None),
        ("claude", [f"─── ↑ 7 more {RULE}"[:30], "  the end of it", RULE], "", "draft"),
        ("claude", [*[""] * 7, RULE, "❯ cut off by", "  a short pane"], "", "draft"),
        ("claude", [*[""] * 8, RULE, "❯\xa0"], "", "empty"),
        ("claude", [*[""] * 7, RULE, "❯ 4. Chat about this", "Esc to cancel"], "", None),
        ("copilot", [*[""] * 8, "╻▄▄", "┃ cut off"], "", "draft"),
        ("codex", ["› old", "", "› \x1b[2mAsk anything\x1b[m", "", "  model"], "\x1b[3;3H", "empty"),
        ("codex", ["› ", "", "  third line", "", "  model"], "\x1b[3;3H", "draft"),
        ("codex", ["› ", "", "  third line", "", "  model"], "\x1b[1;3H", "draft"),
        ("codex", ["› 1. Yes", "  2. No"], "", None),
        ("codex", ["› old"], "\x1b[?25l", None),
        ("copilot", ["╻▄▄", "┃", "╹▀▀"], "", "empty"),
        ("copilot", ["╻▄▄", "┃ one", "┃", "╹▀▀"], "", "draft"),
    ],
)
def test_the_input_box(kind, lines, cursor, expected):
    if kind == "codex" and len(lines) == 5:  # its box is shaded
        lines = [f"\x1b[48;5;236m\x1b[K{line}\x1b[m" if y < 4 else line for y, line in enumerate(lines)]
    assert box_on(kind, *lines, cursor=cursor) == expected


def test_a_blocked_part_blocks_the_whole_until_it_is_cleared():
    reports = Reports()
    for payload in ("state=working", "state=blocked:id=task/1:msg=b2s", "state=done"):
        reports.take(payload)
    assert (reports.claim.state, reports.claim.detail) == ("waiting", "ok")
    reports.take("state=clear:id=task")
    assert (reports.claim.state, reports.has_background) == ("done", False)


def ledger_after(tmp_path, kind, *records, since=0):
    path = tmp_path / "transcript.jsonl"
    path.write_text("".join(json.dumps({"timestamp": NOW} | record) + "\n" for record in records))
    transcript = Transcript(path, STATUS_READERS[kind], since)
    transcript.catch_up()
    return transcript.ledger


def answer(tokens, **fields):
    return {"type": "assistant", "message": {"model": "big", "usage": {"input_tokens": tokens}}, **fields}


def test_claude_meters_leave_out_subagents_and_figures_that_are_out_of_date(tmp_path):
    cost = {"type": "cost-state", "totalCostUSD": 0.5}
    ledger = ledger_after(tmp_path, "claude", answer(900), answer(5, isSidechain=True), cost)
    assert (ledger.model, ledger.context_tokens, ledger.context_window, ledger.cost_usd) == ("big", 900, None, 0.5)
    ledger = ledger_after(tmp_path, "claude", cost, answer(900), {"type": "system", "subtype": "compact_boundary"})
    assert (ledger.context_tokens, ledger.cost_usd) == (None, None)


def test_a_copilot_subagent_can_ask_but_cannot_end_the_turn(tmp_path):
    request = {"requestId": "r", "permissionRequest": {"kind": "shell", "fullCommandText": "make"}}
    events = [
        ({"type": "user.message", "data": {"content": "go"}}, "working"),
        ({"type": "assistant.message", "agentId": "a", "data": {"toolRequests": []}}, "working"),
        ({"type": "assistant.turn_end"}, "working"),
        ({"type": "assistant.message", "data": {"toolRequests": []}}, "done"),
        ({"type": "permission.requested", "agentId": "a", "data": request}, "waiting"),
        ({"type": "permission.completed", "agentId": "a", "data": request}, "done"),
    ]
    for count, (_, state) in enumerate(events, 1):
        assert ledger_after(tmp_path, "copilot", *(event for event, _ in events[:count])).turn.state == state


def test_only_whole_new_lines_and_a_bounded_tail_are_read(tmp_path):
    class Counting:
        read = 0

        def read_record(self, line, ledger):
            self.read += len(line)
            return STATUS_READERS["claude"].read_record(line, ledger)

    path, reader, line = tmp_path / "t.jsonl", Counting(), json.dumps(answer(7, padding="x" * 1000)).encode() + b"\n"
    path.write_bytes(line * 10_000 + b'\0\xff\n[]\n{"type": 3}\n')
    transcript = Transcript(path, reader)
    assert transcript.catch_up() and not transcript.catch_up()
    assert reader.read <= TAIL and transcript.ledger.context_tokens == 7
    reader.read, line = 0, line.replace(b"7", b"8")
    for piece, tokens in ((line[:50], 7), (line[50:], 8)):
        with path.open("ab") as file:
            file.write(piece)
        transcript.catch_up()
        assert transcript.ledger.context_tokens == tokens
    assert reader.read == len(line)


def test_the_branch_of_a_subfolder_a_worktree_and_a_detached_head(machine, tmp_path):
    def git(*words):
        identity = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")
        return subprocess.run(["git", *identity, *words], cwd=machine.project, check=True, capture_output=True).stdout

    assert branch_of(str(machine.project)) is None
    git("init", "-b", "café/one")
    git("commit", "--allow-empty", "-m", "First")
    git("worktree", "add", "-b", "two", tmp_path / "tree")
    assert [branch_of(str(path)) for path in (machine.project / "src", tmp_path / "tree")] == ["café/one", "two"]
    git("checkout", "--detach")
    assert branch_of(str(machine.project)) == git("rev-parse", "HEAD").decode()[:7]


@pytest.mark.parametrize(
    ("environment", "start"),
    [({}, "\x1b]9;"), ({"TERM": "xterm-kitty"}, "\x1b]99;"), ({"TERM": "foot"}, "\x1b]777;"), ({"TMUX": "x"}, "\x1bP")],
)
def test_a_desktop_notification_suits_the_terminal_and_carries_no_escape(environment, start):
    sequence = notification("1 api", "one\x1b]0;\atwo", environment)
    assert sequence.startswith(start) and "\x1b]0" not in sequence and "two" in sequence
