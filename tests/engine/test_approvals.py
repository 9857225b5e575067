import pytest

from deepthink.engine.errors import InputError, NeedsApproval
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.requests import Request

SHOP = "https://shop.test"
ORDER = Request(
    kind="send", action="Send a form", origin=SHOP, target="/buy", values={"count": "2"}, source=SHOP
)


@pytest.fixture
def asking(engine):
    """Asks within one run, and gives None where a person would be needed."""
    run = engine.runs.new(Budget())

    async def ask(request, stance="ask"):
        if not await engine.runs.listings():
            async with engine.runs.owned(run, "task", "A task"):
                pass
        await engine.approvals.withdraw(run.id)
        try:
            return await engine.approvals.ask(run, request, stance=stance, attended=False)
        except NeedsApproval:
            return None

    ask.answer = lambda answer: engine.approvals.answer(run.id, answer)
    return ask


async def test_an_approval_serves_once_and_only_for_its_own_values(asking):
    assert await asking(ORDER) is None
    await asking.answer("once")
    with pytest.raises(InputError):
        await asking.answer("deny")
    for change in ({"values": {"count": "20"}}, {"target": "/other"}, {"origin": "https://other.test"}):
        assert await asking(ORDER.model_copy(update=change)) is None
    assert [await asking(ORDER), await asking(ORDER)] == [True, None]


async def test_a_denial_is_not_asked_again(asking):
    await asking(ORDER)
    await asking.answer("deny")
    assert [await asking(ORDER), await asking(ORDER, "all")] == [False, False]


async def test_always_covers_neither_another_sites_form_nor_more_than_was_asked(asking):
    visit = Request(kind="visit", action="Visit", origin=SHOP)
    await asking(visit)
    await asking.answer("always")
    assert [await asking(visit), await asking(visit), await asking(ORDER)] == [True, True, None]
    await asking.answer("always")
    assert [await asking(ORDER), await asking(ORDER), await asking(ORDER, "deny")] == [True, True, False]
    assert await asking(ORDER.model_copy(update={"source": "https://other.test"})) is None
