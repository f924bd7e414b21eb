"""The settings screen: lists of settings with their values. Each change is saved and applied at once."""

import shlex
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.settings import ChangeSetting
from ccsm_tui.store.settings import BUILT_IN_CLIS, AgentKind
from ccsm_tui.store.themes import theme_files
from ccsm_tui.text import short_path
from ccsm_tui.ui.dialogs.chooser import Choice, Chooser
from ccsm_tui.ui.dialogs.prompt import Prompt
from ccsm_tui.ui.keymap import Keymap

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

Item = Choice[Callable[[], Awaitable[object]]]


def _variables(text: str) -> dict[str, str]:
    pairs = [word.partition("=") for word in shlex.split(text)]
    if not all(name and equals for name, equals, _ in pairs):
        raise ValueError("write each variable as NAME=VALUE")
    return {name: value for name, _, value in pairs}


def _number(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal():
        raise ValueError(f"{text!r} is not a number")
    return int(text) if text.isdecimal() else float(text)


def _spelling(value: Any) -> tuple[str, Callable[[str], object]]:
    """A value as one line to edit, and the function that reads such a line."""
    if isinstance(value, dict):
        return shlex.join(f"{name}={text}" for name, text in value.items()), _variables
    if isinstance(value, list):
        return shlex.join(value), shlex.split
    return (value, str) if isinstance(value, str) else (f"{value:.10g}", _number)


class SettingsMenu:
    def __init__(self, app: "CcsmApp") -> None:
        self._app = app

    async def run(self) -> None:
        await self._menu(f"Settings · {short_path(self._app.paths.settings)}", self._main)

    async def _menu(self, title: str, items: Callable[[], list[Item]]) -> None:
        place = 0
        while shown := items():
            if (edit := await self._app.ask(Chooser(title, shown, start_at=place))) is None:
                return
            place = next(number for number, item in enumerate(shown) if item.value is edit)
            try:
                await edit()
            except CcsmError as error:
                self._app.report(error)

    def _main(self) -> list[Item]:
        app = self._app
        settings, notices, context = app.settings, app.settings.notifications, app.settings.context
        return [
            self._one_of("Theme", ["theme"], settings.theme, theme_files(app.paths.config)),
            self._one_of("Default CLI", ["default_cli"], settings.default_cli, settings.clis),
            Choice("CLIs…", ", ".join(settings.clis), partial(self._menu, "CLIs", self._clis)),
            Choice("Keys…", f"prefix {app.keymap.prefix_label}", partial(self._menu, "Keys", self._keys)),
            self._line("Machine name", ["machine_name"], settings.machine_name),
            self._switch("Notify with a toast", ["notifications", "toast"], notices.toast),
            self._switch("Notify with the bell", ["notifications", "bell"], notices.bell),
            self._switch("Notify on the desktop", ["notifications", "desktop"], notices.desktop),
            self._line("Notify with a command", ["notifications", "command"], notices.command),
            self._line("Sleep after idle minutes (0: never)", ["sleep_after_minutes"], settings.sleep_after_minutes),
            self._switch("Messaging and ccsm's MCP tools", ["messaging", "enabled"], settings.messaging.enabled),
            self._switch("Checkpoints across compaction", ["context", "checkpoints"], context.checkpoints),
            self._switch("Guards against repeats", ["context", "guards"], context.guards),
            self._switch("Project memory", ["context", "memory"], context.memory),
            self._switch("Share memory among the CLIs", ["context", "share_memory"], context.share_memory),
            self._line("Model-written summaries a day", ["context", "summaries_per_day"], context.summaries_per_day),
            self._line("Work folder", ["work_folder"], settings.work_folder),
            Choice(
                "Saved repos…", ", ".join(r.name for r in settings.repos), partial(self._menu, "Repos", self._repos)
            ),
            self._line("Worktree set-up command", ["worktree_setup"], settings.worktree_setup),
            self._line("Ignored files to copy into a worktree", ["worktree_copy"], settings.worktree_copy),
            self._line("Scrollback lines", ["scrollback_lines"], settings.scrollback_lines),
        ]

    def _clis(self) -> list[Item]:
        async def add(name: str) -> None:
            if not name.strip() or name.strip().lower() in self._app.settings.clis:
                raise CcsmError("give a name that no CLI has yet")
            await self._save(["clis", name.strip().lower(), "command"], name.strip())

        items: list[Item] = [
            Choice(
                name,
                shlex.join([cli.command, *cli.args]) if cli.command else "$SHELL",
                partial(self._menu, name, partial(self._cli, name)),
            )
            for name, cli in self._app.settings.clis.items()
        ]
        return [*items, Choice("Add a CLI…", "", lambda: self._app.ask(Prompt("Name of the new CLI", "", add)))]

    def _cli(self, name: str) -> list[Item]:
        if (cli := self._app.settings.clis.get(name)) is None:
            return []
        fields = {"command": "Command", "args": "Arguments", "env": "Environment"}
        if cli.kind == "custom":
            fields |= {
                f"{use}_args": f"Arguments to {verb}"
                for use, verb in (("new", "start <id>"), ("resume", "resume <id>"), ("fork", "fork <id>"))
            }
        items = [self._line(label, ["clis", name, field], getattr(cli, field)) for field, label in fields.items()]
        if name in BUILT_IN_CLIS:
            return [*items, Choice("Put the defaults back", "", partial(self._save, ["clis", name], None))]
        kind = self._one_of("Behaves as", ["clis", name, "type"], cli.kind, get_args(AgentKind))
        return [*items, kind, Choice("Remove this CLI", "", partial(self._save, ["clis", name], None))]

    def _repos(self) -> list[Item]:
        repos = self._app.settings.repos
        items: list[Item] = [
            Choice(repo.name, repo.url, partial(self._menu, repo.name, partial(self._repo, place, len(repos))))
            for place, repo in enumerate(repos)
        ]
        asking = partial(Prompt, "URL or path of the repo", "", partial(self._save_repo, len(repos), "url"))
        return [*items, Choice("Add a repo…", "", lambda: self._app.ask(asking()))]

    def _repo(self, place: int, count: int) -> list[Item]:
        if len(repos := self._app.settings.repos) != count:
            return []
        repo, save = repos[place], partial(self._save_repo, place)
        return [
            Choice("Name", repo.name, lambda: self._app.ask(Prompt("Name", repo.name, partial(save, "name")))),
            Choice("URL", repo.url, lambda: self._app.ask(Prompt("URL", repo.url, partial(save, "url")))),
            Choice("Ticked at first", "on" if repo.selected else "off", partial(save, "selected", not repo.selected)),
            Choice("Remove this repo", "", partial(self._save, ["repos"], repos[:place] + repos[place + 1 :] or None)),
        ]

    async def _save_repo(self, place: int, field: str, value: str | bool) -> None:
        repos = msgspec.to_builtins(self._app.settings.repos)
        old = repos[place] if place < len(repos) else {}
        repos[place : place + 1] = [old | {field: value.strip() if isinstance(value, str) else value}]
        await self._save(["repos"], repos)

    def _keys(self) -> list[Item]:
        app = self._app

        def read(action_id: str, text: str) -> list[str]:
            keys = [] if text == "none" else text.split()
            for problem in Keymap(app.actions.values(), {action_id: keys}).problems:
                raise ValueError(problem.split(": ", 2)[-1])
            return keys

        titles = {"prefix": "Prefix"} | {action.id: action.title for action in app.actions.values()}
        return [
            self._line(
                title, ["keys", action_id], " ".join(app.keymap.chords(action_id)) or "none", partial(read, action_id)
            )
            for action_id, title in titles.items()
        ]

    async def _save(self, keys: list[str], value: object) -> None:
        await self._app.fleet.local.call(ChangeSetting(keys, value))

    def _switch(self, label: str, keys: list[str], is_on: bool) -> Item:
        return Choice(label, "on" if is_on else "off", partial(self._save, keys, not is_on))

    def _one_of(self, label: str, keys: list[str], now: str, options: Iterable[str]) -> Item:
        async def choose() -> None:
            choices = [Choice(option, "in use" * (option == now), option) for option in options]
            if chosen := await self._app.ask(Chooser(label, choices)):
                await self._save(keys, chosen)

        return Choice(label, now, choose)

    def _line(self, label: str, keys: list[str], now: object, reader: Callable[[str], object] | None = None) -> Item:
        shown, read = _spelling(now)

        async def submit(text: str) -> None:
            try:
                await self._save(keys, (reader or read)(text.strip()) if text.strip() else None)
            except ValueError as error:
                raise CcsmError(str(error)) from error

        return Choice(label, shown, lambda: self._app.ask(Prompt(f"{label} (empty: the default)", shown, submit)))
