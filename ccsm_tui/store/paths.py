"""Where ccsm's own files are. Every command imports this, so it loads nothing that it can do without."""

import os
import sys

from ccsm_tui.errors import CcsmError


def _xdg(kind: str, default: str) -> str:
    chosen = os.environ.get(f"XDG_{kind}_HOME", "")
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(f"~/{default}"), "ccsm")


class Paths:
    def __init__(self) -> None:
        if home := os.environ.get("CCSM_HOME"):
            self.config = self.data = self.cache = os.path.abspath(os.path.expanduser(home))
        elif sys.platform == "linux":
            # What platformdirs would say. Importing it takes longer than the rest of `ccsm list`.
            self.config, self.data = _xdg("CONFIG", ".config"), _xdg("DATA", ".local/share")
            self.cache = _xdg("CACHE", ".cache")
        else:
            import platformdirs

            folders = platformdirs.PlatformDirs("ccsm", appauthor=False)
            self.config, self.data = folders.user_config_dir, folders.user_data_dir
            self.cache = folders.user_cache_dir
        self.settings = os.path.join(self.config, "config.toml")
        self.registry = os.path.join(self.data, "state.db")
        # Not in XDG_RUNTIME_DIR, which is deleted at logout.
        self.socket = os.path.join(self.data, "daemon.sock")
        self.lock = os.path.join(self.data, "daemon.lock")
        self.pid = os.path.join(self.data, "daemon.pid")
        self.log = os.path.join(self.data, "daemon.log")

    def create(self) -> None:
        for folder in (self.config, self.data, self.cache):
            try:
                os.makedirs(folder, mode=0o700, exist_ok=True)
            except OSError as error:
                raise CcsmError(f"cannot create the folder {folder}: {error.strerror}") from error
