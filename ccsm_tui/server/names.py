"""Session names: which are allowed, and one for a session that was given none."""

import itertools
import random
from collections.abc import Collection

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.commands import RESERVED_NAMES
from ccsm_tui.text import one_line

LONGEST_NAME = 64
_ADJECTIVES = """agile amber bold brave brisk calm clever cosy deft eager fair fond gentle glad hardy jolly keen
    kind lively lucky merry mild nimble plucky proud quick quiet rapid sharp sleek spry steady sunny swift tidy
    vivid warm wise witty zesty"""
_ANIMALS = """badger bison camel crane dingo dove eagle ferret finch fox gecko hare heron ibex jay koala lark
    lemur llama lynx marten mole moose newt okapi orca otter owl panda puffin quail raven robin seal stoat
    tapir tern vole wren yak"""


def made_up(taken: Collection[str]) -> str:
    names = [f"{adjective}-{animal}" for adjective in _ADJECTIVES.split() for animal in _ANIMALS.split()]
    random.shuffle(names)
    numbered = (f"{names[0]}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain(names, numbered) if name not in taken)


def printable(name: str) -> str:
    """The name without outer blanks, if it can be shown as it is."""
    name = name.strip()
    if not name:
        raise CcsmError("a name cannot be empty")
    if len(name) > LONGEST_NAME:
        raise CcsmError(f"a name can have at most {LONGEST_NAME} characters")
    if one_line(name) != name:
        raise CcsmError("a name cannot hold control characters or line breaks")
    return name


def checked(name: str) -> str:
    """The same, if `ccsm NAME` could only mean this session."""
    name = printable(name)
    if name.isdigit():
        raise CcsmError(f"{name!r} looks like an index; put a letter in the name")
    if name.startswith("-"):
        raise CcsmError(f"{name!r} looks like an option; start the name with something else")
    if name.casefold() in RESERVED_NAMES:
        raise CcsmError(f"{name!r} is a ccsm command, or reserved; choose another name")
    return name


def made_fit(text: str) -> str:
    """As much of a title from elsewhere as can be shown, with room for a number."""
    return " ".join(one_line(text).split())[: LONGEST_NAME - 14].strip()
