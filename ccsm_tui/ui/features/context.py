"""Snapshots, branches, the tree, trims, refreshes, checkpoints and the memory."""

import os
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from ccsm_tui.protocol import context as requests
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.places import DescribeMachine
from ccsm_tui.protocol.safety import ChooseConversation
from ccsm_tui.text import age, saving, short_path, tree_branches
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import choose, confirmed, current, edit, host_in_view, may_interrupt, prompt

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def _snapshot(app: "CcsmApp") -> None:
    key, row = current(app)
    link, suggested = app.fleet.links[key.host], f"{row.name[:48]}-{time.strftime('%m%d-%H%M')}"
    if taken := await prompt(
        app, "Name of the snapshot", suggested, lambda name: link.call(requests.TakeSnapshot(str(row.index), name))
    ):
        app.footer.flash(f"Saved {taken.name}. {app.keymap.describe('tree')} shows the snapshots.")


async def _branch_from(app: "CcsmApp", host: str, source: str) -> None:
    turns = list(enumerate(await app.fleet.links[host].call(requests.ListTurns(source)), 1))
    options = [(f"{number} {text}", "all of it" * (number == len(turns)), number) for number, text in reversed(turns)]
    if turn := await choose(app, "Branch: keep the turns up to and including", options):
        app.spawn(app.start(requests.Branch(source, turn=turn), host))


async def _branch(app: "CcsmApp") -> None:
    key, row = current(app)
    await _branch_from(app, key.host, str(row.index))


async def _tree(app: "CcsmApp") -> None:
    host = host_in_view(app)
    nodes = await app.fleet.links[host].call(requests.Tree())
    lines = tree_branches([node.depth for node in nodes])
    if not nodes:
        app.footer.flash("No snapshots, branches, trims or refreshes yet")
    elif node := await choose(
        app, "Lineage", [(line + n.label, n.how, n) for n, line in zip(nodes, lines, strict=True)]
    ):
        if node.snapshot:
            await _use_snapshot(app, host, node.snapshot)
        elif node.session:
            await _open_conversation(app, SessionKey(host, node.session), node.guid)


async def _open_conversation(app: "CcsmApp", key: SessionKey, guid: str) -> None:
    app.go_to(key)
    if (row := app.fleet.rows.get(key)) and row.guid != guid and await may_interrupt(app, row, "Restart"):
        await app.fleet.links[key.host].call(ChooseConversation(row.name, guid))
        app.resume(key)


async def _use_snapshot(app: "CcsmApp", host: str, name: str) -> None:
    link = app.fleet.links[host]

    async def export(file: str) -> str:
        await link.call(requests.ExportSnapshot(name, file := os.path.join(app.cwd, os.path.expanduser(file))))
        return file

    uses = [
        ("Branch a new session from it", "", "branch"),
        ("Export it to a file", "", "export"),
        ("Delete it", "", "delete"),
    ]
    use = await choose(app, f"Snapshot {name}", uses)
    if use == "branch":
        await _branch_from(app, host, f"snapshot:{name}")
    elif use == "export" and (file := await prompt(app, "Export to", f"{name}.ccsm.zip", export)):
        app.footer.flash(f"Exported to {short_path(file)}")
    elif use == "delete" and await confirmed(app, f"Delete the snapshot {name} for good?", "Delete"):
        await link.call(requests.DeleteSnapshot(name))


async def _import(app: "CcsmApp") -> None:
    link = app.fleet.links[host_in_view(app)]

    def bring_in(file: str) -> Awaitable[requests.SnapshotRow]:
        return link.call(requests.ImportSnapshot(os.path.join(app.cwd, os.path.expanduser(file.strip()))))

    if snapshot := await prompt(app, "File of the snapshot", "", bring_in):
        app.footer.flash(f"Imported {snapshot.name}. {app.keymap.describe('tree')} shows the snapshots.")


async def _trim(app: "CcsmApp") -> None:
    key, row = current(app)
    link = app.fleet.links[key.host]

    async def trim() -> None:
        await link.call(requests.Trim(str(row.index)))
        app.footer.flash(f"Trimmed. {app.keymap.describe('go_back')} goes back to the original.")

    found = await link.call(requests.Trim(str(row.index), dry_run=True))
    what = saving(found.stubs, found.context_saved, found.size_before, found.size_after)
    if not found.stubs:
        app.footer.flash("There is nothing bulky before the last three turns")
    elif await confirmed(app, f"{what}. Move {row.name} to the trimmed copy? The original is kept.", "Trim"):
        app.spawn(trim())


def _go_back(app: "CcsmApp") -> None:
    key, row = current(app)
    app.spawn(app.fleet.links[key.host].call(requests.GoBack(str(row.index))))


async def _refresh(app: "CcsmApp") -> None:
    key, row = current(app)
    link = app.fleet.links[key.host]
    summary, machine = await link.call(requests.Summarise(str(row.index))), await link.call(DescribeMachine())
    clis = sorted((name for name in machine.agents if machine.installed[name]), key=lambda name: name != row.cli)
    if cli := await choose(
        app, f"Refresh {row.name}: start a new conversation in", [(name, "", name) for name in clis]
    ):
        explanation = f"A new {cli} session begins with this, which you can edit. {row.name} is kept."
        if text := await edit(app, f"Refresh {row.name}", explanation, summary, "start"):
            app.spawn(app.start(requests.Refresh(str(row.index), text, cli), key.host))


async def _checkpoint(app: "CcsmApp") -> None:
    key, row = current(app)
    text = await app.fleet.links[key.host].call(requests.ShowCheckpoint(str(row.index)))
    await edit(app, f"Checkpoint of {row.name}", "What the agent would be given back after a compaction.", text, None)


def _note_as_option(note: requests.Note) -> tuple[str, str, requests.Note]:
    """The request is repeated whole at the end, where the filter finds it."""
    request, _, rest = note.text.removeprefix("Request: ").partition("\n")
    return request[:44], f"{note.cli} · {age(time.time() - note.time)} · {rest} · {request}", note


async def _memory(app: "CcsmApp") -> None:
    link, row = app.fleet.links[host_in_view(app)], app.panes.focused_row
    cwd = row.cwd if row else app.cwd
    while notes := await link.call(requests.ListNotes(cwd)):
        options = [_note_as_option(note) for note in notes]
        if not (note := await choose(app, f"Memory of {short_path(cwd)}", options)):
            return
        text = await edit(
            app, f"Note {note.id}", "Once edited it stays as you left it. Empty it to delete it.", note.text, "save"
        )
        if text not in (None, note.text):
            await link.call(requests.EditNote(note.id, str(text)))
    app.footer.flash("This project has no notes")


_ACTIONS: list[tuple[str, str, tuple[str, ...], Callable[["CcsmApp"], Awaitable[None] | None]]] = [
    ("snapshot", "Take a snapshot of the conversation", ("C",), _snapshot),
    ("branch", "Branch a new session from any turn", ("b",), _branch),
    ("tree", "Tree of snapshots and branches", ("t",), _tree),
    ("import_snapshot", "Import a snapshot from a file", (), _import),
    ("trim", "Trim bulky tool output", ("T",), _trim),
    ("go_back", "Back to the previous conversation", ("u",), _go_back),
    ("refresh", "Refresh, or hand to another CLI", ("H",), _refresh),
    ("checkpoint", "Show the checkpoint", (), _checkpoint),
    ("memory", "Memory: the project's notes", ("e",), _memory),
]
ACTIONS = [Action(name, title, "Context", keys, run) for name, title, keys, run in _ACTIONS]
