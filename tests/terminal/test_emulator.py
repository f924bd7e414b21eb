import pytest

from ccsm_tui import __version__
from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.screen import Report
from ccsm_tui.terminal.sequences import LONGEST_STRING
from tests.support.emulation import emulate


def painted(emulator):
    return "".join(text for row in emulator.picture().rows for _, text in row)


@pytest.mark.parametrize(
    ("output", "reply"),
    [
        ("\x1b[c", "\x1b[?62;22;52c"),
        ("\x1b[>0q", f"\x1bP>|ccsm {__version__}\x1b\\"),
        ("\x1b[3;4H\x1b[6n\x1b[?6n", "\x1b[3;4R\x1b[?3;4R"),
        ("\x1b[2;4r\x1b[?6h\x1b[6n", "\x1b[1;1R"),
        ("x" * 20 + "\x1b[6n", "\x1b[1;20R"),
        ("\x1b[?2026$p\x1b[?2004h\x1b[?2004$p\x1b[?1016$p", "\x1b[?2026;2$y\x1b[?2004;1$y\x1b[?1016;0$y"),
        ("\x1b[?u\x1b[>7u\x1b[?u\x1b[<u\x1b[?u", "\x1b[?0u\x1b[?5u\x1b[?0u"),
        ("\x1b[>1u\x1b[?1049h\x1b[?u", "\x1b[?0u"),
        ("\x1b[>4;2m\x1b[?4m\x1b[>4m\x1b[?4m", "\x1b[>4;2m\x1b[>4;0m"),
        ("\x1b[18t", "\x1b[8;5;20t"),
        ("\x1b]11;?\a\x1b]4;1;?\x1b\\", "\x1b]11;rgb:ffff/fefe/fdfd\a\x1b]4;1;rgb:1212/3434/5656\x1b\\"),
        (
            "\x1b]11;#0D1117\a\x1b]11;?\a\x1b]111\a\x1b]11;?\a",
            "\x1b]11;rgb:0d0d/1111/1717\a\x1b]11;rgb:ffff/fefe/fdfd\a",
        ),
        ("\x1b[?996n", "\x1b[?997;2n"),
        ("\x1b]7501;?\a\x1b[5n", "\x1b]7501;?\a\x1b[0n"),
        ("\x1b[1;31m\x1bP$qm\x1b\\", "\x1bP1$r0;1;31m\x1b\\"),
        # Nothing that would let output read the clipboard or type its own text.
        ("\x1b]52;c;?\a\x1b]0;rm -rf\a\x1b[21t\x1bP+qrm -rf\x1b\\", "\x1bP0+r\x1b\\"),
    ],
)
def test_queries(output, reply):
    emulator = Emulator(20, 5)
    emulator.set_outer_colours({"11": 0xFFFEFD, "4;1": 0x123456})
    emulator.feed(output.encode())
    assert "".join(emulator.screen.replies) == reply


def test_lines_pushed_out_of_a_region_at_the_top_reach_scrollback_once_across_a_resize():
    emulator = emulate("\x1b[5;1Hprompt")
    for number in range(300):
        if number == 150:
            emulator.resize(31, 5)
        emulator.feed(f"\x1b[1;3r\x1b[3;1H\r\nline {number}\x1b[r\x1b[5;7H".encode())
    assert [line for line in emulator.text(True) if line] == [*(f"line {n}" for n in range(300)), "prompt"]


def test_a_lower_region_and_the_alternate_screen_add_no_scrollback():
    assert emulate("\x1b[2;4r" + "x\r\n" * 30).history() == [""]
    assert emulate("\x1b[?1049h" + "x\r\n" * 30).history() == [""]


def test_scrollback_keeps_the_newest_lines_up_to_its_limit():
    emulator = emulate("".join(f"{n}\r\n" for n in range(5000)), scrollback_lines=100)
    emulator.screen.scrollback.compact()
    assert emulator.text(True) == [*map(str, range(4896, 5000)), ""]
    emulator.feed(b"\x1b[3J")
    assert len(emulator.text(True)) == 5


def test_a_line_that_never_ends_costs_bounded_memory():
    emulator = Emulator(100, 5, scrollback_lines=100)
    for _ in range(20):
        emulator.feed(b"x" * 50_000)
    assert 50_000 < len(emulator.history()[0]) < 150_000


@pytest.mark.parametrize("cluster", ["❤\ufe0f", "👩\u200d👩\u200d👧", "🇯🇵", "👍🏽", "表"])
def test_a_wide_cluster_takes_two_cells_even_split_or_in_the_last_column(cluster):
    emulator = Emulator(6, 3)
    for byte in f"a{cluster}bc{cluster}|".encode():
        emulator.feed(bytes([byte]))
    assert [row.cells[:5] for row in emulator.screen.rows[:2]] == [
        ["a", cluster, "", "b", "c"],
        [cluster, "", "|", " ", " "],
    ]


def test_a_synchronized_frame_is_shown_whole_or_not_at_all():
    emulator = emulate("old")
    emulator.is_watched = True
    emulator.feed(b"\x1b[?2026h\x1b[2J\x1b[Hne")
    assert "old" in painted(emulator)
    emulator.feed(b"w\x1b[?2026l\x1b[?2026h\x1b[2J")
    assert "new" in painted(emulator)


def test_colours_that_a_child_sets_are_spelled_out_and_the_users_own_are_left_alone():
    assert painted(emulate("\x1b[31mx", 2, 1)) == "\x1b[0;31mx\x1b[m "
    recoloured = emulate("\x1b]11;#010203\a\x1b]4;1;#040506\a\x1b[31mx", 2, 1)
    assert painted(recoloured) == "\x1b[0;38;2;4;5;6;48;2;1;2;3mx\x1b[0;48;2;1;2;3m "


def test_a_link_is_painted_but_cannot_carry_an_escape():
    assert "\x1b]8;id=1;https://example.com\x1b\\x\x1b]8;;" in painted(emulate("\x1b]8;id=1;https://example.com\ax"))
    assert "8;" not in painted(emulate("\x1b]8;;https://example.com\x9c\x9b2J\ax"))


def test_titles_and_the_bell_are_reported():
    screen = emulate("\x1b]2;one\a\x1b[22t\x1b]0;two\x9b\x1b\\\a\x1b[23t").screen
    assert screen.reports == [Report("title", "one"), Report("title", "two "), Report("bell"), Report("title", "one")]


def test_a_string_past_the_limit_is_dropped():
    assert emulate(f"\x1b]52;c;{'A' * LONGEST_STRING}\a").screen.reports == []
