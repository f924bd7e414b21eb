import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsm_tui.terminal import input_decoder
from ccsm_tui.terminal.input_decoder import Focus, InputDecoder, Paste, Reply, Text
from ccsm_tui.terminal.input_encoder import encode_key, encode_mouse, encode_paste, encode_text
from ccsm_tui.terminal.keys import InputModes, Key, Mouse, parse_chord

LEGACY, MODIFY_OTHER_KEYS, KITTY = InputModes(), InputModes(modify_other_keys=2), InputModes(kitty_flags=5)


def decode(*reads):
    decoder = InputDecoder()
    return [event for data in reads for event in decoder.feed(data)] + decoder.flush()


@pytest.mark.parametrize(
    ("spellings", "legacy", "modify_other_keys", "kitty"),
    [
        (["\x1b[13;2u", "\x1b[27;2;13~"], "\n", "\x1b[27;2;13~", "\x1b[13;2u"),
        (["\x1b\r", "\x1b[13;3u", "\x1b[27;3;13~"], "\x1b\r", "\x1b[27;3;13~", "\x1b[13;3u"),
        (["\x1b[Z", "\x1b[9;2u", "\x1b[27;2;9~"], "\x1b[Z", "\x1b[Z", "\x1b[9;2u"),
        (["\n", "\x1b[106;5u", "\x1b[27;5;106~"], "\n", "\x1b[27;5;106~", "\x1b[106;5u"),
        (["\x1b", "\x1b[27u", "\x1b[27;129u"], "\x1b", "\x1b", "\x1b[27u"),
        (["\r", "\x1b[13u", "\x1b[57414u", "\x1bOM"], "\r", "\r", "\r"),
        (["\x03", "\x1b[99;5u", "\x1b[1089::99;5u"], "\x03", "\x03", "\x1b[99;5u"),
        (["\x1bb", "\x1b[98;3u"], "\x1bb", "\x1b[27;3;98~", "\x1b[98;3u"),
        (["\x1bB", "\x1b[98:66;4u", "\x1b[27;4;66~"], "\x1bB", "\x1b[27;4;66~", "\x1b[98:66;4u"),
        (["\x1b[45:95;6u"], "\x1f", "\x1b[27;6;95~", "\x1b[45:95;6u"),
        (["\x1b[1;5D"], "\x1b[1;5D", "\x1b[1;5D", "\x1b[1;5D"),
        (["\x1b[H", "\x1bOH", "\x1b[1~"], "\x1b[H", "\x1b[H", "\x1b[H"),
        (["\x1bOR", "\x1b[13~"], "\x1bOR", "\x1bOR", "\x1b[13~"),
        (["\x1b[127;5u"], "\b", "\x1b[27;5;127~", "\x1b[127;5u"),
    ],
)
def test_a_key_reaches_the_child_as_it_asked_however_the_terminal_spelled_it(
    spellings, legacy, modify_other_keys, kitty
):
    for spelling in spellings:
        (key,) = decode(spelling)
        assert [encode_key(key, modes) for modes in (LEGACY, MODIFY_OTHER_KEYS, KITTY)] == [
            legacy,
            modify_other_keys,
            kitty,
        ]


def test_legacy_keys_pass_through_unchanged():
    singles = [*map(chr, range(32)), "\x7f"]
    for spelling in (*singles, *(f"\x1b{chr(code)}" for code in range(128)), "\x1bé", "\x1b[3;3~", "\x1b[24~"):
        assert "".join(encode_key(key, LEGACY) for key in decode(spelling)) == spelling


def test_application_cursor_and_all_keys_modes():
    assert encode_key(Key("up"), InputModes(application_cursor=True)) == "\x1bOA"
    assert encode_text("aB", InputModes(kitty_flags=29)) == "\x1b[97;;97u\x1b[98:66;2;66u"


def test_escape_twice_is_two_keys_and_a_lone_one_barely_waits():
    assert decode("\x1b\x1b") == [Key("escape")] * 2
    decoder = InputDecoder()
    assert decoder.feed("\x1b[27u") == [Key("escape")]
    assert decoder.feed("\x1b") == []
    assert decoder.patience < 0.01


def test_events_survive_being_cut_anywhere():
    data = "\x1b[<0;3;4M\x1b]11;rgb:00/11/22\x1b\\\x1b[200~a\x1b[A\nb\x1b[201~\x1b[I\x1b2\x1b[?62c\x1b[M #$"
    expected = [Mouse(0, 2, 3), Reply("\x1b]11;rgb:00/11/22\x1b\\"), Paste("a\x1b[A\nb"), Focus(True)]
    expected += [parse_chord("alt+2"), Reply("\x1b[?62c"), Mouse(0, 2, 3)]
    for cut in range(len(data)):
        assert decode(data[:cut], data[cut:]) == expected
    assert decode(*data) == expected


def test_an_input_method_commit_is_one_event():
    assert decode("日本") == [Text("日本")]


def test_a_paste_past_the_limit_is_refused_whole(monkeypatch):
    monkeypatch.setattr(input_decoder, "LONGEST_PASTE", 10)
    assert decode("\x1b[200~" + "x" * 9, "y" * 9 + "\x1b[201~z") == [Paste("", too_long=True), Text("z")]


def test_a_paste_cannot_close_its_own_bracket_and_gets_none_unasked():
    pasted = encode_paste("a\x1b[20\x1b[201~1~\x1b[201~rm\r", InputModes(bracketed_paste=True))
    assert pasted.index("\x1b[201~") == len(pasted) - 6
    assert encode_paste("a\r\nb\nc", LEGACY) == "a\rb\rc"


@pytest.mark.parametrize(("tracking", "count"), [(0, 0), (9, 1), (1000, 2), (1002, 3), (1003, 4)])
def test_a_child_gets_only_the_mouse_events_that_it_tracks(tracking, count):
    events = [Mouse(0, 1, 2), Mouse(0, 1, 2, True), Mouse(32, 1, 2), Mouse(35, 1, 2)]
    sent = [encode_mouse(event, InputModes(mouse_tracking=tracking, sgr_mouse=True)) for event in events]
    assert list(filter(None, sent)) == [b"\x1b[<0;2;3M", b"\x1b[<0;2;3m", b"\x1b[<32;2;3M", b"\x1b[<35;2;3M"][:count]


def test_the_old_mouse_encoding():
    assert encode_mouse(Mouse(0, 1, 2, True), InputModes(mouse_tracking=1000)) == b'\x1b[M#"#'


@pytest.mark.parametrize(
    ("written", "chord"),
    [("Ctrl+B", "ctrl+b"), ("ctrl+backslash", "ctrl+\\"), ("CTRL+Space", "ctrl+space"), ("shift+a", "A"), ("+", "+")],
)
def test_chords(written, chord):
    assert parse_chord(written).chord == chord


@given(st.lists(st.sampled_from([*"\x1b\x1b[[O]<;;:u~M1239", "27", "57414", "é"]), max_size=14))
def test_no_input_raises(parts):
    for event in decode("".join(parts)):
        if isinstance(event, Key):
            assert event.chord
            assert all(isinstance(encode_key(event, modes), str) for modes in (LEGACY, MODIFY_OTHER_KEYS, KITTY))
