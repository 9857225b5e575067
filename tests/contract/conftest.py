import pytest

from tests.contract.snapshot import Snapshot


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="add what is new to the snapshot of the contract")


@pytest.fixture
def check(request):
    """Compares facts with the file of that name, or with --record adds to it."""

    def compare(name, facts):
        Snapshot.named(name).check(facts, records=request.config.getoption("--record", False))

    return compare
