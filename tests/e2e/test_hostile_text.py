"""Markup, escape sequences and line breaks, from wherever they come, are only ever text."""

import os
import re

from tests.history.writers import Claude
from tests.support import stand_in
from tests.support.mcp_client import Caller
from tests.support.repos import repository
from tests.support.waiting import wait_for

MARKUP = "[b]x[/i][@click=app.quit]"
HOSTILE = f"{MARKUP}\x1b]666;a\a\x1b[666m\x9b666m\n\u202e\r."
ACTED = re.compile("(\x1b[]\\[]|\x9b)666|\u202e")


def test_in_every_screen_listing_title_and_notification(machine):
    folder = repository(machine.home / HOSTILE.replace("/", ""))
    (folder / HOSTILE.replace("/", "")).write_text(HOSTILE)
    stand_in.install(machine)
    talk = Claude(machine.home, folder, branch=HOSTILE).exchange(HOSTILE, f"Decision: {HOSTILE}").edit(HOSTILE, HOSTILE)
    talk.title(HOSTILE).save()
    machine.ok("adopt", talk.guid, "--name", MARKUP)
    machine.ok("move", 1, MARKUP)
    machine.ok("snapshot", 1, f"s{MARKUP}")
    asking = (
        f"printf '\\033]0;%s\\a\\033]7501;state=blocked:msg=%s\\a' '{MARKUP}' $(printf %s \"$H\" | base64 -w0); cat"
    )
    sender = Caller(machine, f"a{MARKUP}")
    for member in (1, sender.index):
        machine.ok("channel", "add", "team", member)
    sender.send_message(channel="team", message=HOSTILE)

    window = machine.open(cwd=folder, size=(150, 40))
    window.wait_for(MARKUP)
    machine.new("--name", f"q{MARKUP}", "--env", f"H={HOSTILE}", "--", "sh", "-c", asking, cwd=folder)
    window.wait_for("needs you: ")
    screens = {
        "g": "Go to",
        "w": "Overview",
        "i": "History",
        "r": "export",
        "D": "1 file",
        "c": "Channels",
        "t": "Lineage",
    }
    screens |= {
        "b": "Branch",
        "e": "Memory",
        "I": "Esc",
        "m": "Send",
        "X": "Remove",
        ",": "Rename",
        "f": "Move",
        "n": "New session",
    }
    for key, title in (screens | {"pcheckpoint\r": "Checkpoint of"}).items():
        window.command(key)
        window.wait_for(title)
        wait_for(lambda: MARKUP[:4] in window.text())
        window.type("\x1b")
        window.wait_until_gone("╭")
        assert not ACTED.findall(window.output.decode(errors="replace")), title
    assert window.process.poll() is None

    commands = [
        "list",
        "history",
        f"show {talk.guid} --tools",
        "doctor 3",
        "identify 1",
        "tree",
        "snapshot --list",
        "memory --all",
    ]
    commands += [
        "memory show 1",
        "checkpoint 1",
        "channel list",
        "channel log team",
        "diff 1 --stat",
        "send 1 --list",
        "read 3",
    ]
    for command in [*commands, "refresh 1 --print", "branch 1 --turns", "folder list", "completion --after stop"]:
        assert not ACTED.search(machine.ok(*command.split())), command
    assert not ACTED.search(
        machine.fails("stop", HOSTILE) + machine.fails("new", "-d", "--cwd", os.path.join(HOSTILE, "no"))
    )
