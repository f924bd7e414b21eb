"""Making text from users, agents and transcripts safe to show."""

import os

# Controls, line separators and the bidirectional overrides that would reorder a row.
_UNSAFE = dict.fromkeys(
    (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)), " "
)
_UNSAFE_AMONG_LINES = dict.fromkeys(_UNSAFE.keys() - {0x09, 0x0A, 0x2028, 0x2029})


def one_line(text: str) -> str:
    """The text with nothing left in it that a terminal would act on."""
    return text if text.isprintable() else text.translate(_UNSAFE)


def lines_as_text(text: str) -> str:
    """The same for text of many lines."""
    return text.translate(_UNSAFE_AMONG_LINES)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def bar(share: float | None, width: int) -> str:
    filled = round(width * (share or 0))
    return "━" * filled + "╌" * (width - filled)


def short_path(path: str, home: str = "") -> str:
    home = home or os.path.expanduser("~")
    return "~" + path[len(home) :] if (path + os.sep).startswith(home + os.sep) else path


def age(seconds: float) -> str:
    for unit, length in (("y", 31_536_000), ("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "now"


def receipts_in_brief(receipts: dict[str, str]) -> str:
    by_state = {state: [name for name in receipts if receipts[name] == state] for state in receipts.values()}
    return "; ".join(f"{state}: {', '.join(names)}" for state, names in by_state.items())


def size(count: float) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.0f} kB"


def saving(stubs: int, context_saved: int, size_before: int, size_after: int) -> str:
    """Of a trim."""
    disk = f"the transcript goes from {size(size_before)} to {size(size_after)}"
    return f"{counted(stubs, 'stub')}: {context_saved:,} fewer characters of context; {disk}"


def tree_branches(depths: list[int]) -> list[str]:
    """The lines to the left of each node, from their depths in depth-first order."""
    drawn, continuing = [], set[int]()
    for depth in reversed(depths):
        above = "".join("│ " if level in continuing else "  " for level in range(1, depth))
        drawn.append(above + ("├ " if depth in continuing else "└ ") if depth else "")
        continuing = {level for level in continuing if level < depth} | {depth}
    return drawn[::-1]


def is_utf8(path: str) -> bool:
    """A file's name need not be, but SQLite and watchfiles take no other."""
    return path.encode(errors="replace").decode() == path
