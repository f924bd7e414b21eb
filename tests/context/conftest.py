import pytest

from tests.support.made_up import MadeUp


@pytest.fixture
def adopt(machine):
    """Makes a session of a made-up conversation, and gives its index."""
    MadeUp(machine)
    return lambda writer: machine.call("adopt", guid=writer.save().guid)["index"]
