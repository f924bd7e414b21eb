from ccsm_tui.terminal.review import Review
from tests.support.emulation import emulate

OUTPUT = (
    "".join(f"filler {n}\r\n" for n in range(30)) + "see 表 /a/path/that/wraps/round.py now\r\nNeedle\r\n\r\n\r\n\r\n$ "
)


def test_a_selection_joins_wrapped_lines_and_keeps_real_breaks():
    review = Review(emulate(OUTPUT))
    review.move_to(30, 5)
    review.select("cell")
    review.move_to(32, 2)
    assert review.selected_text() == "表 /a/path/that/wraps/round.py now\nNee"


def test_words_and_lines_are_selected_across_a_wrap():
    review = Review(emulate(OUTPUT))
    review.move_to(31, 1)
    review.select("word")
    assert review.selected_text() == "/a/path/that/wraps/round.py"
    review.select("line")
    assert review.selected_text() == "see 表 /a/path/that/wraps/round.py now"


def test_find_crosses_wraps_and_goes_round_and_minds_case_only_when_given_it():
    review = Review(emulate(OUTPUT))
    for text, place in (("that/wraps", (30, 15)), ("needle", (32, 0)), ("filler 2", (29, 0)), ("filler 2", (28, 0))):
        review.look_for(text)
        assert review.find(backwards=True)
        assert review.cursor == place
    assert "43mfiller 2" in review.picture(True).rows[review.cursor[0] - review.top][0][1]
    review.look_for("NEEDLE")
    assert not review.find(backwards=True)


def test_it_stays_still_while_output_goes_on():
    emulator = emulate(OUTPUT)
    review = Review(emulator)
    before = review.picture(False)
    emulator.feed(b"more\r\n" * 50)
    assert review.picture(False) == before
