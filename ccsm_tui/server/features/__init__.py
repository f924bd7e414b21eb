"""What the server does. Each module here has an `install(server)` that adds its handlers and listeners."""

import importlib
import pkgutil
from types import ModuleType

from ccsm_tui.server.core import Server


def load() -> list[ModuleType]:
    return [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]


def install(server: Server) -> None:
    for module in load():
        module.install(server)
