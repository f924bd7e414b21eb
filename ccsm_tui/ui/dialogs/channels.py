"""The channels, the chosen one's members and messages, and a line to post from."""

import re
import time
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import channels as requests
from ccsm_tui.protocol.link import Link
from ccsm_tui.text import lines_as_text, one_line, receipts_in_brief
from ccsm_tui.ui.dialogs.base import Dialog, Field, Menu
from ccsm_tui.ui.dialogs.chooser import Choice, Chooser
from ccsm_tui.ui.dialogs.prompt import Prompt

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_SHOWN, _LONGEST_SHOWN, _NARROW = 100, 2000, 70
_EMPTY = "No channels yet. Ask an agent to invite another to one, or press Ctrl+N to make one."


def _addressed(channel: requests.ChannelRow, text: str) -> requests.PostToChannel:
    """A word that is no member's name is for the server to refuse, unless it looks like a file."""
    names = sorted((re.escape(member.name) for member in channel.members), key=len, reverse=True)
    found = re.fullmatch(rf"@({'|'.join(names)}|[\w-]+)[:,]?(?: +(.*))?", text, re.IGNORECASE)
    return requests.PostToChannel(channel.name, *((found[2] or "", found[1]) if found else (text, None)))


class ChannelsScreen(Dialog[None]):
    BINDINGS = [
        Binding("down,tab", "move(1)", priority=True),
        Binding("up,shift+tab", "move(-1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("ctrl+n", "new", priority=True),
        Binding("ctrl+a", "add", priority=True),
        Binding("ctrl+x", "remove", priority=True),
        Binding("ctrl+r", "resume", priority=True),
    ]
    DEFAULT_CSS = """
    ChannelsScreen {
        & > #box { width: 100%; height: 100%; }
        Horizontal { height: 1fr; }
        OptionList { width: 18; height: 100%; max-height: 100%; margin-right: 1; }
        #members { border-bottom: solid $secondary; max-height: 5; }
        VerticalScroll { height: 1fr; scrollbar-size-vertical: 1; }
        Input { margin-top: 1; }
    }
    """

    def __init__(self, app: "CcsmApp", link: Link) -> None:
        super().__init__("Channels", "↑↓ channel · ^N new · ^A add · ^X remove · Esc")
        self._ccsm, self._link = app, link
        self._channels: list[requests.ChannelRow] = []
        self._chosen = ""
        self._list, self._members, self._messages = Menu(compact=True), Static(id="members"), Static()
        self._scroller, self._field = VerticalScroll(self._messages, can_focus=False), Field()
        self._list.can_focus = False

    def body(self) -> ComposeResult:
        self._list.display = self._ccsm.size.width >= _NARROW
        yield Horizontal(self._list, Vertical(self._members, self._scroller, self._field))

    async def on_mount(self) -> None:
        self._scroller.anchor()
        self._stop_listening = self._link.listen(requests.ChannelsChanged, lambda _: self._ccsm.spawn(self._load()))
        await self._try(self._load())

    def on_unmount(self) -> None:
        self._stop_listening()

    @property
    def _channel(self) -> requests.ChannelRow | None:
        return next((channel for channel in self._channels if channel.name == self._chosen), None)

    async def _load(self) -> None:
        self._channels = await self._link.call(requests.ListChannels())
        if self._channel is None:
            self._chosen = next((c.name for c in sorted(self._channels, key=lambda c: not c.paused)), "")
        asked = self._chosen
        posts = await self._link.call(requests.ChannelLog(asked, _SHOWN)) if asked else []
        if asked == self._chosen and self.is_attached:
            self._draw(posts)

    def _draw(self, posts: list[requests.PostRow]) -> None:
        look, channel = self._ccsm.look, self._channel
        self._list.set_options(Content(f"{each.name}{' ‖' * each.paused}") for each in self._channels)
        self._list.highlighted = self._channels.index(channel) if channel else None
        self._field.placeholder = f"Message {self._chosen}, or @name for one member" if channel else ""
        heading = Text(_EMPTY, look.muted)
        if channel:
            heading = Text.assemble((channel.name, look.accent))
            for member in channel.members:
                heading.append(f"  {one_line(member.name)}").append(f" {one_line(member.cli)}", look.muted)
            heading.append("".join(f"  {one_line(name)} (invited)" for name in channel.invited), look.muted)
            if channel.paused:
                heading.append("\nPaused: agents kept answering each other. Ctrl+R lets them go on.", look.notice)
        self._members.update(heading)
        self._messages.update(Text("\n").join(map(self._post, posts)))

    def _post(self, post: requests.PostRow) -> Text:
        look, states = self._ccsm.look, set(post.receipts.values())
        ink = look.problem if "failed" in states else look.notice if states & {"queued", "paused"} else look.muted
        return Text.assemble(
            (time.strftime("%H:%M ", time.localtime(post.time)), look.muted),
            (one_line(post.sender + (f" → {post.to}" if post.to else "")), look.strong),
            f"  {lines_as_text(post.text[:_LONGEST_SHOWN])}{'…' * (len(post.text) > _LONGEST_SHOWN)}\n",
            (one_line(f"      {receipts_in_brief(post.receipts)}"), ink),
        )

    async def _try(self, work: Awaitable[object]) -> bool:
        try:
            await work
        except CcsmError as error:
            self.show_problem(error)
            return False
        self.show_problem(None)
        return True

    def _choose(self, place: int) -> None:
        self._chosen = self._channels[place % len(self._channels)].name
        self._scroller.anchor()
        self._ccsm.spawn(self._load())

    def action_move(self, by: int) -> None:
        if channel := self._channel:
            self._choose(self._channels.index(channel) + by)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._choose(event.option_index)

    def action_page(self, by: int) -> None:
        (self._scroller.scroll_page_down if by > 0 else self._scroller.scroll_page_up)(animate=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        async def post(request: requests.PostToChannel) -> None:
            if not await self._try(self._link.call(request)) and not self._field.value:
                self._field.insert_text_at_cursor(event.value)

        if (channel := self._channel) and event.value.strip():
            self._field.value = ""
            self._ccsm.spawn(post(_addressed(channel, event.value.strip())))

    async def _add_to(self, name: str) -> None:
        inside = {member.name for channel in self._channels if channel.name == name for member in channel.members}
        agents = [agent for agent in await self._link.call(requests.ListAgents()) if agent.name not in inside]
        choices = [Choice(agent.name, f"{agent.cli} · {agent.status}", agent.name) for agent in agents]
        chosen = await self._ccsm.ask(Chooser(f"Add to {name}", choices))
        if chosen and await self._try(self._link.call(requests.AddMember(name, chosen))):
            self._chosen = name
            await self._load()

    def action_new(self) -> None:
        async def named(name: str) -> str:
            return requests.channel_name(name)

        async def make(app: "CcsmApp") -> None:
            if name := await app.ask(Prompt("Name of the new channel", "", named)):
                await self._add_to(name)

        self._ccsm.router.run(make)

    def action_add(self) -> None:
        if self._channel:
            self._ccsm.router.run(lambda app: self._add_to(self._chosen))

    def action_remove(self) -> None:
        async def remove(app: "CcsmApp") -> None:
            if channel := self._channel:
                names = [*(member.name for member in channel.members), *channel.invited]
                if chosen := await app.ask(Chooser(f"Remove from {channel.name}", [Choice(n, "", n) for n in names])):
                    await self._try(self._link.call(requests.RemoveMember(channel.name, chosen)))

        self._ccsm.router.run(remove)

    async def action_resume(self) -> None:
        if self._channel:
            await self._try(self._link.call(requests.ResumeChannel(self._chosen)))
