"""What each control sequence means.

A sequence is compiled once into an operation, `(shape, target, first, second)`. The shape tells the stream's
loop how to run it without unpacking arguments, which costs more than most operations do.
"""

import inspect
import re
from collections.abc import Callable
from typing import Any

import pyte

from ccsm_tui.terminal import osc, queries
from ccsm_tui.terminal.screen import APPLICATION_KEYPAD, Screen
from ccsm_tui.terminal.style import Style, apply_sgr

LONGEST_CONTROL = 256
LONGEST_STRING = 1 << 20

Operation = tuple[int, Any, Any, Any]
# RESTYLE's target maps each pen to the next; the others' is a function of the screen and 0, 1 or 2 arguments.
RESTYLE, CALL_0, CALL_1, CALL_2 = range(4)
_IGNORE: Operation = (CALL_0, lambda screen: None, None, None)

_Handler = Callable[..., None]
_CSI_PARTS = re.compile(r"([<-?]?)([0-;]*)([ -/]*[@-~])")
_NOT_PRINTABLE_ASCII = re.compile(r"[^ -~]")
_LARGEST_PARAMETER = 65535
_MOST_PENS = 256


def _methods(names: dict[str, str]) -> dict[str, _Handler]:
    return {key: getattr(Screen, name) for key, name in names.items()}


_CONTROLS = _methods(pyte.Stream.basic) | {"\r\n": Screen.new_line}
_ESCAPES: dict[str, _Handler] = _methods(pyte.Stream.escape) | {
    "E": Screen.new_line,
    "Z": queries.primary_attributes,
    "#8": Screen.alignment_display,
    "=": lambda screen: screen.set_private(APPLICATION_KEYPAD),
    ">": lambda screen: screen.reset_private(APPLICATION_KEYPAD),
}
_CSI: dict[str, _Handler] = _methods(pyte.Stream.csi) | {
    "I": Screen.tab,
    "S": Screen.scroll_up,
    "T": Screen.scroll_down,
    "Z": Screen.back_tab,
    "`": Screen.cursor_to_column,
    "b": Screen.repeat_last,
    "e": Screen.lines_forward,
    "j": Screen.cursor_back,
    "k": Screen.cursor_up,
    "s": Screen.save_cursor,
    "u": Screen.restore_cursor,
    "?J": Screen.erase_unprotected_in_display,
    "?K": Screen.erase_unprotected_in_line,
    '"q': Screen.protect,
    "?h": Screen.set_private,
    "?l": Screen.reset_private,
    "!p": Screen.soft_reset,
    " q": Screen.set_cursor_shape,
    ">m": Screen.set_key_modifiers,
    ">u": Screen.push_kitty_flags,
    "<u": Screen.pop_kitty_flags,
    "=u": Screen.set_kitty_flags,
    "c": queries.primary_attributes,
    ">c": queries.secondary_attributes,
    "n": queries.status,
    "?n": queries.private_status,
    "$p": queries.ansi_mode,
    "?$p": queries.private_mode,
    ">q": queries.version,
    "?u": queries.kitty_flags,
    "?m": queries.key_modifiers,
    "t": queries.window,
}


class _Restyle(dict[Style, Style]):
    def __init__(self, parameters: str) -> None:
        self.parameters = parameters

    def __missing__(self, pen: Style) -> Style:
        if len(self) > _MOST_PENS:
            self.clear()
        self[pen] = apply_sgr(pen, self.parameters)
        return self[pen]


def compile_sequence(sequence: str) -> Operation:
    if sequence[0] != "\x1b":
        return _call(_CONTROLS[sequence]) if sequence in _CONTROLS else _IGNORE
    kind, body = sequence[1:2], sequence[2:]
    if len(sequence) > longest(sequence):
        return _IGNORE
    if kind == "[":
        return _compile_csi(body)
    if kind == "]":
        return _call(osc.run, body.removesuffix("\a"), "\a" if body.endswith("\a") else "\x1b\\")
    if kind == "P":
        return _call(queries.device_control, body)
    if kind in ("(", ")") and body:
        return _call(Screen.define_charset, body, kind)
    return _call(_ESCAPES[sequence[1:]]) if sequence[1:] in _ESCAPES else _IGNORE


def longest(sequence: str) -> int:
    """The length past which this kind of sequence is ignored."""
    return LONGEST_STRING if sequence[1:2] in ("]", "P") else LONGEST_CONTROL


def _compile_csi(body: str) -> Operation:
    if embedded := _NOT_PRINTABLE_ASCII.findall(body):
        # A control inside a sequence acts at once, and the sequence goes on around it.
        steps = [*map(compile_sequence, embedded), _compile_csi(_NOT_PRINTABLE_ASCII.sub("", body))]
        return _call(_run_all, steps)
    if not (parts := _CSI_PARTS.fullmatch(body)):
        return _IGNORE
    prefix, parameters, final = parts.groups()
    if prefix + final == "m":
        return (RESTYLE, _Restyle(parameters), None, None)
    handler = _CSI.get(prefix + final)
    if handler is None or ":" in parameters:
        return _IGNORE
    numbers = [min(int(number or 0), _LARGEST_PARAMETER) for number in parameters.split(";") if parameters]
    code = handler.__code__
    takes_any = code.co_flags & inspect.CO_VARARGS
    return _call(handler, *(numbers if takes_any else numbers[: code.co_argcount - 1]))


def _call(handler: _Handler, *arguments: object) -> Operation:
    if len(arguments) > 2:
        return (CALL_0, lambda screen: handler(screen, *arguments), None, None)
    first, second = (*arguments, None, None)[:2]
    return (CALL_0 + len(arguments), handler, first, second)


def _run_all(screen: Screen, operations: list[Operation]) -> None:
    for shape, target, first, second in operations:
        if shape == RESTYLE:
            screen.pen = target[screen.pen]
        else:
            target(screen, *(first, second)[: shape - CALL_0])
