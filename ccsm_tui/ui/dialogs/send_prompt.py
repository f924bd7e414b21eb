"""Write a prompt, and tick the sessions that get it."""

from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList, Static, TextArea

from ccsm_tui.errors import CcsmError
from ccsm_tui.protocol.delivery import SendPrompt
from ccsm_tui.protocol.layout import SessionKey
from ccsm_tui.text import one_line
from ccsm_tui.ui.dialogs.base import Dialog, Menu
from ccsm_tui.ui.look import GLYPHS

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp

_WIDEST_NAME = 22


class _Recipients(Menu):
    BINDINGS = [Binding("space", "select"), Binding("a", "screen.tick_agents")]


class SendPromptDialog(Dialog[list[str]]):
    """Answers with the names of the sessions that it was queued for."""

    BINDINGS = [
        Binding("enter", "send", priority=True),
        Binding("shift+enter,alt+enter,ctrl+j", "new_line", priority=True),
    ]
    DEFAULT_CSS = """
    SendPromptDialog {
        TextArea { height: 4; padding: 0; margin-top: 1; background: $background; }
        #to { border-top: solid $secondary; }
        OptionList:blur > .option-list--option-highlighted { text-style: none; }
    }
    """

    def __init__(self, app: "CcsmApp") -> None:
        super().__init__("Send a prompt", "Enter send · Tab sessions · Esc cancel")
        self._ccsm = app
        self._rows = {key: row for key, row in sorted(app.fleet.rows.items()) if not row.archived}
        self._name_width = min(_WIDEST_NAME, max(cell_len(row.name) for row in self._rows.values()))
        self._ticked = {key for key in self._rows if key == app.panes.focused and self._is_agent(key)}
        self._text = TextArea(placeholder="Each session gets it once it is at an empty prompt", compact=True)
        self._text.cursor_blink = self._text.highlight_cursor_line = False
        self._to, self._list = Static(id="to"), _Recipients(compact=True)

    def body(self) -> ComposeResult:
        self._show()
        self.on_resize()
        yield from (self._text, self._to, self._list)

    def on_resize(self) -> None:
        self._list.fit(11, beside=10)

    def _count(self) -> None:
        look = self._ccsm.look
        self._to.update(
            Text.assemble(
                (f"To {len(self._ticked)} of {len(self._rows)}", look.strong),
                ("  Space tick · a all running agents", look.muted),
            )
        )

    def _show(self) -> None:
        self._count()
        highlighted = self._list.highlighted
        self._list.set_options(map(self._line, self._rows))
        self._list.highlighted = highlighted or 0

    def _line(self, key: SessionKey) -> Text:
        look, row = self._ccsm.look, self._rows[key]
        name = Text(row.name)
        name.truncate(self._name_width, overflow="ellipsis", pad=True)
        return Text.assemble(
            ("[x]", look.accent) if key in self._ticked else ("[ ]", look.muted),
            (f" {row.index:>2} ", look.muted),
            (f"{GLYPHS[row.status]} ", look.status[row.status]),
            name,
            (one_line("  " + f"@{key.host} · " * bool(key.host) + f"{row.cli} · {row.status}"), look.muted),
        )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._ticked ^= {key := list(self._rows)[event.option_index]}
        self._list.replace_option_prompt_at_index(event.option_index, self._line(key))
        self._count()

    def _is_agent(self, key: SessionKey) -> bool:
        """A shell would run the prompt as a command, so only the user's own hand ticks one."""
        cli = self._ccsm.settings.clis.get(self._rows[key].cli)
        return bool(cli and (cli.kind != "custom" or cli.resume_args))

    def action_tick_agents(self) -> None:
        agents = {key for key, row in self._rows.items() if row.is_running and self._is_agent(key)}
        self._ticked = set() if self._ticked == agents else set(agents)
        self._show()

    def action_new_line(self) -> None:
        self._text.insert("\n")

    async def action_send(self) -> None:
        await self.attempt(self._send())

    async def _send(self) -> list[str]:
        if not self._ticked:
            raise CcsmError("Tick at least one session: Tab, then Space")
        names = []
        for key, row in self._rows.items():
            if key in self._ticked:
                await self._ccsm.fleet.links[key.host].call(SendPrompt(row.name, self._text.text))
                # If a later one is refused, trying again must not send to this one twice.
                self._ticked.remove(key)
                names.append(row.name)
        return names
