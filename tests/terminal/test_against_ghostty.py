"""Text, style and cursor agree with Ghostty's emulator. docs/terminal.md lists where they are meant to differ."""

from random import Random

import pytest

from ccsm_tui.terminal.emulator import Emulator
from tests.support import generated_output as generated
from tests.support.ghostty import differences, new_terminal
from tests.support.samples import STREAMS, TERMINAL_RECORDINGS, recording

NARROW_WORDS = ["a", "word", "two words ", "x" * 23, "café", "─│┌", "e\u0301"]


def assert_agree(size, pieces):
    emulator, ghostty = Emulator(*size), new_terminal(*size)
    for number, piece in enumerate(pieces):
        emulator.feed(piece)
        ghostty.feed(piece)
        assert differences(emulator, ghostty)[:3] == [], f"after piece {number}: {piece[-200:]}"


@pytest.mark.parametrize("path", STREAMS + TERMINAL_RECORDINGS, ids=lambda path: path.name)
def test_recordings_cut_at_many_points(path):
    size, output = recording(path)
    assert_agree(size, generated.cut(Random(path.name), output, 12))


@pytest.mark.parametrize("seed", range(4))
def test_generated_sequences(seed):
    random = Random(seed)
    for _ in range(60):
        tokens = generated.tokens(random, 10, 5, 60, words=NARROW_WORDS)
        assert_agree((10, 5), ["".join(tokens[start : start + 15]).encode() for start in range(0, 60, 15)])


def test_generated_text_with_wide_cells_and_clusters():
    random = Random(0)
    parts = [*generated.WORDS, *generated.CLUSTERS, "\r\n", "\r", "\b", "\x1b[2C", "\x1b[K", "\x1b[1K", "\x1b[P"]
    for _ in range(150):
        assert_agree((10, 5), ["".join(random.choices(parts, k=15)).encode()])


@pytest.mark.parametrize("size", [(7, 5), (33, 5), (20, 3), (20, 9), (11, 4)])
def test_reflow(size):
    output = (
        "".join(f"\x1b[3{n % 8}mline {n} 表 {'long ' * (n % 7)}end\x1b[m\r\n" for n in range(20)).encode() + b"$ ls"
    )
    emulator, ghostty = Emulator(20, 5), new_terminal(20, 5)
    for terminal in (emulator, ghostty):
        terminal.feed(output)
        terminal.resize(*size)
    assert emulator.text() == [line.rstrip() for line in ghostty.text().split("\n")]
    assert (emulator.screen.column, emulator.screen.cursor.y) == ghostty.cursor
