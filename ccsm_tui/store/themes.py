"""Theme files: those shipped with ccsm, and the user's own in `themes/` beside `config.toml`."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ccsm_tui.errors import CcsmError
from ccsm_tui.store.toml_file import parse_toml, read_text, typed

_NAMES = "black|red|green|yellow|blue|magenta|cyan|white"
Colour = Annotated[str, Meta(pattern=f"(?i)^(#[0-9a-f]{{6}}|default|(bright_)?({_NAMES}))$")]


class Theme(Struct, forbid_unknown_fields=True):
    dark: bool = True
    background: Colour = "default"
    foreground: Colour = "default"
    muted: Colour = "default"  # the foreground, dimmed
    accent: Colour = "default"
    working: Colour = "default"
    waiting: Colour = "default"
    done: Colour = "default"
    error: Colour = "default"


def users_folder(config_folder: str) -> Path:
    return Path(config_folder, "themes")


def theme_files(config_folder: str | None) -> dict[str, Path]:
    folders = [Path(__file__).parent.with_name("themes"), *([users_folder(config_folder)] if config_folder else [])]
    return {path.stem.lower(): path for folder in folders for path in sorted(folder.glob("*.toml"))}


def load_theme(name: str, config_folder: str | None = None) -> Theme:
    files = theme_files(config_folder)
    if (path := files.get(name.lower())) is None:
        raise CcsmError(f"there is no theme called {name!r}; use {', '.join(files)}")
    return parse_toml(read_text(str(path)), str(path), lambda table: typed(table, Theme))
