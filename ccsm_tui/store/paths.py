"""Where ccsm's own files are. Every command imports this, so it loads nothing that it can do without."""

import os

from ccsm_tui.errors import CcsmError


class Paths:
    def __init__(self) -> None:
        if home := os.environ.get("CCSM_HOME"):
            self.config = self.data = self.cache = os.path.abspath(os.path.expanduser(home))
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
