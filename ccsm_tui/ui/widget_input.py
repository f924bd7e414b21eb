"""Hands input to Textual's own widgets: dialogs and the sidebar."""

import asyncio
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.keys import _character_to_key
from textual.message import Message

from ccsm_tui.terminal.input_decoder import InputEvent, Paste
from ccsm_tui.terminal.keys import MODIFIERS, SHIFT, Key, Mouse
from ccsm_tui.text import lines_as_text

# A message takes a few turns of the loop to get from one widget's queue to the next.
_QUIET_TURNS, _MOST_TURNS = 8, 400


class WidgetInput:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._mouse_parser = XTermParser()

    def post(self, event: InputEvent) -> None:
        message: Message | None = None
        if isinstance(event, Key):
            message = _key_event(event)
        elif isinstance(event, Paste):
            message = events.Paste(lines_as_text(event.text.replace("\r\n", "\n").replace("\r", "\n")))
        elif isinstance(event, Mouse):
            report = f"\x1b[<{event.code};{event.x + 1};{event.y + 1}{'m' if event.released else 'M'}"
            message = self._mouse_parser.parse_mouse_code(report)
        if message:
            self._app.post_message(message.set_sender(self._app))

    async def settle(self) -> None:
        """Wait until the widgets in front have dealt with everything posted to them."""
        quiet = 0
        for _ in range(_MOST_TURNS):
            await asyncio.sleep(0)
            screens = self._app.screen_stack[-1:]
            pumps = (
                self._app,
                *(node for screen in screens for node in screen.walk_children(with_self=True)),
            )
            quiet = 0 if any(pump.message_queue_size for pump in pumps) else quiet + 1
            if quiet >= _QUIET_TURNS:
                return


def _key_event(key: Key) -> events.Key:
    if key.character and not key.modifiers & ~SHIFT:
        return events.Key(_character_to_key(key.character[0]), key.character)
    held = sorted(word for word, bit in MODIFIERS.items() if key.modifiers & bit)
    return events.Key("+".join([*held, _character_to_key(key.name) if key.character else key.name]), None)
