"""One pane as one window sees it: which rows that window still needs, and where its input goes."""

from collections.abc import Callable

from msgspec import structs

from ccsm_tui.protocol.windows import Frame, PaneInput
from ccsm_tui.server.pane import Pane
from ccsm_tui.server.scrollback_mode import ScrollbackMode
from ccsm_tui.terminal import input_encoder, keys
from ccsm_tui.terminal.crop import closed_up, crop
from ccsm_tui.terminal.keys import Key, Mouse
from ccsm_tui.terminal.paint import Picture
from ccsm_tui.terminal.row import Painted
from ccsm_tui.terminal.screen import ALTERNATE_SCROLL, FOCUS_EVENTS

_ARROWS_PER_NOTCH = 3


class View:
    def __init__(
        self,
        index: int,
        pane: Pane,
        size: tuple[int, int],
        on_change: Callable[["View"], None],
        copy: Callable[[str], None],
    ) -> None:
        self.index, self.pane, self.size = index, pane, size
        self.scrollback = ScrollbackMode(pane.emulator, copy)
        self.close = pane.watch(lambda: on_change(self))
        self.shows_title = False
        self._sent: list[Painted] = []
        self._last: Frame | None = None

    def next_frame(self) -> Frame | None:
        """What has changed since the last frame, or None."""
        picture = self.scrollback.picture() or self._live_picture()
        if picture is None:
            return None
        picture = crop(picture, *self.size)
        size = (picture.columns, len(picture.rows))
        title = self.pane.emulator.screen.title if self.shows_title else ""
        frame = Frame(self.index, size, [], picture.cursor, picture.cursor_shape, self.scrollback.hint(), title)
        sent = self._sent if self._last and self._last.size == size else None
        changed = [(y, row) for y, row in enumerate(picture.rows) if sent is None or row != sent[y]]
        if not changed and frame == self._last:
            return None
        self._sent, self._last = picture.rows, frame
        return structs.replace(frame, rows=changed)

    def _live_picture(self) -> Picture | None:
        picture = self.pane.emulator.picture()
        return closed_up(picture._replace(cursor=None), self.size[1]) if picture and not self.pane.pty else picture

    def take_input(self, event: PaneInput) -> bool:
        """Returns whether it was typed into the child."""
        if event.mouse:
            self._take_mouse(event.mouse)
            return False
        if self.scrollback.take_keyboard(event):
            return False
        modes = self.pane.emulator.screen.input_modes()
        if event.key:
            self._write(input_encoder.encode_key(event.key, modes))
        elif event.text:
            self._write(input_encoder.encode_text(event.text, modes))
        elif event.paste is not None:
            self._write(input_encoder.encode_paste(event.paste, modes))
        return self.pane.pty is not None

    def _take_mouse(self, mouse: Mouse) -> None:
        screen, pty = self.pane.emulator.screen, self.pane.pty
        modes = screen.input_modes()
        is_wheel = mouse.button in (keys.WHEEL_UP, keys.WHEEL_DOWN)
        if not pty or mouse.shift or self.scrollback.is_active:
            self.scrollback.take_mouse(mouse)
        elif modes.mouse_tracking:
            x, y = (max(0, min(at, limit - 1)) for at, limit in ((mouse.x, screen.columns), (mouse.y, screen.lines)))
            self.pane.write(input_encoder.encode_mouse(mouse._replace(x=x, y=y), modes))
        elif is_wheel and screen.on_alternate:
            if screen.has(ALTERNATE_SCROLL):
                arrow = Key("up" if mouse.button == keys.WHEEL_UP else "down")
                self._write(input_encoder.encode_key(arrow, modes) * _ARROWS_PER_NOTCH)
        else:
            self.scrollback.take_mouse(mouse)

    def report_focus(self, gained: bool) -> None:
        if self.pane.emulator.screen.has(FOCUS_EVENTS):
            self._write("\x1b[I" if gained else "\x1b[O")

    def _write(self, text: str) -> None:
        if self.pane.pty:
            self.pane.write(text.encode())
