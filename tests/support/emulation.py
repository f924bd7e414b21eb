from ccsm_tui.terminal.emulator import Emulator
from ccsm_tui.terminal.reflow import lay_out


def emulate(output, columns=20, lines=5, **options):
    emulator = Emulator(columns, lines, **options)
    emulator.feed(output.encode())
    return emulator


def state(emulator):
    """Everything that can be observed of an emulator, scrollback included."""
    screen = emulator.screen
    history = [lay_out(line, screen.columns) for line in emulator.history()]
    return {
        "rows": [(row.cells, row.styles, row.wrap) for row in (*screen.rows, *screen.other_rows)],
        # Spaces at the end of a line cannot be told from blanks, even where they wrapped.
        "history": [_trimmed([c for row in rows for c in zip(row.cells, row.styles, strict=True)]) for rows in history],
        "cursor": (screen.cursor.x, screen.cursor.y, screen.pen, screen.saved),
        "modes": (screen.mode, screen.margins, screen.input_modes()),
        "told": (screen.replies, screen.reports),
    }


def _trimmed(cells):
    while cells and cells[-1] == (" ", ""):
        cells.pop()
    return cells
