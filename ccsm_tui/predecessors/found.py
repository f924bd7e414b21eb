"""What another tool's files hold, in ccsm's terms."""

from dataclasses import dataclass, field
from pathlib import Path

from ccsm_tui.errors import CcsmError

LARGEST_FILE = 20 << 20


@dataclass
class FoundSession:
    key: str  # the same at every import
    title: str
    cli: str
    cwd: str
    guid: str | None
    folder: str | None = None
    archived: bool = False
    last_used: float = 0.0


@dataclass
class Found:
    sessions: list[FoundSession] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    # As in config.toml.
    settings: dict[str, str] = field(default_factory=dict)
    clis: dict[str, dict[str, object]] = field(default_factory=dict)
    repos: list[dict[str, object]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def read(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise CcsmError(f"{path} is over the limit of {LARGEST_FILE >> 20} MB")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CcsmError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise CcsmError(f"{path} is not UTF-8 text; save it as UTF-8") from error
