"""A rewind removes nothing from the file. The next record names an earlier one as its parent."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType

from ccsm_tui.agents.claude.transcript import turns_in
from ccsm_tui.agents.turns import Facts


class _Record(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | UnsetType | None = UNSET
    is_sidechain: bool | None = None


class _Link(NamedTuple):
    offset: int
    parent: int | None  # its place among the links
    is_prompt: bool


_decode = msgspec.json.Decoder(_Record).decode


def follow(records: Iterable[tuple[int, bytes]], leaf: str | None) -> tuple[list[range], str] | None:
    """The offsets that were rewound, and the id of the last record.

    `leaf` is that id from before these records, if they are not the first. None if they may not lead back to it.
    """
    links, places = [_Link(0, None, False)], {leaf or "": 0}
    last, last_id = 0, leaf or ""
    for offset, record in records:
        with contextlib.suppress(ValueError, RecursionError):
            entry = _decode(record)
            if not entry.uuid or entry.is_sidechain or entry.uuid in places:
                continue
            # A compaction starts a new chain, but sums up what it leaves behind.
            if entry.parent_uuid is UNSET or entry.subtype == "compact_boundary":
                parent: int | None = last
            elif entry.parent_uuid is None:
                parent = None
            else:  # a parent that is not in the whole file was lost, which is no rewind
                parent = places.get(entry.parent_uuid, last if leaf is None else None)
            is_prompt = entry.type == "user" and b'"tool_result"' not in record and _is_prompt(record)
            places[entry.uuid] = len(links)
            links.append(_Link(offset, parent, is_prompt))
            if entry.type != "progress":  # of work in the background, which may belong to an earlier turn
                last, last_id = len(links) - 1, entry.uuid
    rewound, place = [], last
    while place:
        offset, parent, _ = links[place]
        if parent is None and leaf is not None:
            return None
        # Records with no prompt among them are side branches, as calls that run in parallel make.
        passed_over = (link.offset for link in links[(parent or 0) + 1 : place] if link.is_prompt)
        if (start := next(passed_over, None)) is not None:
            rewound.append(range(start, offset))
        place = parent or 0
    return rewound[::-1], last_id


def _is_prompt(record: bytes) -> bool:
    return any(turn.role in ("user", "command") for turn in turns_in(record, Facts(), with_results=False))
