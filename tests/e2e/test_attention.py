"""Notices, the next-waiting key, the overview and sending from the app."""

import json

import pytest

from tests.support import stand_in
from tests.support.waiting import wait_for


@pytest.fixture
def window(machine):
    """Three agents, with the last in view."""
    for name in ("api", "docs", "site"):
        stand_in.start(machine, name=name)
    window = machine.open("site")
    window.wait_for("a custom status line")
    return window


def wait_for_title(window, ending, count=""):
    def title():
        return bytes(window.output).rpartition(b"\x1b]0;")[2].partition(b"\a")[0].decode()

    wait_for(lambda: title().endswith(ending) and title().partition(") ")[0][1:] * (title()[0] == "(") == count, title)


def test_one_key_goes_to_the_longest_wait_and_the_title_counts(machine, window):
    window.command("a")
    window.wait_for("No session needs you")
    machine.ok("send", "--wait", "docs", "RUN make")
    machine.wait_for_row("docs", status="waiting")
    machine.ok("send", "--wait", "api", "hello")
    wait_for_title(window, "site", "2")
    window.command("a")
    wait_for_title(window, "docs", "2")
    window.command("a")
    wait_for_title(window, "api", "1")
    window.command("a")
    window.type("\x1b")
    wait_for_title(window, "docs")


def test_one_turn_gives_one_notice_and_only_out_of_view(machine, window):
    machine.ok("send", "--wait", "site", "in view")
    machine.ok("send", "--wait", "api", "RUN [bold]make")
    window.wait_for("▲ 1 api needs you: approve Bash: [bold]make")
    machine.ok("send", "--raw", "api", "\r")
    window.wait_for("✓ 1 api has finished")
    machine.ok("send", "--wait", "docs", "BREAK")
    window.wait_for("✗ 2 docs has failed: API Error")
    notices = [part.partition(b"\a")[0].decode() for part in bytes(window.output).split(b"\x1b]9;ccsm: ")[1:]]
    assert [notice.partition(":")[0] for notice in notices] == [
        *("1 api needs you", "1 api has finished", "2 docs has failed")
    ]


@pytest.mark.parametrize("windows", [0, 2])
def test_the_users_command_runs_once_and_gets_the_words_as_data(machine, windows):
    machine.program(
        "tell",
        """
        import json, os, sys
        with open(os.path.expanduser("~/told"), "a") as file:
            print(json.dumps([*sys.argv[1:], os.environ["CCSM_NOTICE_STATUS"]]), file=file)
        """,
    )
    machine.write_settings('[notifications]\ncommand = ["tell", "<title>", "<text>", "a <text>"]')
    for name in ("api", "site"):
        stand_in.start(machine, name=name)
    for _ in range(windows):
        machine.open("site").wait_for("a custom status line")
    (told := machine.home / "told").touch()
    machine.ok("send", "api", "RUN $(touch x); `y`")
    wait_for(told.read_text)
    machine.ok("send", "--raw", "api", "\r")
    wait_for(lambda: '"done"]' in told.read_text())
    assert list(map(json.loads, told.read_text().splitlines())) == [
        ["1 api", "needs you: approve Bash: $(touch x); `y`", "a <text>", "waiting"],
        ["1 api", "has finished", "a <text>", "done"],
    ]


def test_a_command_that_cannot_run_is_reported(machine, window):
    machine.write_settings('[notifications]\ncommand = ["no-such-program"]')
    machine.ok("send", "api", "hello")
    window.wait_for("notification command cannot be")


@pytest.mark.parametrize("size", [(160, 44), (80, 24), (50, 30)])
def test_the_overview_shows_last_lines_and_opens_a_session(machine, window, size):
    window.resize(*size)
    machine.ok("send", "--wait", "docs", "RUN make")
    machine.wait_for_row("docs", status="waiting")
    machine.ok("send", "--wait", "api", "about [red]tokens")
    machine.wait_for_row("api", status="done")
    window.command("w")
    assert window.wait_for("Heard about [red]tokens")[1] > window.wait_for("  approve Bash: make")[1]
    assert "a custom status line" not in window.text()
    machine.ok("send", "site", "while it is open")
    window.wait_for("Heard while it is open")
    window.type("j\r")
    wait_for_title(window, "api", "1")


def test_one_prompt_goes_to_the_ticked_sessions(machine, window):
    machine.new("--cli", "shell", "--name", "sh")
    window.wait_for("4")
    window.command("m")
    window.wait_for("To 1 of 4")
    window.type("\r")
    window.wait_for("the prompt is empty")
    window.type("run the tests\ta")
    window.wait_for("To 3 of 4")
    window.type(" \r")
    window.wait_for("Queued for docs, site")
    wait_for(lambda: stand_in.recorded(machine) == ["run the tests"] * 2)
    assert "run the tests" not in machine.screen("api") + machine.screen("sh")
