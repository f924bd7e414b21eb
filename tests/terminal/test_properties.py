import string
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from ccsm_tui.terminal.crop import crop
from ccsm_tui.terminal.emulator import Emulator, plain_text
from ccsm_tui.terminal.paint import take_picture
from ccsm_tui.terminal.review import Review
from ccsm_tui.terminal.state import EmulatorState, emulator_from, state_of
from ccsm_tui.terminal.stream import Stream
from tests.support import generated_output as generated
from tests.support.emulation import emulate, state

SEEDS = range(150)


def output_for(seed, columns=12, lines=4):
    random = Random(seed)
    parts = [generated.tokens(random, columns, lines, random.randint(0, 25)) for _ in range(2)]
    return "".join([*parts[0], generated.log_lines(random, random.randint(0, 60)), *parts[1]])


def test_the_way_bytes_are_split_never_changes_the_screen():
    for seed in SEEDS:
        output, split = output_for(seed), Emulator(12, 4)
        for piece in generated.cut(Random(seed), output.encode(), 1 + seed * 3):
            split.feed(piece)
        assert state(split) == state(emulate(output, 12, 4)), seed


def test_an_emulator_that_is_handed_over_at_any_byte_carries_on_the_same():
    for seed in SEEDS:
        output, emulator = output_for(seed), Emulator(12, 4)
        for piece in generated.cut(Random(seed), output.encode(), 5):
            emulator.feed(piece)
            emulator = emulator_from(msgpack.decode(msgpack.encode(state_of(emulator)), type=EmulatorState), 10_000)
        assert state(emulator) | {"told": None} == state(emulate(output, 12, 4)) | {"told": None}, seed


def test_the_fast_paths_equal_the_plain_one():
    skipped_in_bulk = 0
    for seed in SEEDS:
        output, plain = output_for(seed), Emulator(12, 4, scrollback_lines=40)
        plain.screen.draw = plain.screen.draw_each
        Stream(plain.screen).feed(output)
        fast = emulate(output, 12, 4, scrollback_lines=40)
        skipped_in_bulk += any(columns for _, columns in fast.screen.scrollback.lines())
        assert state(fast) == state(plain), seed
    assert skipped_in_bulk > len(SEEDS) / 4


def test_a_cached_picture_is_never_stale():
    for seed in SEEDS:
        emulator = Emulator(12, 4)
        for token in generated.tokens(Random(seed), 12, 4, 40):
            emulator.feed(token.encode())
            cached = take_picture(emulator.screen)
            emulator.screen.repaint()
            assert cached == take_picture(emulator.screen), (seed, token)


def test_painting_a_picture_reproduces_the_screen():
    for seed in SEEDS:
        screen = emulate(output_for(seed), 12, 4).screen
        rows = enumerate(take_picture(screen).rows, 1)
        outer = emulate("".join(f"\x1b[{y};{x + 1}H{text}" for y, row in rows for x, text in row), 12, 4).screen
        assert [(row.cells, row.styles) for row in outer.rows] == [(row.cells, row.styles) for row in screen.rows], seed


def test_a_dump_redraws_the_screen():
    for seed in SEEDS:
        emulator = emulate(output_for(seed), 12, 4)
        assert emulate(emulator.dump(), 12, 4).text() == emulator.text(), seed


def test_resizing_loses_and_repeats_nothing():
    def lines_of(emulator):
        review = Review(emulator)
        return review.snapshot.text(((0, 0), (len(review.snapshot) - 1, emulator.size[0] - 1))).rstrip("\n")

    for seed in SEEDS:
        random = Random(seed)
        output = plain_text(generated.log_lines(random, 30)).replace("\t", "")
        emulator = Emulator(12, 4)
        for piece in generated.cut(random, output.replace("\r\r", "\r").encode(), 20):
            emulator.feed(piece)
            if piece[-1:] in (b"\n", b" ", b"x", b"o"):  # not inside a cluster or a line ending
                emulator.resize(random.randint(2, 30), random.randint(1, 9))
        assert lines_of(emulator) == "\n".join(line.rstrip() for line in output.split("\n")).rstrip("\n"), seed


FRAGMENTS = [
    b"\x1b",
    b"\x1b[",
    b"\x1b[?",
    b"\x1b]",
    b"\x1bP",
    b";",
    b":",
    b"\a",
    b"\r\n",
    b"\xf0\x9f\x91\x8d",
    b"38",
    b"999999",
]


@given(st.lists(st.binary(max_size=4) | st.sampled_from(FRAGMENTS) | st.tuples(st.integers(0, 9), st.integers(0, 4))))
def test_no_input_raises(steps):
    emulator = Emulator(6, 3)
    for step in steps:
        emulator.resize(*step) if isinstance(step, tuple) else emulator.feed(step)
    assert len(crop(Review(emulator).picture(True), 2, 1).rows) == 1
    assert all(len(row.cells) == len(row.styles) == emulator.screen.columns for row in emulator.screen.rows)


@pytest.mark.parametrize("prefix", ["", "?", ">", "<", "="])
def test_no_control_sequence_leaves_stray_text(prefix):
    for parameters in ("", "0", "4;2", "1;2;3;4;5", "38:2::1:2:3", "9" * 30, ";;"):
        for final in (*map(chr, range(0x40, 0x7F)), "$p", " q", "!p", '"q'):
            assert emulate(f"\x1b[{prefix}{parameters}{final}").text() == [""] * 5, (parameters, final)


def test_no_string_leaves_stray_text():
    for opener in "]P_^X":
        for body in ("", "52;c;?", "1337;File=:abc", "é" * 9, string.printable, "x" * (2 << 20)):
            emulator = Emulator(20, 2)
            for piece in generated.cut(Random(0), f"\x1b{opener}{body}\x1b\\ok".encode(), 40):
                emulator.feed(piece)
            assert emulator.text() == ["ok", ""], (opener, body[:20])
