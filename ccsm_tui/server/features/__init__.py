"""What the server does. Each module here has an `install(server)` that adds its handlers and listeners."""

import importlib
import pkgutil

from ccsm_tui.server.core import Server


def install(server: Server) -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}").install(server)
