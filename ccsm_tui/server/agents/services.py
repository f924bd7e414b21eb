"""Where features offer their tools to agents, and their say in the answer to a hook."""

from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from ccsm_tui.agents.hooks import HookAnswer, HookCall
from ccsm_tui.protocol.tools import Tool
from ccsm_tui.server.agents.roster import Agent
from ccsm_tui.server.core import Server

ATool = TypeVar("ATool", bound=Tool)


class Call(NamedTuple):
    agent: Agent
    key: str  # the same if the call is repeated because a server went away
    pid: int | None


class Hearing(NamedTuple):
    agent: Agent
    call: HookCall
    answer: HookAnswer
    most: int  # characters of context that the CLI takes

    @property
    def room(self) -> int:
        return self.most - len(self.answer.context) - 2


class Services:
    def __init__(self) -> None:
        self.tools: dict[type[Tool], Callable[[Call, Any], object]] = {}
        self.listeners: list[Callable[[Hearing], Awaitable[None] | None]] = []

    def offer(self, tool: type[ATool], run: Callable[[Call, ATool], object]) -> None:
        """`run` returns text or anything with a JSON form, or a coroutine for that, or raises CcsmError."""
        self.tools[tool] = run


@cache
def services_of(server: Server) -> Services:
    return Services()
