import os
from unittest import mock

import pytest
from hypothesis import settings

from tests.support import sandbox
from tests.support.machine import Machine
from tests.support.mock_model import MockModel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REAL_CLIS = os.environ.get(sandbox.CLIS_VARIABLE) if sandbox.only_loopback() else None


def pytest_addoption(parser):
    parser.addoption("--update-screens", action="store_true", help="rewrite tests/e2e/screens")


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_cli") and not REAL_CLIS:
        pytest.skip("needs the real CLIs: run under scripts/sandbox --clis")


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """PATH folders without and with the real CLIs."""
    return [sandbox.link_tools(tmp_path_factory.mktemp("tools"), clis) for clis in (None, REAL_CLIS)]


@pytest.fixture(autouse=True)
def machine(request, tmp_path, tools):
    """No test sees the real HOME, the real environment, or an agent CLI that was already on PATH."""
    home = tmp_path.resolve() / "home"
    environment = sandbox.scratch_environment(home, tools[bool(request.node.get_closest_marker("real_cli"))])
    with mock.patch.dict(os.environ, environment, clear=True):
        machine = Machine(home)
        yield machine
        machine.close()


@pytest.fixture
def model(machine, tmp_path_factory):
    """The mock model, with the three CLIs set up to use it and to trust the project folder."""
    with MockModel() as model:
        os.environ |= sandbox.configure_agents(machine.home, model.url, [machine.project.parent, machine.project])
        # Copilot unpacks 235 MB into its cache, so the tests of one run share that.
        cache = tmp_path_factory.getbasetemp() / "copilot-cache"
        cache.mkdir(exist_ok=True)
        (machine.home / ".cache").mkdir(exist_ok=True)
        (machine.home / ".cache" / "copilot").symlink_to(cache)
        yield model


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.real_cli) for name in sandbox.AGENTS])
def cli(request, model):
    """Each real CLI in turn."""
    return request.param
