import pytest

from tests.support.made_up import KINDS, MadeUp


@pytest.fixture
def agents(machine):
    agents = MadeUp(machine)
    yield agents
    agents.close()


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param
