"""A model server on loopback that the three real CLIs accept, in each one's streaming dialect.

A word in the newest prompt picks the reply; see `SCENES`. Any other prompt is answered with
`answer_to(prompt)`, which differs from the prompt so that a test can tell the two apart on screen.
"""

import contextlib
import json
import re
import threading
import time
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL_FINISHED = "The tool has finished."
ESSAY_END = "That is all of it."
ESSAY = "".join(
    f"## Step {n}\n\nStep {n} moves **one table** at a time, so `migrate({n})` can be undone. 表 ✅\n\n"
    f"```python\ndef migrate(step: int = {n}) -> bool:\n    return step > 0  # reversible\n```\n\n"
    for n in range(1, 13)
)


@dataclass
class Reply:
    text: str = ""
    tools: dict = field(default_factory=dict)  # name -> arguments; the first that the CLI offers is called
    pause: float = 0.0  # seconds between pieces of text
    hold: bool = False  # the turn stays open until the test sets `MockModel.release`
    ending: str = ""  # after the hold
    fail: bool = False
    then: "Reply | None" = None  # after the tool's result


_TOUCH = {"command": "touch made-by-agent", "description": "Create a file"}
_OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
SCENES = {
    "ESSAY": Reply(ESSAY + ESSAY_END, pause=0.03),
    "HOLD": Reply("Still thinking.", hold=True),
    "BREAK": Reply(fail=True),
    "RUN": Reply(
        "I need to run a command.",
        {
            "Bash": _TOUCH,
            "bash": _TOUCH,
            "exec_command": {
                "cmd": _TOUCH["command"],
                "sandbox_permissions": "require_escalated",
                "justification": "Create a file?",
            },
        },
    ),
    "ASK": Reply(
        "I have a question.",
        {
            "AskUserQuestion": {
                "questions": [
                    {
                        "question": "Which colour?",
                        "header": "Colour",
                        "multiSelect": False,
                        "options": _OPTIONS,
                    }
                ]
            },
            # Codex offers it only in plan mode.
            "request_user_input": {
                "questions": [{"id": "colour", "header": "Colour", "question": "Which colour?", "options": _OPTIONS}]
            },
            "ask_user": {
                "message": "Which colour?",
                "requestedSchema": {"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}},
            },
        },
    ),
}


def calling(tool, **arguments):
    """A reply that calls one of ccsm's MCP tools, under the name that each CLI gives it."""
    names = (f"mcp__ccsm__{tool}", f"mcp__ccsm/{tool}", f"ccsm-{tool}")
    return Reply("Calling ccsm.", dict.fromkeys(names, arguments))


def answer_to(prompt):
    return f"Heard {'-'.join(prompt.split()[-3:])}."


def _typed_text(message):
    content = message.get("content") or []
    parts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    injected = re.compile(r"<(system[-_]reminder|current_datetime|reminder)>.*?</\1>|.*ccsm: you have read.*", re.S)
    return next((text for part in reversed(parts) if (text := injected.sub("", part).strip())), "")


def _offered_tools(body):
    listed = [*body.get("tools", []), *(t for item in body.get("input", []) for t in item.get("tools", []))]
    inside = [(tool.get("name"), inner["name"]) for tool in listed for inner in tool.get("tools", [])]
    names = (f"{space}/{name}" if space.startswith("mcp") else name for space, name in inside)
    return {*names, *(tool.get("function", tool).get("name") for tool in listed)}


def _is_tool_result(message):
    content = message.get("content")
    kinds = {
        message.get("role"),
        message.get("type"),
        *(part.get("type") for part in (content if type(content) is list else ())),
    }
    return bool(kinds & {"tool", "function_call_output", "tool_result"})


def _choose(body, scenes):
    offered = _offered_tools(body)
    output = body.get("output_config") or body.get("text") or {}
    if schema := output.get("format", {}).get("schema"):
        return Reply(json.dumps(dict.fromkeys(schema["properties"], "Mock title")))
    if not offered:
        return Reply("Mock title")
    results = 0
    for message in reversed(body.get("messages") or body["input"]):
        # Claude can send a refused call's result and the next prompt as one message.
        has_next_prompt = message.get("role") == "user" and not scenes.keys().isdisjoint(_typed_text(message).split())
        if _is_tool_result(message) and not has_next_prompt:
            results += 1
        elif message.get("role") == "user" and (prompt := _typed_text(message)):
            scene = next((scenes[word] for word in prompt.split() if word in scenes), Reply(answer_to(prompt)))
            for _ in range(results):
                scene = scene.then or Reply(TOOL_FINISHED)
            tools = [(name, arguments) for name, arguments in scene.tools.items() if name in offered]
            return Reply(**vars(scene) | {"tools": dict(tools[:1])})
    return Reply("Nothing was asked.")


def _messages_events(model, pieces, tools):
    usage = {"input_tokens": 20_000, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, ({"type": "text_delta", "text": piece} for piece in pieces))]
    for name, arguments in tools.items():
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        blocks.append((call, [{"type": "input_json_delta", "partial_json": json.dumps(arguments)}]))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if tools else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 30}}
    yield {"type": "message_stop"}


def _responses_events(model, pieces, tools):
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    item = {"type": "message", "role": "assistant", "id": f"msg_{uuid.uuid4().hex}", "content": []}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.added", "item": item}
    text = ""
    for piece in pieces:
        text += piece
        yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": piece}
    items = [item | {"content": [{"type": "output_text", "text": text}]}]
    for name, arguments in tools.items():
        call = {"type": "function_call", "call_id": f"call_{uuid.uuid4().hex}", "name": name}
        if "/" in name:
            call["namespace"], call["name"] = name.split("/")
        items.append(call | {"arguments": json.dumps(arguments)})
    yield from ({"type": "response.output_item.done", "item": done} for done in items)
    usage = {"input_tokens": 20_000, "output_tokens": 30, "total_tokens": 20_030}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _chat_events(model, pieces, tools):
    head = {"id": f"chat_{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 1, "model": model}

    def chunk(delta, finish=None):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield from (chunk({"role": "assistant", "content": piece}) for piece in pieces)
    for name, arguments in tools.items():
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
        yield chunk({"tool_calls": [call | {"function": {"name": name, "arguments": json.dumps(arguments)}}]})
    usage = {"prompt_tokens": 20_000, "completion_tokens": 30, "total_tokens": 20_030}
    yield chunk({}, "tool_calls" if tools else "stop") | {"usage": usage}


_DIALECTS = {"messages": _messages_events, "responses": _responses_events, "completions": _chat_events}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _begin(self, status, content_type="application/json"):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.end_headers()

    def _pieces(self, reply):
        for start in range(0, len(reply.text), 16):
            yield reply.text[start : start + 16]
            time.sleep(reply.pause)
        if reply.hold:
            self.server.release.wait()
            yield from filter(None, [reply.ending])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(body)
        dialect = _DIALECTS.get(self.path.partition("?")[0].rpartition("/")[2])
        reply = _choose(body, self.server.scenes) if dialect and body.get("stream") else Reply(fail=True)
        if reply.fail:
            self._begin(400)
            error = {"type": "invalid_request_error", "message": "the mock model refused"}
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
            return
        self._begin(200, "text/event-stream")
        with contextlib.suppress(ConnectionError):
            for event in dialect(body["model"], self._pieces(reply), reply.tools):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if dialect is _chat_events:
                self.wfile.write(b"data: [DONE]\n\n")


class MockModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.scenes = dict(SCENES)
        self.release = threading.Event()

    def was_sent(self, text):
        """The requests that hold this text."""
        return [body for body in self.requests if json.dumps(text)[1:-1] in json.dumps(body)]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self.shutdown()
        self.server_close()
