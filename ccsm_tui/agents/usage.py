"""What an installed CLI accepts, read from its own `--help`, and a user's arguments parsed by that."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from msgspec import Struct

Arity = Literal["none", "one", "optional", "many"]

_OPTION = re.compile(r"^ {1,6}(-[\w-]+(?:, -[\w-]+)*)(?:[ =]([<\[]\S*))?", re.M)
_COMMANDS_SECTION = re.compile(r"^Commands:\n((?:(?: .*)?\n)*)", re.M)
_COMMAND = re.compile(r"^  ([a-z][\w|-]*)|\[aliases: (\w+)\]", re.M)


class Argument(NamedTuple):
    """A flag with its values, or (with no flag) a word on its own. `words` is how it was written."""

    flag: str | None
    value: str | None
    words: list[str]


class Usage(Struct):
    options: dict[str, Arity] = {}
    commands: list[str] = []

    @classmethod
    def from_help(cls, text: str) -> "Usage":
        options: dict[str, Arity] = {}
        for flags, value in _OPTION.findall(text):
            arity: Arity = "many" if "..." in value else "optional" if "[" in value[:1] else "one"
            options |= dict.fromkeys(flags.split(", "), arity if value else "none")
        listed = _COMMAND.findall("".join(_COMMANDS_SECTION.findall(text)))
        return cls(options, [name for names in listed for name in "".join(names).split("|")])

    def supports(self, flag: str) -> bool:
        """A wrapper that prints no help gets the benefit of the doubt."""
        return flag in self.options or not self.options

    def parse(self, words: list[str], switches: Collection[str] = ()) -> list[Argument]:
        """A flag that the help leaves out is taken to have a value if one follows, unless it is a switch."""
        arguments: list[Argument] = []
        start = 0
        while start < len(words):
            word, end = words[start], start + 1
            flag, attached = _flag_of(word)
            if word == "--":
                return [*arguments, Argument(None, None, words[start:])]
            if flag and attached is None:
                arity = self.options.get(flag, "none" if flag in switches else "optional")
                room = {"none": 0, "one": 1, "optional": 1, "many": len(words)}[arity]
                while end < len(words) and end - start <= room and (arity == "one" or words[end][:1] != "-"):
                    end += 1
            value = word if flag is None else words[start + 1] if end > start + 1 else attached
            arguments.append(Argument(flag, value, words[start:end]))
            start = end
        return arguments

    def command_in(self, arguments: list[Argument]) -> str | None:
        first = next((argument.value for argument in arguments if argument.flag is None), None)
        return first if first in self.commands else None


def _flag_of(word: str) -> tuple[str | None, str | None]:
    if word.startswith("--"):
        flag, equals, value = word.partition("=")
        return flag, value if equals else None
    return (word[:2], word[2:].removeprefix("=") or None) if word.startswith("-") and word != "-" else (None, None)


def find(arguments: list[Argument], *flags: str) -> Argument | None:
    return next((argument for argument in reversed(arguments) if argument.flag in flags), None)


def flags_without(arguments: list[Argument], dropped: Collection[str]) -> list[str]:
    """The flags, less these and less any prompt."""
    return [word for flag, _, words in arguments if flag and flag not in dropped for word in words]
