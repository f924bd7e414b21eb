import contextlib
from collections.abc import Iterator

from ccsm_tui.errors import CcsmError


class FixableError(CcsmError):
    """A failure that one of the app's actions, the remedy, deals with."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__(message)
        self.remedy = remedy


@contextlib.contextmanager
def explained(doing: str) -> Iterator[None]:
    """Turns a failure of the file system into one line that names the cause."""
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise CcsmError(f"cannot {doing}: {error.strerror or error}{where}") from error
