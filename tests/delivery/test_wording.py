from hypothesis import given
from hypothesis import strategies as st

from ccsm_tui.delivery import wording

HAZARDS = st.sampled_from(["!", "/", "@", "$", "\\", " ", "\n", "\r", "\t", "\x1b[201~", "\x9b", "\x03", "\u200b", "a"])


@given(st.lists(HAZARDS | st.characters(codec="utf-8"), max_size=12).map(lambda parts: "".join(parts) + "z"))
def test_a_paste_holds_no_key_starts_no_command_and_is_recognised_afterwards(text):
    text = wording.cleaned(text)
    paste = wording.for_agent(text, as_command=False)
    assert not any((ord(c) < 32 and c not in "\n\t") or 127 <= ord(c) < 160 for c in paste)
    assert paste.lstrip()[0] not in "!/"
    assert paste[-1] == " " or not set(paste.split()[-1]) & set("@$\\")
    assert wording.holds(f"<pasted_content>{paste.expandtabs()}</pasted_content>", text)


def test_ordinary_text_is_left_alone():
    for text in ("Fix the tests", "# A heading\n\nand a body", "exit codes are wrong", "表 ✅"):
        assert wording.for_agent(wording.cleaned(text), as_command=False) == text


def test_another_prompt_is_not_taken_for_ours():
    assert not wording.holds("run the linter", "run the tests")
