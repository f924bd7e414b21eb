"""Decides who gets each input event: a pane, one of ccsm's own actions, or Textual's widgets.

Keys for a pane go straight to the server. After any other, input waits until the app has caught up, so that
what is typed ahead lands in the dialog or pane that it was meant for.
"""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Awaitable, Iterator
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.terminal.input_decoder import LONGEST_PASTE, Focus, InputEvent, Paste, Reply, Text
from ccsm_tui.terminal.keys import Key, Mouse, typed
from ccsm_tui.text import one_line
from ccsm_tui.ui.actions import Run
from ccsm_tui.ui.fleet import LOCAL
from ccsm_tui.ui.sidebar import editing
from ccsm_tui.ui.widget_input import WidgetInput

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_SECOND_DIGIT_SECONDS = 0.8
_LONGEST_HOLD_SECONDS = 3.0


class Router:
    def __init__(self, app: "CcsmApp") -> None:
        self._app = app
        self._widgets = WidgetInput(app)
        self._queue: deque[InputEvent] = deque()
        self._catching_up: asyncio.Task[None] | None = None
        self._actions_at_work = 0
        self.digits = ""  # of an index that may have more
        self._digits_timer: asyncio.TimerHandle | None = None
        self.prefix_pressed = False

    def take(self, event: InputEvent) -> None:
        if isinstance(event, Reply):
            self._app.outer_colours.take_reply(event.sequence)
        elif self._catching_up:
            self._queue.append(event)
        else:
            self._route(event)

    def run(self, action: Run) -> None:
        """Input is held while it works, except when it waits for the user. Slow work belongs in `app.spawn`."""

        async def finish(work: Awaitable[None]) -> None:
            with self.working():
                await work

        try:
            if work := action(self._app):
                self._app.spawn(finish(work))
                self._hold_input()
        except CcsmError as error:
            self._app.report(error)

    @contextlib.contextmanager
    def working(self, is_working: bool = True) -> Iterator[None]:
        """Holds input for the duration; or, inside an action that waits for the user, lets it through."""
        change = 1 if is_working else -1
        self._actions_at_work += change
        if is_working:
            self._hold_input()
        try:
            yield
        finally:
            self._actions_at_work -= change

    def _hold_input(self) -> None:
        self._catching_up = self._catching_up or self._app.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        try:
            deadline = time.monotonic() + _LONGEST_HOLD_SECONDS
            await self._widgets.settle()
            while self._actions_at_work > 0 and time.monotonic() < deadline:
                await asyncio.sleep(0.001)
                await self._widgets.settle()
        finally:
            self._catching_up = None
        while self._queue and not self._catching_up:
            self._route(self._queue.popleft())

    def _route(self, event: InputEvent) -> None:
        app = self._app
        if isinstance(event, Focus):
            app.set_window_focus(event.gained)
        elif isinstance(event, Paste) and event.too_long:
            app.report(CcsmError(f"Nothing was pasted: the limit is {LONGEST_PASTE >> 20} million characters"))
        elif isinstance(event, Text) and (app.has_dialog or self._takes_single_keys()):
            if event.text[1:]:
                self._queue.appendleft(Text(event.text[1:]))
                self._hold_input()
            self._route_key(typed(event.text[0]), Text(event.text[0]))
        elif isinstance(event, Key):
            self._route_key(event, event)
        elif app.has_dialog:
            self._to_widgets(event)
        elif isinstance(event, Text):
            app.panes.take_input(event)
        elif isinstance(event, Paste):
            self._end_sequence()
            self._paste(event)
        elif isinstance(event, Mouse):
            if not event.moved:
                self._end_sequence()
            if not app.stage.take_mouse(event):
                self._to_widgets(event)

    def _paste(self, paste: Paste) -> None:
        app = self._app
        if app.sidebar.is_typing:
            editing.set_filter(app, (app.sidebar.filter_text or "") + " ".join(one_line(paste.text).split()))
        elif app.sidebar.has_keyboard:
            app.footer.flash("Nothing was pasted: the sidebar has the keyboard")
        elif app.panes.is_live or app.panes.hint:
            app.panes.take_input(paste)
        else:
            app.footer.flash("Nothing was pasted: nothing is running in this pane")

    def _takes_single_keys(self) -> bool:
        app = self._app
        return self.prefix_pressed or bool(self.digits) or app.sidebar.has_keyboard or not app.panes.is_live

    def _to_widgets(self, event: InputEvent) -> None:
        self._widgets.post(event)
        if not (isinstance(event, Mouse) and event.moved):
            self._hold_input()

    def _route_key(self, key: Key, as_typed: Key | Text) -> None:
        app, chord = self._app, key.chord
        if app.has_dialog:
            if chord in app.keymap.prefixes and getattr(app.screen, "CLOSES_ON_PREFIX", False):
                self._queue.appendleft(key)
                key = Key("escape")
            self._to_widgets(key)
        elif self.digits and self._extend_index(chord):
            pass
        elif self.prefix_pressed:
            self._set_prefix(False)
            if chord in app.keymap.prefixes:
                app.panes.take_input(key)
            else:
                self._run_bound(chord)
        elif chord in app.keymap.prefixes:
            self._set_prefix(True)
        elif chord in app.keymap.direct:
            self.run(app.actions[app.keymap.direct[chord]].run)
        elif app.sidebar.has_keyboard:
            if not app.sidebar.take_key(key):
                self._run_bound(chord)
        elif app.panes.focused is None:
            self._run_bound(chord)
        else:
            app.panes.take_input(as_typed)

    def _set_prefix(self, pressed: bool) -> None:
        self.prefix_pressed = pressed
        self._app.footer.redraw()

    def _run_bound(self, chord: str) -> None:
        if chord in self._app.keymap.after_prefix:
            self.run(self._app.actions[self._app.keymap.after_prefix[chord]].run)
        elif chord.isascii() and chord.isdigit():
            self._add_digit(chord)

    def _extend_index(self, chord: str) -> bool:
        """False if the key is for the session that the digits so far name."""
        if chord.isascii() and chord.isdigit():
            self._add_digit(chord)
            return True
        if chord == "escape":
            self._set_digits("")
        self._end_sequence()
        return chord in ("enter", "escape")

    def _add_digit(self, digit: str) -> None:
        """Waits only if a longer index begins this way: going to 1 on the way to 12 would wake it or mark it seen."""
        self._set_digits(digits := self.digits + digit)
        indexes = (str(key.number) for key in self._app.fleet.rows if key.host == LOCAL)
        if any(index.startswith(digits) and index != digits for index in indexes):
            self._digits_timer = asyncio.get_running_loop().call_later(_SECOND_DIGIT_SECONDS, self._end_sequence)
        else:
            self._end_sequence()

    def _set_digits(self, digits: str) -> None:
        if self._digits_timer:
            self._digits_timer.cancel()
        self.digits = digits
        self._app.footer.redraw()

    def _end_sequence(self) -> None:
        if self.prefix_pressed:
            self._set_prefix(False)
        if digits := self.digits:
            self._set_digits("")
            self._app.go_to(SessionKey(LOCAL, int(digits)))
