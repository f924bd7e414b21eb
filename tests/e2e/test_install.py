"""ccsm runs when installed outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import sandbox

ROOT = Path(__file__).resolve().parents[2]
# Taken before the sandbox empties the environment. Only pip gets it, to find its index.
PIP_ENVIRONMENT = dict(os.environ)

pytestmark = [pytest.mark.install, pytest.mark.skipif(sandbox.only_loopback(), reason="needs a package index")]


def run(*command, cwd=None):
    subprocess.run(list(map(str, command)), cwd=cwd, env=PIP_ENVIRONMENT, check=True, capture_output=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs(machine, tmp_path, source):
    copy, venv = tmp_path / "copy", tmp_path / "venv"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"), symlinks=True)
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, copy)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        for words in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m copy"):
            subprocess.run(["git", *words.split()], cwd=copy, check=True, capture_output=True)
        requirement = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin" / "python", "install", requirement)
    shutil.rmtree(copy)
    (machine.home / "bin" / "ccsm").symlink_to(venv / "bin" / "ccsm")

    window = machine.open("new", "--", "sh", "-c", "echo installed; cat")
    window.wait_for("installed")
    assert machine.server().cmdline()[0].startswith(str(venv))
    window.command("?")
    window.wait_for("then a key")
