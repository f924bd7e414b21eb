"""What a pane with no session says. On the first run, that is the whole screen."""

from typing import TYPE_CHECKING

from rich.text import Text

from ccsm_tui.text import one_line, short_path

if TYPE_CHECKING:
    from ccsm_tui.ui.app import CcsmApp


def welcome(app: "CcsmApp", width: int) -> list[Text]:
    look, keymap = app.look, app.keymap
    offers = {"new_session": f"Start an agent in {one_line(short_path(app.cwd))}"}
    if app.fleet.by_last_use():
        offers["go_to"] = "Show a session here"
    offers |= app.welcome_offers
    offers |= {"close_pane": "Close this pane"} if len(app.panes.layout.leaves) > 1 else {}
    offers |= {"help": "See all the keys", "detach": "Leave; agents keep running"}
    lines = [Text("ccsm", look.accent), Text("All your coding agents, in one terminal.", look.muted), Text()]
    for action_id, offer in offers.items():
        for key in keymap.keys_after_prefix(action_id)[:1]:
            lines.append(Text.assemble((f"{key:<3}", look.accent), offer))
    lines += [Text(), Text(f"Inside a session, press {keymap.prefix_label} before these.", look.muted)]
    margin = " " * max(1, (width - max(line.cell_len for line in lines)) // 2)
    return [Text(margin).append_text(line) for line in lines]
