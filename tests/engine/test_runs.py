import asyncio
import json

import pytest

from deepthink.agent.browsing.explore.events import Began
from deepthink.agent.browsing.explore.options import ExploreOptions
from deepthink.agent.browsing.explore.record import Record
from deepthink.engine.errors import BudgetSpent, InputError, ModelError, Stopped
from deepthink.engine.registry import Call, Registry, Tool, ToolResult
from deepthink.engine.runs.budget import Budget, Usage
from deepthink.engine.runs.events import ModelCalled, Notice, StatusChanged


async def test_events_are_stored_in_order_and_heard(engine):
    heard = []
    unsubscribe = engine.subscribe(heard.append)
    run = engine.runs.new(Budget())
    async with engine.runs.owned(run, "trial", "A trial"):
        await asyncio.gather(*(run.emit(Notice(text=str(number))) for number in range(3)))
        unsubscribe()
    stored = await engine.runs.events(run.id)
    assert [event.seq for event in stored] == [1, 2, 3, 4, 5]
    assert heard == stored[:4]
    assert set(stored[1].model_dump()) == {"run", "seq", "time", "type", "version", "data"}
    assert [event.payload(StatusChanged) for event in stored[3:]] == [None, StatusChanged(status="done")]


async def test_a_failure_ends_the_run_with_its_sentence(engine):
    run = engine.runs.new(Budget())
    with pytest.raises(ModelError):
        async with engine.runs.owned(run, "trial", ""):
            raise ModelError("It is down.")
    assert (await engine.runs.events(run.id))[-1].data == {
        "status": "failed",
        "error": "It is down.",
        "cause": "model",
    }
    assert (await engine.runs.find(run.id[:5])).status == "failed"
    with pytest.raises(InputError):
        await engine.runs.find("%")


async def test_another_opening_of_the_home_can_stop_a_run_but_does_not_mark_it(engine, open_engine):
    run = engine.runs.new(Budget())
    async with engine.runs.owned(run, "trial", ""):
        other = await open_engine()
        listing, was_live = await other.runs.request_stop(run.id)
        assert (listing.status, was_live) == ("running", True)
        with pytest.raises(Stopped):
            await run.unless_stopped(asyncio.Event().wait())
        assert await run.unless_stopped(asyncio.sleep(0.01, "written up"), times=2) == "written up"


async def test_a_parent_binds_its_child(engine):
    parent = engine.runs.new(Budget(calls=1))
    child = engine.runs.new(Budget(calls=5), effects=["read", "write"], parent=parent)
    assert child.effects == {"read"}
    async with engine.runs.owned(parent, "trial", ""), engine.runs.owned(child, "trial", ""):
        child.reserve_call()
        usage = Usage(calls=1, input_tokens=3, output_tokens=4, cost=None)
        await child.charge(ModelCalled(path="a", model="m", usage=usage, seconds=0))
        assert (await engine.runs.find(parent.id)).usage == usage
        with pytest.raises(BudgetSpent, match="1 model calls"):
            child.reserve_call()
        parent.stop()
        with pytest.raises(Stopped):
            await child.unless_stopped(asyncio.Event().wait())


async def test_a_failed_call_is_no_usage_yet_counts_toward_the_limit(engine):
    run = engine.runs.new(Budget(calls=1), parent=(parent := engine.runs.new(Budget())))
    with pytest.raises(ModelError), run.calling() as reserve:
        reserve()
        raise ModelError("It is down.")
    assert run.usage == parent.usage == Usage()
    with pytest.raises(BudgetSpent):
        run.reserve_call()


async def test_what_another_version_stored_is_read_as_far_as_it_is_known(engine):
    began = Began(topic="owls", start=None, language="en", policy="guided", seed=1)
    later = began.model_dump(mode="json") | {"new": 1, "options": {"tabs": 2, "new": 1}}
    events = [
        ("explore.began", 1, later),
        ("explore.dreamt", 1, {}),
        ("run.notice", 2, {"lines": []}),
        ("explore.ended", 1, {"reason": "a new one", "unread": []}),
    ]
    async with engine.runs.owned(run := engine.runs.new(Budget()), "explore", ""):
        for seq, (kind, version, data) in enumerate(events, 2):
            row = run.id, seq, "2030-01-01T00:00:00+00:00", kind, version, json.dumps(data)
            await engine.database.write("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", *row)
        await run.keep("options", later["options"], dict)
    record = Record.of(run.id, await engine.runs.events(run.id))
    assert (record.began.options.tabs, record.ended, record.notices, record.status) == (2, None, [], "done")
    assert (await run.stored("options", ExploreOptions)).tabs == 2
    with pytest.raises(InputError, match="this version"):
        await run.stored("options", Began)


class Lamp:
    def __init__(self):
        self.switched = 0

    async def switch(self, times: int = 1) -> ToolResult:
        """Switch the lamp."""
        self.switched += times
        if times == 13:
            raise ModelError("The power failed.")
        return ToolResult(ok=True, text=f"Switched {self.switched}")


async def test_the_gate_refuses_what_the_run_may_not_do_and_what_is_malformed(engine):
    lamp = Lamp()
    run = engine.runs.new(Budget())
    async with engine.runs.owned(run, "trial", ""):
        refused = await Registry([Tool(lamp.switch, "write")]).call(run, "a", Call("switch"))
        reading = Registry([Tool(lamp.switch, "read")])
        unknown = await reading.call(run, "b", Call("smash"))
        malformed = await reading.call(run, "c", Call("switch", {"times": "many"}))
    assert (refused.ok, unknown.ok, malformed.ok, lamp.switched) == (False, False, False, 0)
    assert "may not" in refused.text and "switch" in unknown.text and "times" in malformed.text


async def test_a_recorded_step_is_not_done_again_nor_is_an_effect_that_was_cut_short(engine):
    lamp = Lamp()
    registry = Registry([Tool(lamp.switch, "write")])
    run = engine.runs.new(Budget(), effects=["write"])
    async with engine.runs.owned(run, "trial", ""):
        results = [await registry.call(run, path, Call("switch")) for path in ("a", "a", "b")]
        assert [result.text for result in results] == ["Switched 1", "Switched 1", "Switched 2"]
        with pytest.raises(ModelError):
            await registry.call(run, "c", Call("switch", {"times": 13}))
        again = await registry.call(run, "c", Call("switch", {"times": 13}))
    assert not again.ok and "already have taken effect" in again.text
    assert lamp.switched == 15
