"""Where this ccsm was installed from and by what, and so how to upgrade it, never by its bare name."""

import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ccsm_tui import __version__
from ccsm_tui.errors import CcsmError

NAME = "ccsm-tui"
_PACKAGES = Path(__file__).parent.parent


class Installation(NamedTuple):
    url: str = ""
    revision: str = ""  # the branch or tag that was asked for
    commit: str = ""
    installer: str = ""

    @classmethod
    def on_disk(cls) -> "Installation":
        """Empty when it runs from a checkout. importlib.metadata would add a tenth to the app's launch."""
        for folder in _PACKAGES.glob("ccsm_tui-*.dist-info"):
            origin = json.loads(file.read_bytes()) if (file := folder / "direct_url.json").exists() else {}
            git, prefix = origin.get("vcs_info", {}), Path(sys.prefix)
            installer = file.read_text().strip() if (file := folder / "INSTALLER").exists() else ""
            tool = (
                "pipx"
                if (prefix / "pipx_metadata.json").exists()
                else "uv tool"
                if (prefix / "uv-receipt.toml").exists()
                else ""
            )
            return cls(
                origin.get("url", ""), git.get("requested_revision", ""), git.get("commit_id", ""), tool or installer
            )
        return cls()

    @property
    def build(self) -> str:
        return f"{__version__} ({self.commit[:7]})" if self.commit else __version__

    @property
    def source(self) -> str:
        return self.url + f"@{self.revision}" * bool(self.revision) if self.url else f"the files in {_PACKAGES}"

    def check(self) -> tuple[bool, str]:
        """Whether upgrading could change anything, and that in words."""
        if not self.url:
            raise CcsmError(f"ccsm runs from {self.source}; update those, then run `ccsm server restart`")
        if not self.commit:
            return True, f"Upgrading installs it again from {self.url}"
        if self.revision and self.commit.startswith(self.revision):
            return False, f"It is pinned to commit {self.revision}"
        wanted = self.revision or "HEAD"
        listed = _run(["git", "ls-remote", "--", self.url, wanted, f"{wanted}^{{}}"], "cannot reach the source", 60)
        if not (
            commits := re.findall(
                r"^(\w+)\t(?:refs/(?:heads|tags)/)?" + re.escape(wanted) + r"(?:\^\{\})?$", listed, re.M
            )
        ):
            raise CcsmError(f"{self.url} no longer has {wanted}")
        is_new = self.commit not in commits
        return is_new, f"{commits[-1][:7]} is available; this is {self.commit[:7]}" if is_new else "It is up to date"

    def upgrade(self) -> None:
        # Before version 24, pip refuses a git URL that has no host.
        url = "git+" + self.source.replace("file:///", "file://localhost/") if self.commit else self.url
        wanted = f"{NAME}{'[web]' * (_PACKAGES / 'textual_serve').exists()} @ {url}"
        pip = ["pipx", "runpip", Path(sys.prefix).name] if self.installer == "pipx" else [sys.executable, "-m", "pip"]
        steps = {
            "uv tool": [["uv", "tool", "upgrade", "--reinstall-package", NAME, NAME]],  # from the URL in its receipt
            "uv": [["uv", "pip", "install", "--python", sys.executable, "--reinstall-package", NAME, wanted]],
        }
        # pip first gets what the new code needs. It then takes the same version number for the same code.
        by_pip = [[*pip, "install", wanted], [*pip, "install", "--force-reinstall", "--no-deps", wanted]]
        for step in steps.get(self.installer, by_pip):
            _run(step, f"{self.installer} could not upgrade ccsm", None)


def _run(command: list[str], failure: str, seconds: float | None) -> str:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
            timeout=seconds,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CcsmError(f"{failure}: {error}") from error
    if done.returncode:
        raise CcsmError(f"{failure}: {'; '.join(done.stderr.strip().splitlines()[-3:])}")
    return done.stdout


@cache
def running_build() -> str:
    """Call it at the start, before an upgrade can change the files."""
    return Installation.on_disk().build
