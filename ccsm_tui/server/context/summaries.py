"""Notes written by a model, through the session's own CLI. They cost money, so they are opt-in and counted."""

import asyncio
import os
import time
from pathlib import Path

from ccsm_tui.agents.launchers import LAUNCHERS
from ccsm_tui.agents.privacy import without_private
from ccsm_tui.context import wording
from ccsm_tui.context.digest import Digest
from ccsm_tui.safety.excerpts import clipped
from ccsm_tui.server.core import Server
from ccsm_tui.server.session import Session

_PATIENCE = 120
_ASKING = (
    "Below is the record of a coding session. Use no tools. In at most 120 words, write a note for whoever works on "
    "this project next: the request, the outcome, what was learned, and the next steps. Answer with the note alone.\n"
)


async def summary(server: Server, session: Session, digest: Digest) -> str | None:
    today, record = time.strftime("%F"), session.record
    day, used = server.registry.fact("summaries", tuple[str, int]) or (today, 0)
    used, args = used * (day == today), LAUNCHERS[record.kind].UNRECORDED_RUN
    if not args or used >= server.settings.last_good.context.summaries_per_day:
        return None
    server.registry.set_fact("summaries", (today, used + 1))
    _, program, env = server.lifecycle.locate(record, session.client or os.environ)
    (folder := Path(server.paths.data, "summaries")).mkdir(exist_ok=True)
    # With no server at this socket, hooks from `ccsm setup` do nothing.
    env |= {"CCSM_SOCKET": str(folder / "none"), "PWD": str(folder)}
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        program, *args, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=nowhere
    )
    try:
        asked = _ASKING + wording.record(digest, record.cwd)
        said, _ = await asyncio.wait_for(process.communicate(asked.encode()), _PATIENCE)
    except TimeoutError:
        return None
    finally:
        if process.returncode is None:
            process.terminate()
    return None if process.returncode else clipped(without_private(said.decode(errors="replace")), 1200)
