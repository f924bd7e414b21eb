"""Restoring after a crash, and the remedies for a conversation that is in doubt, lost, moved or astray."""

import contextlib
import os
from typing import TYPE_CHECKING

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol import safety as requests
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.protocol.places import DescribeMachine, Subfolders
from ccsm_tui.protocol.sessions import ResumeAll
from ccsm_tui.text import counted, short_path
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import confirmed, current, link_in_view, may_interrupt

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_OFFER_SECONDS = 20
_LOST = "The transcript is gone. A new conversation can begin with this prompt. Your edits are kept."


def install(app: "CcsmApp") -> None:
    def offer_restore() -> None:
        app.welcome_offers.pop("resume_all", None)
        if interrupted := _interrupted(app):
            app.welcome_offers["resume_all"] = (
                f"Resume the {counted(len(interrupted), 'session')} that had been running"
            )

    app.fleet.listeners.insert(0, offer_restore)
    offer_restore()
    # A session that the window opens on is about to resume by itself.
    app.set_timer(0.3, lambda: _announce_restore(app))
    if not app.fleet.rows:
        app.spawn(_offer_protection(app))


def _interrupted(app: "CcsmApp") -> list[SessionKey]:
    return [key for key, row in app.fleet.rows.items() if row.interrupted and not row.archived]


def _announce_restore(app: "CcsmApp") -> None:
    if count := len(_interrupted(app)):
        were, them = ("was", "it") if count == 1 else ("were", "them")
        offer = f"{counted(count, 'session')} {were} running when ccsm went down."
        offer += f" {app.keymap.describe('resume_all')} resumes {them}."
        app.notify(offer, timeout=_OFFER_SECONDS, markup=False)


def _resume_all(app: "CcsmApp") -> None:
    async def resume(host: str) -> None:
        rows = await app.fleet.links[host].call(ResumeAll())
        failed = [row.name for row in rows if not row.is_running]
        app.footer.flash(f"Resumed {counted(len(rows) - len(failed), 'session')}")
        if failed:
            app.report(f"Did not resume: {', '.join(failed)}. Each pane says why.")

    interrupted = _interrupted(app)
    app.clear_notifications()
    app.footer.flash(
        f"Resuming {counted(len(interrupted), 'session')}…" if interrupted else "No session was interrupted"
    )
    for host in {key.host for key in interrupted}:
        app.spawn(resume(host))


async def _offer_protection(app: "CcsmApp") -> None:
    with contextlib.suppress(CcsmError):  # settings that cannot be read cannot be edited either
        if (await app.fleet.local.call(requests.Protect(only_check=True))).days is None:
            app.welcome_offers["protect"] = "Stop Claude deleting old transcripts"
            app.redraw()


async def _protect(app: "CcsmApp") -> None:
    result = await app.fleet.local.call(requests.Protect(only_check=True))
    file = short_path(result.settings)
    is_on_offer = "protect" in app.welcome_offers and app.panes.focused is None
    question = f"Claude deletes old transcripts. Set cleanupPeriodDays to 100000 in {file}? A backup is kept."
    if not (result.is_protected or is_on_offer or await confirmed(app, question, "Protect")):
        return
    result = await app.fleet.local.call(requests.Protect())
    app.welcome_offers.pop("protect", None)
    app.redraw()
    app.footer.flash(f"Claude {'now' if result.changed else 'already'} keeps its transcripts: see {file}")


async def _identify(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.identity import IdentityDialog

    key, row = current(app)
    link = app.fleet.links[key.host]
    evidence = await link.call(requests.Identify(row.name))
    choice = await app.ask(IdentityDialog(row.name, evidence))
    if choice is None or (choice == evidence.guid and not evidence.doubt):
        return

    async def choose() -> None:
        await link.call(requests.ChooseConversation(row.name, choice or None))
        app.resume(key)

    if choice == evidence.guid or await may_interrupt(app, row, "Restart"):
        app.spawn(choose())


async def _recover(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.editor import Editor

    key, row = current(app)
    link = app.fleet.links[key.host]
    prompt = await link.call(requests.PrepareRecovery(row.name))
    dialog = Editor(f"Recover {row.name}", _LOST, prompt.text, "start with it")
    starts = await app.ask(dialog)
    if dialog.text != prompt.text:
        await link.call(requests.SaveRecovery(row.name, dialog.text))
    if starts:
        app.spawn(app.start(requests.Recover(row.name), key.host))


async def _relocate(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.relocation import RelocationDialog

    key, row = current(app)
    link = app.fleet.links[key.host]
    likely = await link.call(requests.SuggestFolder(row.name))
    machine, beside = await link.call(DescribeMachine()), await link.call(Subfolders(os.path.dirname(row.cwd)))
    if moved := await app.ask(RelocationDialog(link, row, machine.home, likely, beside)):
        app.footer.flash(f"{counted(len(moved), 'session')} followed the project to {short_path(moved[0].cwd)}")
        app.resume(key)


async def _strays(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.strays import StraysDialog

    link = link_in_view(app)
    await app.ask(StraysDialog(link, await link.call(requests.ListStrays())))


async def _purge(app: "CcsmApp") -> None:
    key, row = current(app)
    link = app.fleet.links[key.host]
    found = await link.call(requests.PurgeSession(row.name, dry_run=True))
    question = f"Remove {row.name}, and delete its transcript and ccsm's copies for good? Files: {len(found.deleted)}."
    question += f" Its earlier conversations stay: {len(found.earlier)}." if found.earlier else ""
    kept = f" Kept, since another conversation needs them: {len(found.kept)}." if found.kept else ""
    if await confirmed(app, question + kept, "Delete"):
        app.spawn(link.call(requests.PurgeSession(row.name)))


ACTIONS = [
    Action("resume_all", "Resume all that were running", "Sessions", ("R",), _resume_all),
    Action("identify", "Which conversation? Evidence and earlier ones", "Conversations", ("I",), _identify),
    Action("recover", "Recover a lost conversation", "Conversations", (), _recover),
    Action("relocate", "Relocate: follow a project that moved", "Conversations", (), _relocate),
    Action("strays", "Stray transcripts and the quarantine", "Conversations", ("Q",), _strays),
    Action("protect", "Protect: stop Claude deleting transcripts", "Conversations", ("P",), _protect),
    Action("purge", "Purge the session and its transcript", "Conversations", (), _purge),
]
