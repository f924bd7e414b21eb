"""A made-up `claude`, `codex` or `copilot`, by the name that it is run under: the real ones' files, and no model.

It reads lines. `/new`, `/fork`, `/resume ID`, `/nested` and `/exit` are commands, and any other line is a prompt.
Variables: SILENT (it never says which conversation it has), LACKS (flags that this version does not have),
OPENS (it opens that conversation whatever it is told) and SLOW (it is not ready until that file exists).
"""

import contextlib
import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

KIND, ARGS = os.path.basename(sys.argv[0]), sys.argv[1:]
HOME_VARIABLE = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}[KIND]
HOME = Path(os.environ.get(HOME_VARIABLE) or Path.home() / f".{KIND}")
SILENT, PID, STARTED = "SILENT" in os.environ, os.getpid(), int(time.time() * 1000)
OPTIONS = {
    "claude": "-r, --resume [value];-c, --continue;--session-id <uuid>;--fork-session;-n, --name <name>;-p, --print;"
    "--settings <file-or-json>;--add-dir <directories...>;-w, --worktree [name]",
    "codex": "-c, --config <key=value>;--no-daemon;-C, --cd <DIR>",
    "copilot": "-r, --resume [<value>];--continue;--session-id <id>;-n, --name <name>;-i, --interactive <prompt>",
}[KIND].split(";")
OPTIONS += ["--model <model>", "--yolo"]


def append(path, record):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write((record if isinstance(record, str) else json.dumps(record, ensure_ascii=False)) + "\n")


def value(*flags):
    words = [part for word in ARGS for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return next((words[at + 1] for at in reversed(range(len(words) - 1)) if words[at] in flags), None)


class Claude:
    def new_id(self):
        return str(uuid.uuid4())

    def new_path(self, guid):
        return HOME / "projects" / re.sub("[^A-Za-z0-9]", "-", os.getcwd()) / f"{guid}.jsonl"

    def find(self, guid):
        return next(
            (path for path in (self.new_path(guid), *HOME.glob(f"projects/*/{guid}.jsonl")) if path.exists()), None
        )

    def latest(self):
        return max(self.new_path("").parent.glob("*.jsonl"), key=os.path.getmtime).stem

    def begin(self, guid, parent):
        return self.find(parent).read_text().splitlines() if parent else []

    def prompt(self, guid, text):
        append(HOME / "history.jsonl", {"display": text, "sessionId": guid})
        entry = "sdk-cli" if "-p" in ARGS else "cli"
        return {"type": "user", "cwd": os.getcwd(), "entrypoint": entry, "message": {"role": "user", "content": text}}

    def announce(self, guid):
        manifest = {"sessionId": guid, "startedAt": STARTED, "cwd": os.getcwd(), "status": "idle"}
        (HOME / "sessions").mkdir(parents=True, exist_ok=True)
        (HOME / "sessions" / f"{PID}.json").write_text(json.dumps(manifest))
        given = value("--settings") or "{}"
        settings = json.loads(given if given.startswith("{") else Path(given).read_text())
        event = json.dumps({"session_id": guid, "cwd": os.getcwd(), "transcript_path": str(self.new_path(guid))})
        for group in settings.get("hooks", {}).get("SessionStart", []):
            environment = os.environ | {"CLAUDE_PID": str(PID)}
            subprocess.run(
                group["hooks"][0]["command"], shell=True, input=event.encode(), env=environment, capture_output=True
            )

    def leave(self):
        (HOME / "sessions" / f"{PID}.json").unlink(missing_ok=True)


class Codex:
    locks = {}

    def new_id(self):
        return str(uuid.UUID(f"{int(time.time() * 1000):012x}7{uuid.uuid4().hex[:19]}"))

    def new_path(self, guid):
        return HOME / "sessions" / time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{guid}.jsonl")

    def find(self, guid):
        return next(HOME.glob(f"sessions/*/*/*/*-{guid}.jsonl"), None)

    def latest(self):
        return max(HOME.glob("sessions/*/*/*/*.jsonl"), key=os.path.getmtime).stem[-36:]

    def begin(self, guid, parent):
        base = {"history_base": {"thread_id": parent, "end_byte_offset": 1}} if parent else {}
        source = "exec" if "-p" in ARGS else "cli"
        return [{"type": "session_meta", "payload": {"id": guid, "cwd": os.getcwd(), "source": source, **base}}]

    def prompt(self, guid, text):
        append(HOME / "history.jsonl", {"text": text, "session_id": guid})
        append(self.find(guid), {"type": "turn_context", "payload": {"cwd": os.getcwd()}})
        return {"type": "event_msg", "payload": {"type": "user_message", "message": text}}

    def announce(self, guid):
        (HOME / "thread-writer-locks").mkdir(parents=True, exist_ok=True)
        if guid not in self.locks:
            self.locks[guid] = (HOME / "thread-writer-locks" / f"{guid}.lock").open("w")
            fcntl.flock(self.locks[guid], fcntl.LOCK_EX)
        if 'tui.terminal_title=["session-id"]' in ARGS and "NO_TITLE" not in os.environ:
            print(f"\x1b]0;{guid[:29]}...\x07", end="")

    def leave(self):
        pass


class Copilot(Claude):
    def new_path(self, guid):
        return HOME / "session-state" / guid / "events.jsonl"

    def latest(self):
        return max(HOME.glob("session-state/*/events.jsonl"), key=os.path.getmtime).parent.name

    def begin(self, guid, parent):
        append(self.new_path(guid).with_name("workspace.yaml"), f"id: {guid}\ncwd: {os.getcwd()}")
        start = {"type": "session.start", "data": {"sessionId": guid, "context": {"cwd": os.getcwd()}}}
        return [start, *super().begin(guid, parent)[1:]]

    def prompt(self, guid, text):
        return {"type": "user.message", "data": {"content": text}}

    def announce(self, guid):
        append(HOME / "logs" / f"process-{STARTED}-{PID}.log", f"now [INFO] Registering foreground session: {guid}")

    def leave(self):
        pass


CLI = {"claude": Claude, "codex": Codex, "copilot": Copilot}[KIND]()


def show(guid):
    if not SILENT:
        CLI.announce(guid)
    print("\x1b]7501;state=idle\x07" * sys.stdout.isatty() + f"on {guid}", flush=True)
    return guid


def write(guid, parent=None, text=None):
    if not (path := CLI.find(guid)):
        path = CLI.new_path(guid)
        for record in CLI.begin(guid, parent):
            append(path, record)
    if text:
        append(path, CLI.prompt(guid, text))


def first_conversation():
    """Its GUID, and that of the one that it is a fork of."""
    old = os.environ.get("OPENS") or value("--resume", "resume", "fork")
    old = CLI.latest() if {"--continue", "--last"} & set(ARGS) else old
    if old and not ((path := CLI.find(old)) and path.stat().st_size):
        sys.exit(f"No conversation found with session ID: {old}")
    if old and not {"--fork-session", "fork"} & set(ARGS):
        return old, None
    return value("--session-id") or CLI.new_id(), old


def main():
    lacking = os.environ.get("LACKS", "").split()
    if ARGS == ["--help"]:
        print("Commands:\n  exec\n  resume\n  fork\n" if KIND == "codex" else "", "\nOptions:")
        return print(*(f"  {option}" for option in OPTIONS if set(option.split()).isdisjoint(lacking)), sep="\n")
    if unknown := {word.partition("=")[0] for word in ARGS} & set(lacking):
        sys.exit(f"unknown option {unknown}")
    append(Path.home() / "launches.jsonl", {"args": ARGS, "cwd": os.getcwd(), "env": dict(os.environ), "pid": PID})
    while not os.path.exists(os.environ.get("SLOW", "/")):
        time.sleep(0.01)
    if worktree := value("-w", "-C"):
        os.makedirs(worktree, exist_ok=True)
        os.chdir(worktree)
    guid, parent = first_conversation()
    if parent and KIND == "codex":
        write(guid, parent)
    show(guid)
    if "-p" in ARGS:
        return write(guid, parent, ARGS[-1])
    for line in sys.stdin:
        command, _, rest = line.strip().partition(" ")
        if command == "/exit":
            return None
        if command == "/fork":
            write(forked := CLI.new_id(), guid)
            guid = show(forked)
        elif command in ("/new", "/resume"):
            guid, parent = show(rest or CLI.new_id()), None
        elif command == "/nested":
            subprocess.run([sys.argv[0], "-p", "a nested run"], stdout=subprocess.DEVNULL)
            print("nested run done", flush=True)
        else:
            write(guid, parent, line.strip())
            print(f"heard {line.strip()}", flush=True)
    return None


for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
    signal.signal(number, lambda number, frame: sys.exit(int(os.environ.get("STATUS_ON_SIGNAL", 128 + number))))
try:
    with contextlib.suppress(OSError):
        main()
finally:
    CLI.leave()
