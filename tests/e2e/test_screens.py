"""The main screens, reached by key, at three sizes. `--update-screens` rewrites the expected ones."""

import re
import time
from pathlib import Path

import pytest

from tests.history.writers import WRITERS
from tests.support import stand_in
from tests.support.repos import repository
from tests.support.waiting import wait_for

EXPECTED = Path(__file__).with_name("screens")
# The keys after the prefix, and the key that leaves.
SCREENS = {
    "pane": ("", ""),
    "sidebar": ("s", "\x1b"),
    "overview": ("w", "\x1b"),
    "new session": ("n", "\x1b"),
    "history": ("iwebhook", "\x1b"),
    "diff": ("D", "\x1b"),
    "channels": ("c", "\x1b"),
    "palette": ("psnap", "\x1b"),
    "help": ("?", "\x1b"),
    "settings": ("S", "\x1b"),
}
# Times and ids, each replaced by something as wide.
VARYING = re.compile(r"\b\d\d:\d\d\b|\b\d\d \w{3} 20\d\d\b|\bnow\b| [12]m\b|(?<=since )\w{7}")


@pytest.fixture
def furnished(machine):
    machine.write_settings('machine_name = "devbox"\n[notifications]\ntoast = false')
    repo = repository(machine.project)
    for day, (writer, title) in enumerate(
        zip(WRITERS.values(), ("Retry the webhook", "Webhook schema", "Tidy CI"), strict=True)
    ):
        talk = writer(machine.home, repo, when=time.time() - (day + 2.5) * 86_400)
        talk.exchange(f"{title}, please", "The webhook now retries three times.").title(title).save()
    for name, prompt, status in (
        ("billing", "HOLD on", "working"),
        ("api-auth", "RUN pytest -x", "waiting"),
        ("docs", "hello", "done"),
    ):
        machine.ok("send", stand_in.start(machine, "--steady", name=name), prompt, "--wait")
        machine.wait_for_row(name, status=status)
    machine.ok("stop", stand_in.start(machine, name="scratch"))
    for name in ("billing", "api-auth"):
        machine.ok("move", name, "Backend")
        machine.ok("channel", "add", "deploy", name)
    machine.ok("channel", "send", "deploy", "Staging first")
    (repo / "app.py").write_text("one = 1\ntwo = one + 1\n")


@pytest.mark.parametrize("size", [(160, 44), (80, 24), (50, 30)], ids=lambda size: "{}x{}".format(*size))
def test_the_main_screens(machine, furnished, size, request):
    file, shown = EXPECTED / "{}x{}.txt".format(*size), {}
    is_updating = request.config.getoption("--update-screens")
    expected = {} if is_updating else dict(re.findall(r"^=== (.*)\n((?:(?!=== ).*\n)*)", file.read_text(), re.M))
    window = machine.open("api-auth", size=size)

    def screen():
        lines = (VARYING.sub(lambda found: "~" * len(found[0]), line).rstrip() for line in window.text().split("\n"))
        return "\n".join(lines) + "\n"

    for name, (keys, leave) in SCREENS.items():
        if keys:
            window.command(keys)
        if is_updating:
            time.sleep(2)  # there is nothing yet to wait for
        else:
            wait_for(
                lambda name=name: screen() == expected[name], lambda name=name: f"\n{expected[name]}but got\n{screen()}"
            )
        shown[name] = screen()
        window.type(leave)
        wait_for(lambda: screen() == shown["pane"], screen)
    if is_updating:
        file.write_text("".join(f"=== {name}\n{text}" for name, text in shown.items()))


@pytest.mark.parametrize("theme", ["", 'theme = "light"'])
def test_a_list_shows_where_its_cursor_is(machine, theme):
    machine.write_settings(theme)
    stand_in.start(machine, name="first")
    stand_in.start(machine, name="second")
    window = machine.open("first")
    window.wait_for("second")

    def marked():
        lines = list(enumerate(window.text().split("\n")))
        rows = [(name, line.rfind(name), y) for name in ("first", "second") for y, line in lines if name in line]
        return [name for name, x, y in rows if window.cell(x, y)[1].get("inverse")]

    for opening in ("g", "m\t"):
        window.command(opening)
        (before,) = wait_for(marked, window.text)
        window.type("\x1b[B")
        wait_for(lambda before=before: marked() and before not in marked(), window.text)
        window.type("\x1b")
        wait_for(lambda: not marked(), window.text)


def test_a_theme_with_a_background_never_writes_in_the_terminals_own_colour(machine, furnished):
    """That colour may be the same as the background."""
    machine.write_settings('theme = "light"\n[notifications]\ntoast = false')
    window = machine.open("api-auth", size=(100, 30))
    window.wait_for("billing")
    for keys, shown in (
        *(("w", "Overview"), ("n", "Folder"), ("iwebhook", "three times"), ("D", "two = one"), ("c", "Staging")),
        *(("psnap", "Take a"), ("?", "Last used"), ("S", "Theme"), ("mhello", "hello"), ("I", "At launch")),
    ):
        window.command(keys)
        window.wait_for(shown)
        cells = (window.cell(x, y) for y in range(30) for x in range(100))
        assert "".join(text.strip() for text, look in cells if "bg" in look and "fg" not in look) == "", keys
        window.type("\x1b")
        window.wait_until_gone("╭")
