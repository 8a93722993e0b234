from uuid import uuid4

import pytest

from tests.support.service import Service


@pytest.fixture(scope="session", params=["embedded", "prosody"])
def service(request, tmp_path_factory):
    """A running agent that tests share, once on each server. Each test keeps to its own `area`."""
    prosody = request.getfixturevalue("prosody") if request.param == "prosody" else None
    with Service(
        tmp_path_factory.mktemp("service"),
        prosody,
        xmpp={"allow": ["user*@localhost"], "manage": ["boss*@localhost"]},
        limits={"subscriptions": 5, "waiting_messages": 50, "answer_time": "5s"},
    ) as running:
        running.start()
        yield running


@pytest.fixture
async def asker(service):
    async with service.outsider() as outsider:
        yield outsider


class Area:
    """A postcode that no other test uses."""

    def __init__(self):
        self.code = f"Z{uuid4().hex[:8]}"
        self.prices = f'(kappa (?price) (rentals :price ?price :pcode "{self.code}"))'
        self.notes = f'(kappa (?note) (rentals :note ?note :pcode "{self.code}"))'

    def flat(self, name, price=None, **values):
        return {"name": f"{self.code} {name}", "pcode": self.code, "price": price, **values}


@pytest.fixture
def area():
    return Area()
