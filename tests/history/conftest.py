import json

import pytest

from tests.history.writers import WRITERS, Claude


@pytest.fixture
def begin(machine):
    """Starts a made-up conversation; by default Claude's, in the project folder."""
    return lambda writer=Claude, cwd=None, **options: writer(machine.home, cwd or machine.project, **options)


@pytest.fixture(params=WRITERS.values(), ids=WRITERS)
def writer(request):
    return request.param


@pytest.fixture
def history(machine):
    return lambda *words, **options: json.loads(machine.ok("history", "--json", *words, **options))


@pytest.fixture
def titles(machine):
    """What a query finds, best first."""
    return lambda query="": [row["title"] for row in machine.call("search_history", query=query)["conversations"]]
