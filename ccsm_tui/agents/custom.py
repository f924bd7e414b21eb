"""Any other program, started from the templates in its settings entry."""

import uuid

from ccsm_tui.agents.launch import Launch, Plan
from ccsm_tui.agents.usage import Usage
from ccsm_tui.errors import CcsmError
from ccsm_tui.store.settings import ID_PLACEHOLDER

NEW_ID_PLACEHOLDER = "<new-id>"
MARKERS: tuple[str, ...] = ()
IMPOSED: dict[str, str] = {}
UNRECORDED_RUN: tuple[str, ...] = ()
CAN_FORK = True
PATH_FLAGS: tuple[str, ...] = ()


def _mentions(template: list[str], placeholder: str) -> bool:
    return any(placeholder in word for word in template)


def plan(launch: Launch) -> Plan:
    cli, guid, fresh = launch.cli, launch.guid, str(uuid.uuid4())
    if launch.mode == "fork":
        if not cli.fork_args or (not guid and _mentions(cli.fork_args, ID_PLACEHOLDER)):
            raise CcsmError("this CLI cannot fork: give it new_args and fork_args in config.toml")
        template, kept = cli.fork_args, fresh if _mentions(cli.fork_args, NEW_ID_PLACEHOLDER) else None
    elif launch.mode != "first" and cli.resume_args and (guid or not _mentions(cli.resume_args, ID_PLACEHOLDER)):
        template, kept = cli.resume_args, guid
    else:
        template, guid = cli.new_args, guid or fresh
        kept = guid if _mentions(template, ID_PLACEHOLDER) else None
    filled = [word.replace(ID_PLACEHOLDER, guid or "").replace(NEW_ID_PLACEHOLDER, fresh) for word in template]
    return Plan([*launch.args, *filled], kept)


def lasting_args(args: list[str], usage: Usage) -> list[str]:
    return args
