"""Writing a file so that it is never found half written."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the target's place only once it is whole and on disk."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = tempfile.NamedTemporaryFile(dir=target.parent, prefix=".ccsm-", delete=False)  # noqa: SIM115
    try:
        with draft:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        os.replace(draft.name, target)
    finally:
        Path(draft.name).unlink(missing_ok=True)
