"""Driving the real CLIs."""

from tests.support.mock_model import answer_to
from tests.support.waiting import wait_for

# Text that is on screen once each is ready for a prompt.
READY = {"claude": "❯", "codex": "mock-model default", "copilot": "Interactive ·"}
# A note from the memory quotes another conversation.
_MEMORY = "Notes from earlier conversations"
ONE_SHOT = {"claude": ["-p"], "codex": ["exec", "--skip-git-repo-check"], "copilot": ["-p"]}


def submission(prompt):
    return f"\x1b[200~{prompt}\x1b[201~\r"


def wait_until_ready(machine, session):
    machine.wait_for_text(session, READY[machine.row(session)["cli"]])
    wait_for(lambda: (row := machine.row(session))["guid"] and row["status"] != "starting")


def converse(machine, session, prompt):
    """One turn, to its answer. Only the prompt's last three words tell its answer from others."""
    wait_until_ready(machine, session)
    machine.ok("send", "--raw", session, submission(prompt))
    machine.wait_for_text(session, answer_to(prompt))


def transcripts_holding(machine, text):
    patterns = (".claude/projects/*/*.jsonl", ".codex/sessions/*/*/*/*.jsonl", ".copilot/session-state/*/events.jsonl")
    paths = (path for pattern in patterns for path in machine.home.glob(pattern))
    return [
        path for path in paths if any(text in line and _MEMORY not in line for line in path.read_text().split("\n"))
    ]
