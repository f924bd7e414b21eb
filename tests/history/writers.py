"""Made-up conversations, written in the layout of each CLI."""

import json
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ccsm_tui.agents.claude.folders import project_folder
from ccsm_tui.agents.homes import HOMES


class Writer:
    """Each method adds records and returns the writer. `save` appends them to the transcript."""

    def __init__(self, home, cwd, guid=None, when=None, branch="main", config=None):
        self.config, self.cwd, self.branch = Path(config or home / HOMES[self.kind][1]), str(cwd), branch
        self.guid, self.when = guid or str(uuid.uuid4()), when or time.time() - 600
        self.lines, self.count, self.size, self.tokens = [], 0, 0, 41_000
        self.path = self.begin()

    def add(self, record):
        self.lines.append(msgspec.json.encode(record) + b"\n")
        self.size += len(self.lines[-1])
        return self

    def tick(self):
        self.when, self.count = self.when + 0.01, self.count + 1
        return datetime.fromtimestamp(self.when, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def new_id(self):
        return f"{self.count:08x}{self.guid[8:]}"

    def exchange(self, prompt, answer="Done."):
        return self.user(prompt).agent(answer)

    def save(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.writelines(self.lines)
        self.lines.clear()
        return self


class Claude(Writer):
    kind = "claude"

    def begin(self):
        self.add({"type": "permission-mode", "permissionMode": "default", "sessionId": self.guid})
        return project_folder(self.config, self.cwd) / f"{self.guid}.jsonl"

    def record(self, kind, **fields):
        parent, stamp = self.new_id(), self.tick()
        where = {"cwd": self.cwd, "sessionId": self.guid, "version": "2.1.0", "gitBranch": self.branch}
        chain = {"parentUuid": parent, "isSidechain": False, "type": kind}
        return self.add(chain | fields | {"uuid": self.new_id(), "timestamp": stamp, "userType": "external"} | where)

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def block(self, block):
        usage = {"input_tokens": 10, "cache_creation_input_tokens": 90, "cache_read_input_tokens": self.tokens - 100}
        usage |= {"output_tokens": 40, "service_tier": "standard", "cache_creation": {"ephemeral_5m_input_tokens": 0}}
        message = {"id": f"msg_{self.count}", "type": "message", "role": "assistant", "model": "some-model"}
        return self.record("assistant", message=message | {"content": [block], "stop_reason": None, "usage": usage})

    def agent(self, text):
        return self.block({"type": "text", "text": text})

    def edit(self, path, output="ok"):
        call = f"toolu_{self.count}"
        self.block({"type": "tool_use", "id": call, "name": "Edit", "input": {"file_path": path, "new_string": "x"}})
        return self.user([{"tool_use_id": call, "type": "tool_result", "content": output}], toolUseResult=output)

    def injected(self, text):
        return self.user(f"<system-reminder>{text}</system-reminder>", isMeta=True)

    def instructions(self, text):
        return self.record("attachment", attachment={"type": "prompt_snapshot", "text": text})

    def title(self, text):
        return self.add({"type": "ai-title", "aiTitle": text, "sessionId": self.guid})

    def rename(self, text):
        return self.add({"type": "custom-title", "customTitle": text, "sessionId": self.guid})


class Codex(Writer):
    kind = "codex"

    def begin(self, **meta):
        self.lines.clear()
        basics = {"id": self.guid, "timestamp": self.tick(), "cwd": self.cwd, "source": "cli"}
        self.record("session_meta", **basics | {"git": {"branch": self.branch}} | meta)
        day = datetime.fromtimestamp(self.when, UTC)
        return self.config / f"sessions/{day:%Y/%m/%d}/rollout-{day:%Y-%m-%dT%H-%M-%S}-{self.guid}.jsonl"

    def record(self, kind, **payload):
        return self.add({"timestamp": self.tick(), "ordinal": self.count, "type": kind, "payload": payload})

    def message(self, role, text):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        return self.record("response_item", type="message", id=self.new_id(), role=role, content=content)

    def completed(self, kind, text):
        item = {"type": kind, "id": self.new_id(), "content": [{"type": "text", "text": text}]}
        return self.record("event_msg", type="item_completed", thread_id=self.guid, item=item)

    def user(self, text):
        return self.record("turn_context", cwd=self.cwd).message("user", text).completed("UserMessage", text)

    def agent(self, text):
        self.completed("AgentMessage", text).message("assistant", text)
        usage = {"input_tokens": self.tokens - 40, "output_tokens": 40, "total_tokens": self.tokens}
        return self.record(
            "event_msg", type="token_count", info={"total_token_usage": usage, "last_token_usage": usage}
        )

    def edit(self, path, output="ok"):
        call, patch = f"call_{self.count}", f"*** Begin Patch\n*** Update File: {path}\n@@\n+x\n*** End Patch"
        self.record("response_item", type="custom_tool_call", name="apply_patch", input=patch, call_id=call)
        return self.record("response_item", type="custom_tool_call_output", call_id=call, output=output)

    def injected(self, text):
        return self.message("user", f"<environment_context>{text}</environment_context>")

    def instructions(self, text):
        return self.message("developer", text)

    def title(self, text):
        self.config.mkdir(parents=True, exist_ok=True)
        with (self.config / "session_index.jsonl").open("a") as index:
            print(json.dumps({"id": self.guid, "thread_name": text, "updated_at": self.tick()}), file=index)
        return self

    rename = title


class Copilot(Writer):
    kind = "copilot"

    def begin(self):
        self.record("session.start", sessionId=self.guid, context={"cwd": self.cwd, "branch": self.branch})
        return self.config / "session-state" / self.guid / "events.jsonl"

    def record(self, kind, envelope=None, **data):
        parent, stamp = self.new_id(), self.tick()
        chain = {"id": self.new_id(), "timestamp": stamp, "parentId": parent}
        return self.add({"type": kind, "data": data} | (envelope or {}) | chain)

    def user(self, text):
        return self.record("user.message", content=text, transformedContent=f"<current_datetime/>\n\n{text}")

    def agent(self, text):
        self.record("assistant.turn_start").record("session.usage_record", usage={"inputTokens": self.tokens})
        return self.record("assistant.message", content=text, toolRequests=[]).record("assistant.turn_end")

    def edit(self, path, output="ok"):
        call = f"call_{self.count}"
        self.record("tool.execution_start", toolCallId=call, toolName="edit", arguments={"path": path})
        return self.record("tool.execution_complete", toolCallId=call, success=True, result={"content": output})

    def injected(self, text):
        return self.record("user.message", {"agentId": self.new_id()}, content=text)

    def instructions(self, text):
        return self.record("system.message", role="system", content=text)

    def title(self, text, user_named=False):
        fields = {"id": self.guid, "cwd": self.cwd, "branch": self.branch, "name": text, "user_named": user_named}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items())
        self.path.with_name("workspace.yaml").write_text("".join(lines))
        return self

    def rename(self, text):
        return self.title(text, user_named=True)


WRITERS = {writer.kind: writer for writer in (Claude, Codex, Copilot)}
