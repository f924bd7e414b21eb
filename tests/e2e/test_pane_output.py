"""What a child prints, as it ends up in the user's terminal."""

import base64
import shutil

import pytest

from tests.support.probe import Probe
from tests.support.waiting import wait_for


def copied(text):
    return b"\x1b]52;c;" + base64.b64encode(text.encode()) + b"\a"


def test_styles_links_and_the_cursor_reach_the_terminal_as_they_are(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    probe.print("\x1b[2;31mA\x1b[0;4:3;58:5:9;48;2;1;2;3mB\x1b[mC\x1b]8;;https://example.com\aD\x1b]8;;\a\x1b[5 q\a")
    x, y = window.wait_for("ABCD")
    assert [window.cell(x + offset, y)[1] for offset in range(3)] == [
        {"faint": True, "fg": ("palette", 1)},
        {"underline": 3, "underline_color": ("palette", 9), "bg": ("rgb", (1, 2, 3))},
        {},
    ]
    wait_for(lambda: window.cursor() == (x + 4, y))
    assert b"\x1b]8;;https://example.com\x1b\\D" in window.output
    wait_for(lambda: b"\x1b[5 q" in window.output)
    window.command("?")
    wait_for(lambda: window.cursor() is None)
    window.type("q")
    wait_for(lambda: window.cursor() == (x + 4, y) and window.cell(x + 1, y)[1].get("underline") == 3)


@pytest.mark.parametrize("outer_clusters", ["h", "l"])
def test_emoji_never_shift_the_border(machine, outer_clusters):
    Probe(machine)
    probe = Probe(machine)
    window = probe.window(machine)
    window.terminal.feed(f"\x1b[?2027{outer_clusters}")
    window.command("|")
    wait_for(lambda: window.text().count("probe ready") == 2)
    left, _ = window.wait_for("probe ready")
    border = window.text().split("\n")[1].rindex("│")
    probe.print(f"❤\ufe0f👩\u200d💻🇯🇵表x\x1b[{border - left - 1}G👍🏽\r\ndone")
    _, y = window.wait_for("done")
    assert (window.cell(left + 8, y - 1)[0], window.cell(border, y - 1)[0]) == ("x", "│")


def test_a_hidden_pane_answers_queries_with_the_colours_of_the_last_window(machine):
    window = machine.open("new", "--", "sh", "-c", "echo shown; cat", background=(250, 240, 230))
    window.wait_for("shown")
    window.close()
    machine.ok("server", "restart", "--force")
    probe = Probe(machine, "\x1b]11;?\a\x1b[6n\x1b[c")
    probe.expect("\x1b]11;rgb:fafa/f0f0/e6e6\a\x1b[1;1R\x1b[?62;22;52c")


def test_a_synchronized_frame_is_never_seen_half_drawn_and_a_missing_end_times_out(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    frame = "\x1b[?2026h" + "\x1b[Hhalf drawn" * 7000 + "\x1b[Hwhole frame\x1b[?2026l"
    for start in range(0, len(frame), 4096):
        probe.print(frame[start : start + 4096])
    window.wait_for("whole frame")
    assert b"half drawn" not in window.output
    probe.print("\x1b[?2026hnever ended")
    window.wait_for("never ended")


def test_a_window_that_stops_reading_delays_no_other_and_then_catches_up(machine):
    machine.new("--", "sh", "-c", "echo waiting; read go; seq 1500000; echo the end; cat")
    stalled, other = machine.open(1), machine.open(1)
    stalled.wait_for("waiting")
    other.wait_for("waiting")
    stalled.reading.clear()
    before = len(stalled.output)
    other.type("\r")
    other.wait_for("the end")
    stalled.reading.set()
    stalled.wait_for("the end")
    assert "1500000" in stalled.text()
    assert len(stalled.output) - before < 200_000


def test_a_pane_takes_the_size_of_the_window_last_used(machine):
    machine.new("--size", "70x20", "--", "sh", "-c", "stty size; while read key; do echo $key $(stty size); done")
    machine.wait_for_text(1, "20 70")
    large = machine.open(1, size=(120, 30))
    large.wait_for("20 70")
    small = machine.open(1, size=(50, 12))
    small.type("small\r")
    large.wait_for("small 10 50")
    large.type("large\r")
    small.wait_for("large 28 86")
    large.resize(100, 24)
    wait_for(lambda: len(machine.screen(1).split("\n")) == 22)
    large.close()
    wait_for(lambda: len(machine.screen(1).split("\n")) == 10)


def test_a_child_may_write_the_clipboard_but_never_read_it(machine):
    probe = Probe(machine)
    window = probe.window(machine)
    probe.print("\x1b]52;c;?\a\x1b]52;c;\a" + copied("from the child").decode() + "\x1b[5n")
    wait_for(lambda: copied("from the child") in window.output)
    probe.expect("\x1b[0n")
    assert window.output.count(b"\x1b]52") == 1


def test_dragging_copies_with_wrapped_lines_joined_and_an_empty_selection_copies_nothing(machine):
    line = "start-" + "0123456789" * 12 + "-end"
    window = Probe(machine, f"{line}\r\n").window(machine)
    x, y = window.wait_for("start-")
    window.drag((x, y + 10), (x + 20, y + 12))
    window.drag((x, y), (x + 60, y + 1))
    wait_for(lambda: copied(line) in window.output)
    window.wait_for("Sent 130 characters to the terminal")
    assert window.output.count(b"\x1b]52") == 1
    window.click(x + 1, y + 2)
    window.click(x + 1, y + 2)
    wait_for(lambda: copied("probe") in window.output)


def test_scrollback_by_wheel_and_by_keyboard(machine):
    machine.write_settings("scrollback_lines = 500")
    probe = Probe(machine, "".join(f"row {n} of many\r\n" for n in range(1000)))
    window = probe.window(machine)
    for _ in range(10):
        window.mouse(64, 60, 5)
    window.wait_for("row 950 of")
    window.type("k")
    probe.expect("k")
    window.wait_for("probe ready")

    window.command("[/row 600 \r")
    window.wait_for("row 600 of many")
    window.type("wvj$y")
    wait_for(lambda: copied("600 of many\nrow 601 of many") in window.output)
    window.wait_for("probe ready")
    window.command("[/row 100 ")
    window.wait_for("not found")
    assert len(machine.ok("read", 1, "--scrollback").splitlines()) == 500 + 28


@pytest.mark.skipif(not shutil.which("vim"), reason="needs vim")
def test_vim_in_a_shell(machine):
    window = machine.open("new", "--cli", "shell")
    window.type("vim -u NONE -N note.txt\r")
    window.wait_for('"note.txt"')
    window.type("ione 表\rtwo\x1b[27u\x1b[Add:wq\r")
    wait_for((machine.project / "note.txt").exists)
    window.type("echo is-$(cat note.txt)\r")
    window.wait_for("is-two")
