"""Lines that have left the top of the screen.

They are kept as text with SGR and OSC 8 escapes, unwrapped, in blocks. That is compact, needs no work when
the width changes, and lets a flood of plain lines be stored as it came without ever becoming cells.
"""

import re
import zlib
from collections import deque
from dataclasses import dataclass

from ccsm_tui.terminal.row import Row
from ccsm_tui.terminal.style import PLAIN, Style, apply_sgr, erased, styled

SGR = re.compile(r"\x1b\[([0-9;:]*)m")
_ROWS_PER_BLOCK = 256
# Bounds memory when lines are very long or never end.
_BYTES_PER_LINE = 1024


def pen_after(pen: Style, text: str) -> Style:
    """The pen after the SGR sequences in the text."""
    last_reset = max(0, text.rfind("\x1b[m"), text.rfind("\x1b[0m"))
    for parameters in SGR.findall(text, last_reset):
        pen = apply_sgr(pen, parameters)
    return pen


@dataclass(slots=True)
class _Block:
    data: bytes
    lines: int
    size: int
    pen: Style = PLAIN
    columns: int = 0  # where tabs were laid out; only raw output holds any
    compressed: bool = False

    def text(self) -> str:
        return (zlib.decompress(self.data) if self.compressed else self.data).decode()


def _has_background(block: _Block) -> bool:
    return any(erased(pen) for pen in (block.pen, *(apply_sgr(PLAIN, sgr) for sgr in set(SGR.findall(block.text())))))


def _emulate(block: _Block) -> None:
    """A background that is in force as a row scrolls in fills that row, which only a screen can work out."""
    from ccsm_tui.terminal.reflow import scrolled_out

    block.data = scrolled_out(block.text(), block.pen, block.columns).encode()
    block.pen, block.columns, block.compressed = PLAIN, 0, False


class Scrollback:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._blocks: deque[_Block] = deque()
        self._recent: list[str] = []
        self._lines = self._size = 0

    @property
    def is_empty(self) -> bool:
        return not (self._blocks or self._recent)

    def push(self, row: Row) -> None:
        self._recent.append(row.encode() if row.wrap else row.encode() + "\n")
        if len(self._recent) >= _ROWS_PER_BLOCK:
            self._seal()

    def push_raw(self, text: str, lines: int, pen: Style, columns: int) -> None:
        """Take whole lines of output that hold only text, tabs and SGR."""
        self._seal()
        self._add(text, lines, pen, columns)

    def extend(self, lines: list[str]) -> None:
        """The last is what continues on the screen."""
        for start in range(0, len(lines) - 1, _ROWS_PER_BLOCK):
            self._recent += [line + "\n" for line in lines[start : min(start + _ROWS_PER_BLOCK, len(lines) - 1)]]
            self._seal()
        self._recent += filter(None, lines[-1:])

    def clear(self) -> None:
        self._blocks.clear()
        self._recent.clear()
        self._lines = self._size = 0

    def compact(self) -> None:
        """Compress what is held. Left until output pauses, since a flood would throw the work away."""
        for block in self._blocks:
            if not block.compressed:
                block.data, block.compressed = zlib.compress(block.data, 1), True

    def lines(self) -> list[tuple[str, int]]:
        """Each line, with the width that its tabs assume. The last is what continues on the screen, if any."""
        self._seal()
        return self._split(list(self._blocks))[-self.limit - 1 :]

    def take_last(self, count: int) -> list[tuple[str, int]]:
        """Remove and return at least `count` lines if there are that many, in the form of `lines`."""
        self._seal()
        taken: list[_Block] = []
        while self._blocks and sum(block.lines for block in taken) <= count:
            taken.insert(0, self._blocks.pop())
            self._lines -= taken[0].lines
            self._size -= taken[0].size
        lines = self._split(taken)
        for line, columns in lines[: -count - 1]:
            if "\t" in line:
                self.push_raw(line + "\n", 1, PLAIN, columns)
            else:
                self._recent.append(line + "\n")
        return lines[-min(count, self.limit) - 1 :]

    def _seal(self) -> None:
        if self._recent:
            text = "".join(self._recent)
            self._recent.clear()
            self._add(text, text.count("\n"), PLAIN, 0)

    def _add(self, text: str, lines: int, pen: Style, columns: int) -> None:
        data = text.encode()
        self._blocks.append(_Block(data, lines, len(data), pen, columns))
        self._lines += lines
        self._size += len(data)
        while len(self._blocks) > 1 and (
            self._lines - self._blocks[0].lines > self.limit or self._size > self.limit * _BYTES_PER_LINE
        ):
            oldest = self._blocks.popleft()
            self._lines -= oldest.lines
            self._size -= oldest.size

    @staticmethod
    def _split(blocks: list[_Block]) -> list[tuple[str, int]]:
        lines = [("", 0)]
        for block in blocks:
            if block.columns and _has_background(block):
                _emulate(block)
            text, pen = block.text().replace("\r", ""), block.pen
            parts = text.split("\n")
            if block.columns and (pen or "\x1b" in text):
                for number, part in enumerate(parts[:-1]):
                    start, pen = styled("", pen) if pen else "", pen_after(pen, part)
                    parts[number] = start + part + ("\x1b[m" if pen else "")
            parts[0] = lines.pop()[0] + parts[0]
            lines += [(part, block.columns) for part in parts]
        return lines
