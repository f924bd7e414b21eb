"""A session's diff, and the workspaces and worktrees that ccsm made."""

from typing import TYPE_CHECKING

from ccsm_tui.protocol.link import Link
from ccsm_tui.protocol.places import DeletePlace, ListPlaces, ReadDiff
from ccsm_tui.text import short_path
from ccsm_tui.ui.actions import Action
from ccsm_tui.ui.features.common import confirmed, current, link_in_view

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


async def offer_to_delete(app: "CcsmApp", link: Link, folder: str) -> None:
    if (place := await link.call(DeletePlace(folder, dry_run=True))) is None:
        return
    what = f"the {place.kind} {short_path(place.path)}"
    if not place.obstacle:
        if not await confirmed(app, f"Delete {what}? Nothing uses it, and it holds no unsaved work.", "Delete"):
            return
        place = await link.call(DeletePlace(folder))
    if place and place.obstacle:
        app.notify(f"Kept {what}: {place.obstacle}.", timeout=8, markup=False)
    else:
        app.footer.flash(f"Deleted {what}")


async def _diff(app: "CcsmApp") -> None:
    key, row = current(app)
    reading = app.fleet.links[key.host].call(ReadDiff(str(row.index)))
    from ccsm_tui.ui.diff.screen import DiffScreen

    if (diff := await reading).files:
        await app.ask(DiffScreen(app, row.name, diff))
    else:
        app.footer.flash(f"{row.name} has changed nothing since {diff.base}")


async def _places(app: "CcsmApp") -> None:
    from ccsm_tui.ui.dialogs.chooser import Choice, Chooser

    link = link_in_view(app)
    places = await link.call(ListPlaces())
    choices = [Choice(short_path(place.path), place.obstacle or "free", place.path) for place in places]
    if not places:
        app.footer.flash("ccsm has made no workspace or worktree yet")
    elif path := await app.ask(Chooser("Workspaces and worktrees: choose one to delete", choices)):
        await offer_to_delete(app, link, path)


ACTIONS = [
    Action("diff", "Show the session's diff", "Sessions", ("D",), _diff),
    Action("places", "Workspaces and worktrees", "Organise", (), _places),
]
