"""The window: a sidebar, a stage of panes and a footer, attached to the server."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

from textual import events
from textual.app import App, ComposeResult
from textual.screen import Screen

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.base import Request
from ccsm_tui.protocol.layout import Area, SessionKey
from ccsm_tui.protocol.rows import SessionRow
from ccsm_tui.protocol.sessions import GetSession, ResumeSession
from ccsm_tui.protocol.windows import Frame, Notice, RowsChanged, SetColours, WindowFocus
from ccsm_tui.store.paths import Paths
from ccsm_tui.store.settings import Settings
from ccsm_tui.store.themes import Theme, load_theme
from ccsm_tui.text import one_line
from ccsm_tui.ui import opening
from ccsm_tui.ui.actions import all_actions, feature_modules
from ccsm_tui.ui.connections import Connections, Primary
from ccsm_tui.ui.consoles import Console
from ccsm_tui.ui.driver import TerminalDriver
from ccsm_tui.ui.fleet import LOCAL, Fleet
from ccsm_tui.ui.footer import Footer
from ccsm_tui.ui.keymap import Keymap
from ccsm_tui.ui.look import Look
from ccsm_tui.ui.outer_colours import OuterColours
from ccsm_tui.ui.panes import Panes
from ccsm_tui.ui.router import Router
from ccsm_tui.ui.sidebar import editing
from ccsm_tui.ui.sidebar.widget import Sidebar, sidebar_width
from ccsm_tui.ui.stage import Stage

Answer = TypeVar("Answer")
# Narrower than this, the sidebar shows only while it has the keyboard, and lies over the panes.
_NARROW = 70
_COLOURS_PATIENCE = 0.2


class CcsmApp(App[str]):
    """Its result is a line to print once the terminal is restored."""

    ENABLE_COMMAND_PALETTE = False
    # Nothing copies what Textual selects, and it raises if a button goes down on a widget that has just gone.
    ALLOW_SELECT = False
    CSS = """
    #_default { layers: stage sidebar; overflow: hidden; }
    Stage { layer: stage; height: 1fr; }
    Sidebar { layer: sidebar; height: 1fr; margin-bottom: 1; }
    Footer { layer: stage; dock: bottom; height: 1; }
    ToastRack { dock: top; align: right top; margin-top: 1; }
    Toast, Toast:ansi { color: $foreground; background: $background; border: round $primary; padding: 0 1; }
    Toast.-error { border: round $error; }
    """

    def __init__(self, primary: Primary, first: opening.Opening, console: Console) -> None:
        super().__init__(driver_class=TerminalDriver, ansi_color=True)
        self.animation_level = "none"
        self._first, self.console_in_use = first, console
        self.cwd = first.cwd
        self.paths = Paths()
        self.fleet, self.actions = Fleet(), all_actions()
        self.connections = Connections(self, primary)
        self.settings, self.keymap = Settings(), Keymap(self.actions.values(), {})
        self._wear(Theme() if self.no_color else load_theme(self.settings.theme))
        self.panes, self.router = Panes(self), Router(self)
        self.sidebar, self.stage, self.footer = Sidebar(self), Stage(self), Footer(self)
        self.outer_colours = OuterColours(lambda query: self.terminal.write(query), self._tell_colours)
        self.stage_area = Area(0, 0, 0, 0)
        self.window_has_focus = True
        # Action ids that features would have the empty pane offer, with their wording.
        self.welcome_offers: dict[str, str] = {}
        # Called whenever rows, the layout or the focus have changed.
        self.on_redraw: list[Callable[[], None]] = []
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def terminal(self) -> TerminalDriver:
        return cast(TerminalDriver, self._driver)

    @property
    def has_dialog(self) -> bool:
        return len(self._screen_stack) > 1

    @property
    def is_stage_covered(self) -> bool:
        is_under_sidebar = self.sidebar.has_keyboard and not self.stage_area.x
        return self.has_dialog or is_under_sidebar or bool(self._notifications)

    @property
    def _has_list(self) -> bool:
        return bool(self.fleet.rows or self.fleet.hosts)

    @property
    def is_on_dark(self) -> bool:
        background = self.outer_colours.colours.get("11")
        if background is None or self.look.theme.background.startswith("#"):
            return self.look.theme.dark
        return sum(background.to_bytes(3)) < 3 * 128

    def compose(self) -> ComposeResult:
        yield from (self.stage, self.sidebar, self.footer)

    def apply_settings(self, settings: Settings) -> list[str]:
        """Returns what is wrong with the keys and the theme, which only the app can check."""
        keymap = Keymap(self.actions.values(), settings.keys)
        self.settings = settings
        self.connections.follow(settings.remotes)
        if not (keymap.problems and self.panes.areas):  # at launch, some good keys are better than none
            self.keymap = keymap
        try:
            theme = load_theme(settings.theme, self.paths.config)
        except CcsmError as error:
            return [*keymap.problems, str(error)]
        if theme != self.look.theme and not self.no_color:
            self._wear(theme)
        return keymap.problems

    def _wear(self, theme: Theme) -> None:
        self.look = Look(theme, self.no_color)
        for_widgets = self.look.for_textual()
        self.register_theme(for_widgets)
        self.theme = for_widgets.name

    async def on_mount(self) -> None:
        self.fleet.listen(Frame, self.panes.take_frame)
        self.fleet.listen(Notice, lambda host, notice: self.report(f"{host}: " * bool(host) + notice.message))
        attached = await self.connections.open()
        self.fleet.on_attached.append(self._on_attached)
        for problem in filter(None, (self.connections.primary.warning, *self.apply_settings(attached.settings))):
            self.report(problem)
        if attached.layout:
            self.panes.restore(attached.layout)
        self.fleet.listeners += [self.panes.on_rows_changed, self.redraw]
        for module in feature_modules():
            getattr(module, "install", lambda app: None)(self)
        self.router.run(CcsmApp._open)
        self.terminal.deliver_input_to(self.router.take)
        self.outer_colours.ask()

    def _on_attached(self, host: str, attached: object) -> None:
        """A server that is new to this window knows nothing of it."""
        self.panes.tell_again(host)
        self.set_window_focus(self.window_has_focus)
        if self.outer_colours.colours:
            self._tell_colours(self.outer_colours.colours)

    async def _open(self) -> None:
        self.panes.update()
        try:
            if self._first.start:
                await opening.start_requested(self, self._first.start)
            elif self._first.action:
                self.router.run(self.actions[self._first.action].run)
            else:
                opening.show_this_folder(self, self._first.has_folder)
        except CcsmError as error:
            self.exit(str(error), return_code=1)

    # The window

    def on_resize(self, event: events.Resize) -> None:
        if self.panes.areas:
            self.call_next(self.panes.update)  # by when Textual has taken note of the size

    def arrange_window(self) -> Area:
        """Place the sidebar, and return what is left for the panes."""
        columns, lines = self.size
        is_beside = columns >= _NARROW and not self.panes.layout.zoomed and self._has_list
        self.sidebar.styles.width = width = min(columns, sidebar_width(columns))
        self.sidebar.display = is_beside or self.sidebar.has_keyboard
        left = width if is_beside else 0
        self.stage.styles.margin = (0, 0, 0, left)
        self.stage_area = Area(left, 0, columns - left, max(0, lines - 1))
        return self.stage_area

    def redraw(self) -> None:
        if self.sidebar.display != self._has_list and self.stage_area != self.arrange_window():
            self.panes.update()
        for draw in (self.stage.redraw, self.sidebar.redraw, self.footer.redraw, *self.on_redraw):
            draw()

    def post_display_hook(self) -> None:
        self.stage.after_display()

    def focus_sidebar(self, has_keyboard: bool) -> None:
        self.sidebar.set_keyboard(has_keyboard)
        self.panes.update()

    def set_window_focus(self, gained: bool) -> None:
        self.window_has_focus = gained
        for link in self.fleet.links.values():
            link.send(WindowFocus(gained))

    def _tell_colours(self, colours: dict[str, int]) -> None:
        for link in self.fleet.links.values():
            link.send(SetColours(colours))

    # For actions

    def go_to(self, key: SessionKey) -> None:
        if key in self.fleet.rows:
            self.panes.layout.show(key)
            self.focus_sidebar(False)
            if self.fleet.rows[key].status == "asleep":
                self.resume(key)
        else:
            self.footer.flash(f"There is no session {key.number}")

    def step(self, by: int) -> None:
        if self.sidebar.has_keyboard:
            editing.step(self, by)
        elif order := self.sidebar.order:
            here = order.index(self.panes.focused) if self.panes.focused in order else -1 if by > 0 else 0
            self.panes.show(order[(here + by) % len(order)])

    async def start(self, request: Request[SessionRow], host: str = LOCAL) -> SessionKey:
        """Make a request that starts or adds a session, and show that session."""
        await self._colours_known()
        row = await self.fleet.links[host].call(request)
        key = SessionKey(host, row.index)
        self.fleet.apply(host, RowsChanged([self.fleet.rows.get(key, row)]))
        self.go_to(key)
        return key

    def resume(self, key: SessionKey) -> None:
        async def resume() -> None:
            await self._colours_known()
            link = self.fleet.links[key.host]
            try:
                await link.call(ResumeSession(str(key.number)))
            except CcsmError:  # the pane says why
                remedy = (await link.call(GetSession(str(key.number)))).remedy
                if remedy in self.actions and key == self.panes.focused and not self.has_dialog:
                    self.router.run(self.actions[remedy].run)

        if key in self.fleet.rows and not self.fleet.rows[key].is_running:
            self.spawn(resume())

    async def _colours_known(self) -> None:
        """An agent picks its theme from the colours that it is told at its start."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.outer_colours.answered.wait(), _COLOURS_PATIENCE)
        self.outer_colours.answered.set()

    async def ask(self, dialog: Screen[Answer]) -> Answer | None:
        """Open a dialog from an action, and wait for its answer; None if it is cancelled."""
        answer: asyncio.Future[Answer | None] = asyncio.get_running_loop().create_future()
        await self.push_screen(dialog, answer.set_result)
        with self.router.working(False):
            return await answer

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run in the background. A CcsmError is shown to the user."""

        async def guarded() -> None:
            try:
                await work
            except CcsmError as error:
                self.report(error)
            except Exception as error:
                self._handle_exception(error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def report(self, problem: CcsmError | str) -> None:
        self.notify(one_line(str(problem)), severity="error", timeout=8, markup=False)

    async def action_quit(self) -> None:
        """Ctrl+Q in a dialog, which Textual binds. Here the way out is to detach."""

    def action_help_quit(self) -> None:
        """Likewise Ctrl+C."""
