"""Operating system commands: titles, links and colours. Any other is passed up as a report."""

from ccsm_tui.terminal.palette import format_colour, parse_colour
from ccsm_tui.terminal.queries import colour
from ccsm_tui.terminal.screen import Report, Screen
from ccsm_tui.terminal.style import with_link
from ccsm_tui.text import one_line

PROGRAM_STATUS = "7501"
LONGEST_TITLE = 256
LONGEST_LINK = 2048


def run(screen: Screen, body: str, terminator: str) -> None:
    code, _, payload = body.partition(";")
    if code in ("0", "2"):
        screen.set_title(one_line(payload[:LONGEST_TITLE]))
    elif code == "8":
        has_address = payload.partition(";")[2] and payload.isprintable() and len(payload) <= LONGEST_LINK
        screen.pen = with_link(screen.pen, payload if has_address else "")
    elif code == "4":
        fields = payload.split(";")
        for index, value in zip(fields[::2], fields[1::2], strict=False):
            _set_or_tell(screen, f"4;{index}", value, terminator)
    elif code in ("10", "11", "12"):
        for key, value in zip(range(int(code), 13), payload.split(";"), strict=False):
            _set_or_tell(screen, str(key), value, terminator)
    elif code == "104":
        indexed = [key for key in screen.colours if key.startswith("4;")]
        _forget(screen, [f"4;{index}" for index in payload.split(";")] if payload else indexed)
    elif code in ("110", "111", "112"):
        _forget(screen, [code[1:]])
    elif body == f"{PROGRAM_STATUS};?":
        # Answered here, in order: a child that gets its device attributes first takes the silence for a no.
        screen.replies.append(f"\x1b]{body}{terminator}")
    elif code.isdigit():
        screen.reports.append(Report(code, payload))


def _set_or_tell(screen: Screen, key: str, value: str, terminator: str) -> None:
    if (current := colour(screen, key)) is None:
        return
    if value == "?":
        screen.replies.append(f"\x1b]{key};{format_colour(current)}{terminator}")
    elif (wanted := parse_colour(value)) is not None:
        screen.colours[key] = wanted
        screen.repaint()


def _forget(screen: Screen, keys: list[str]) -> None:
    for key in keys:
        screen.colours.pop(key, None)
    screen.repaint()
