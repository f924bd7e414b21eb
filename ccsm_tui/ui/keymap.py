"""Which key runs which action: the defaults, with the user's [keys] over them."""

from collections.abc import Iterable, Mapping

from ccsm_tui.terminal.keys import parse_chord
from ccsm_tui.ui.actions import Action

DEFAULT_PREFIXES = ("ctrl+\\", "ctrl+space")
DIRECT = "direct:"


class Keymap:
    def __init__(self, actions: Iterable[Action], chosen: Mapping[str, str | list[str]]) -> None:
        self.problems: list[str] = []
        defaults = {action.id: action.keys for action in actions} | {"prefix": DEFAULT_PREFIXES}
        wanted = {
            name: chords for name, keys in chosen.items() if (chords := self._read(name, keys, defaults)) is not None
        }
        self.prefixes = wanted.pop("prefix", ()) or DEFAULT_PREFIXES
        del defaults["prefix"]
        # The user's come last, so that they win a key that both claim.
        bindings = [*(item for item in defaults.items() if item[0] not in wanted), *wanted.items()]
        bound = {key: name for name, keys in bindings for key in keys}
        self._by_action: dict[str, list[str]] = {}
        for key, name in bound.items():
            self._by_action.setdefault(name, []).append(key)
        self.direct = {key.removeprefix(DIRECT): name for key, name in bound.items() if key.startswith(DIRECT)}
        self.after_prefix = {key: name for key, name in bound.items() if not key.startswith(DIRECT)}

    def _read(self, name: str, keys: str | list[str], known: Mapping[str, object]) -> tuple[str, ...] | None:
        try:
            if name not in known:
                raise ValueError("there is no such action")
            return tuple(_normalised(key) for key in ([keys] if isinstance(keys, str) else keys) if key)
        except ValueError as error:
            self.problems.append(f"config.toml: keys.{name}: {error}")
            return None

    @property
    def prefix_label(self) -> str:
        return label(self.prefixes[0])

    def chords(self, action_id: str) -> list[str]:
        """As they would be written in the settings."""
        return list(self.prefixes) if action_id == "prefix" else self._by_action.get(action_id, [])

    def keys_after_prefix(self, action_id: str) -> list[str]:
        return [label(key) for key in self.chords(action_id) if not key.startswith(DIRECT)]

    def describe(self, action_id: str) -> str:
        prefixed = [f"{self.prefix_label} {key}" for key in self.keys_after_prefix(action_id)]
        return "  ".join([*prefixed, *(label(key) for key, name in self.direct.items() if name == action_id)])


def _normalised(key: str) -> str:
    if key.lower().startswith(DIRECT):
        return DIRECT + parse_chord(key[len(DIRECT) :]).chord
    return parse_chord(key).chord


def label(chord: str) -> str:
    arrows = {"left": "←", "right": "→", "up": "↑", "down": "↓"}
    name = chord.rpartition("+")[2] or "+"
    held = chord.removesuffix(name)
    shown = arrows.get(name) or (name.capitalize() if len(name) > 1 or held else name)
    return held.replace("ctrl+", "^").title() + shown
