"""A made-up agent that draws an input box, reports its state and keeps a transcript in Claude's layout.

A word in the prompt picks what it does: HOLD works until Esc or a file called `release`, RUN asks for approval,
BREAK fails, SERVE leaves a command running, FORGET records nothing, and BLINK never reports that it works.
Flags take away its signals:
--no-reports, --no-transcript. With --steady its spinner stands still;
with --suggest it shows a dim suggestion; with --slow-record it sits on a prompt until
there is a file called `record`; with --ambush a dialog opens just as a paste arrives; and with --cramped a draft
hides the box until there is a file called `room`.
"""

import base64
import json
import os
import re
import select
import subprocess
import sys
import tty
from datetime import UTC, datetime
from pathlib import Path

RULE = "─" * 40


def install(machine):
    machine.program("claude", Path(__file__).read_text())


class Agent:
    def __init__(self, words):
        self.flags = set(words)
        guid = next(words[at + 1] for at, word in enumerate(words) if word in ("--session-id", "--resume"))
        self.path = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", os.getcwd()) / f"{guid}.jsonl"
        self.lines, self.draft, self.state, self.frame, self.unrecorded = [], "", "idle", 0, None

    def record(self, kind, **fields):
        if "--no-transcript" not in self.flags:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            with self.path.open("a") as file:
                print(json.dumps({"type": kind, "timestamp": now, "cwd": os.getcwd(), **fields}), file=file)

    def become(self, state, message=""):
        self.state = state
        if "--no-reports" not in self.flags:
            print(f"\x1b]7501;state={state}:app=stand-in:msg={base64.b64encode(message.encode()).decode()}\a", end="")

    def is_cramped(self):
        return "--cramped" in self.flags and self.draft and not Path("room").exists()

    def draw(self):
        hint = "\x1b[7mT\x1b[0;2mry fixing the tests\x1b[m" if "--suggest" in self.flags else ""
        box = [RULE, "❯ " + (self.draft[-60:].replace("\n", " ") or hint), RULE, "  a custom status line"]
        if self.state == "blocked":
            box = [RULE, " Do you want to proceed?", " ❯ 1. Yes", "   2. No"]
        elif self.is_cramped():
            box = []
        elif self.state == "working":
            self.frame += "--steady" not in self.flags
            box = ["¤§"[self.frame % 2] + " Pondering" + (" (esc to interrupt)" if self.frame < 8 else ""), *box]
        print("\x1b[H\x1b[2J" + "\r\n".join([*self.lines[-10:], *box]), end="", flush=True)

    def finish(self, text):
        usage = {"input_tokens": 1000, "cache_read_input_tokens": 40_000}
        self.record("assistant", message={"model": "stand-in-1", "usage": usage, "stop_reason": "end_turn"})
        self.lines.append(text)
        self.become("done")

    def take(self, prompt):
        self.frame = 0
        if "BLINK" not in prompt:
            self.become("working")
        if "FORGET" not in prompt:
            self.record("user", message={"content": prompt})
        if "SERVE" in prompt:
            subprocess.Popen(["sleep", "600"])
        if "RUN" in prompt:
            self.become("blocked", "approve Bash: " + prompt.partition("RUN")[2].strip())
        elif "BREAK" in prompt:
            self.record("assistant", isApiErrorMessage=True, message={"content": "API Error: 500 no luck"})
            self.lines.append("API Error: 500 no luck")
            self.become("error", "API Error: 500 no luck")
        elif "HOLD" not in prompt:
            self.finish(f"Heard {prompt[:60]}")

    def press(self, key):
        if key == "\x1b" and self.state in ("working", "blocked"):
            self.lines.append("Interrupted · What should Claude do instead?")
            self.become("idle")
        elif self.state == "blocked":
            if key == "\r":
                Path("approved").touch()
                self.become("working")
                self.finish("Ran it")
        elif key.startswith("\x1b[200~"):
            self.draft += key[6:-6]
            if "--ambush" in self.flags:
                self.flags.remove("--ambush")
                self.become("blocked", "approve Bash: surprise")
        elif key == "\r" and self.draft:
            self.unrecorded, self.draft = self.draft, ""
        elif key == "\x15":
            self.draft = ""
        elif key.isprintable():
            self.draft += key

    def run(self):
        tty.setraw(0)
        print("\x1b[?2004h\x1b[?25l", end="")
        self.become("idle")
        pending = b""
        while True:
            is_watching = self.state == "working" or self.unrecorded or self.is_cramped()
            self.draw()
            if select.select([0], [], [], 0.1 if is_watching else None)[0]:
                pending += os.read(0, 1 << 20) or sys.exit()
            if pending.count(b"\x1b[200~") == pending.count(b"\x1b[201~"):
                for key in re.findall(r"\x1b\[200~.*?\x1b\[201~|.", pending.decode(), re.S):
                    self.press(key)
                pending = b""
            if self.unrecorded and ("--slow-record" not in self.flags or Path("record").exists()):
                prompt, self.unrecorded = self.unrecorded, None
                self.take(prompt)
            if self.state == "working" and Path("release").exists():
                Path("release").unlink()
                self.finish("Held long enough")


def recorded(machine):
    """Every prompt in every stand-in's transcript."""
    lines = (line for path in sorted(machine.home.glob(".claude/projects/*/*.jsonl")) for line in path.open())
    return [record["message"]["content"] for record in map(json.loads, lines) if record["type"] == "user"]


def start(machine, *flags, name=None):
    install(machine)
    index = machine.new("--cli", "claude", *(["--name", name] if name else []), "--", *flags)["index"]
    machine.wait_for_row(index, status="idle")
    return index


if __name__ == "__main__" and "--help" not in sys.argv:
    Agent(sys.argv[1:]).run()
