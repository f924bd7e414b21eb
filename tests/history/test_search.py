import json
import os
import re
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsm_tui.history.database import open_index
from ccsm_tui.history.refresh import refresh
from ccsm_tui.history.search import Searcher
from ccsm_tui.history.terms import Matcher, is_one_slip_apart
from tests.history.writers import Codex, Copilot

SAID = "Call parse_args() in src/app.py. 解析器の設計を見直す。Le café est fermé; Привет. The quick brown fox."


@pytest.fixture
def searcher(machine, begin):
    begin().user("Pagination 🚀").agent(SAID).exchange("Later", "a lazy dog, 🦀crab \x1b[31mred").save()
    begin().exchange("Other", "args to parse; brown and quick; 設 and 計").save()
    path = str(machine.home / "index.db")
    refresh(path, [("claude", str(machine.home / ".claude"))], "(?!)", lambda done, total: None, lambda: False)
    return Searcher(open_index(path, may_create=False))


@pytest.mark.parametrize(
    "query",
    [
        *("parse_args", "PARSE_AR", "app.py", "設計", "解析器の", "cafe ferme", "CAFÉ", "привет", '"quick brown"'),
        *('"quick bro', "fox dog", "pagin fox", "🚀", "ginat", "crab", "🦀crab", "red", "fox - dog"),
        *("pagniation", "paginaton", "paggination", "pagimation", "bagination"),
    ],
)
def test_a_query_finds_only_its_conversation(searcher, query):
    assert [row["title"] for row in searcher.search(query, None, None, None, None)["conversations"]] == [
        "Pagination 🚀"
    ]


@pytest.mark.parametrize("query", ['"brown quick"', '"quick bro"', "fox unicorn", "pogimation", "fox OR unicorn", "%"])
def test_a_query_finds_nothing(searcher, query):
    assert searcher.search(query, None, None, None, None)["matches"] == 0


def test_any_text_is_a_query(searcher):
    syntax = st.sampled_from([*"\"'*^:(){}-+\\%_ \0\u0301", "NEAR", "AND", "NOT", "text:", "fox", "設", "İ"])

    @given(st.lists(syntax | st.text(max_size=4)).map("".join))
    def check(query):
        assert searcher.search(query, None, None, None, None)["matches"] <= 2

    check()


@pytest.mark.parametrize(
    ("query", "shown"),
    [("parse_args", ["parse_args"]), ("cafe qui", ["café", "qui"]), ("設計", ["設計"]), ("rown", []), ("", [])],
)
def test_what_is_highlighted(query, shown):
    assert [SAID[start:end] for start, end in Matcher(query).spans(SAID)] == shown


@given(st.text("abc", max_size=5), st.text("abc", max_size=5))
def test_a_slip_is_one_edit(typed, word):
    cuts = [(typed[:at], typed[at:]) for at in range(len(typed) + 1)]
    edits = {a + middle + b[skip:] for a, b in cuts for middle in ("", *"abc") for skip in (0, 1)}
    edits |= {a + b[1::-1] + b[2:] for a, b in cuts}
    assert is_one_slip_apart(typed, word) == (word in edits - {typed})


def test_titles_come_first_then_many_mentions_then_one(begin, titles):
    begin(when=1e8).exchange("Webhook retries").save()
    begin(when=2e8).user("often").agent("webhook " * 600).agent("webhook " * 600).agent("webhook").save()
    begin(when=3e8).exchange("once", "a webhook").save()
    assert titles("webhook") == ["Webhook retries", "often", "once"]
    assert titles() == ["once", "often", "Webhook retries"]


def test_words_side_by_side_rank_higher(begin, titles):
    for when, title, said in ((1e8, "together", "a rate limit"), (2e8, "apart", "limit the rate")):
        begin(when=when).exchange(title, said).save()
    assert titles("rate limit") == ["together", "apart"]


def test_the_commands_filters(machine, begin, history):
    begin(when=time.time() - 10).exchange("new --force").save()
    begin(Codex, cwd=machine.project / "sub", when=time.time() - 3 * 86_400).exchange("below").save()
    begin(Copilot, cwd=f"{machine.project}-2", when=1e8).exchange("beside").save()

    def titles(*words):
        return [row["title"] for row in history(*words)]

    assert titles("--cli", "Codex") == ["below"]
    assert titles("--cwd", ".") == titles("--since", "1w") == titles("--limit", "2") == ["new --force", "below"]
    assert (
        titles("--since", "1d") == titles("new", "--limit", "9", "force") == titles("--", "--force") == ["new --force"]
    )
    assert "none of the 3" in machine.run("history", "unicorn").stderr
    assert "nope" in machine.fails("history", "--cli", "nope")
    assert "shell" in machine.fails("history", "--cli", "shell")
    assert "1,000" in machine.fails("history", "x" * 1001)
    for bad in (["--limit", "-1"], ["--since", "soon"], ["--what"]):
        assert bad[0] in machine.fails("history", *bad, status=2)


def test_text_stays_text(machine, begin):
    talk = begin(cwd="/a\x1b[2Jb").exchange("[bold]x\x1b]0;pwned\a", "\x1b[31mred\x9b").save()
    for output in (machine.ok("history"), machine.ok("show", talk.guid)):
        assert "[bold]x" in output and not set(output) & set("\x1b\a\x9b")


def test_an_excerpt_does_not_repeat_the_title(begin, history):
    begin().exchange("Fix the zeppelin", "It flies again").save()
    assert [row["excerpt"] for row in history("zeppelin")] == ["It flies again"]


def test_a_terminal_is_shown_the_first_index_being_built(machine, begin):
    for number in range(200):
        begin().exchange(f"talk {number}").save()
    outer, inner = os.openpty()
    with open(outer, "rb", buffering=0) as terminal, open(inner, "wb") as errors:
        command = subprocess.run(["ccsm", "history", "--json"], stdout=subprocess.PIPE, stderr=errors)
        assert len(json.loads(command.stdout)) == 200
        assert re.search(rb"indexing, 200 of 200\r +\r$", terminal.read(4096))
