"""Approvals at a terminal."""

import asyncio
import os
import sys
from types import SimpleNamespace

from deepthink.app.cli import asking
from deepthink.app.cli.acting import answering
from deepthink.engine.runs.budget import Budget
from deepthink.engine.runs.requests import THIS_COMPUTER, Request
from tests.support.loop import until

SENDING = Request(kind="send", action="Send a form", origin="https://shop.test")
RUNNING = Request(kind="command", action="Run a command", origin=THIS_COMPUTER)


async def test_two_open_approvals_are_put_in_turn_and_only_a_site_can_be_always(engine, monkeypatch):
    said, run = [], engine.runs.new(Budget())
    events = []
    run.listeners.append(lambda event: events.append(event.type))
    reading, writing = os.pipe()
    monkeypatch.setattr(asking, "has_a_person", lambda: True)

    async def type_after(count, line):
        await until(lambda: len(said) == count)
        os.write(writing, line)

    def ask(request):
        return asyncio.create_task(engine.approvals.ask(run, request, stance="ask", attended=True))

    with os.fdopen(reading) as keyboard:
        monkeypatch.setattr(sys, "stdin", keyboard)
        terminal = SimpleNamespace(say=said.append)
        async with (
            engine.runs.owned(run, "agent", "Two"),
            answering(engine, SimpleNamespace(run=run), terminal),
        ):
            first = ask(SENDING)
            await until(lambda: said)
            second = ask(RUNNING)
            await until(lambda: events.count("approval.asked") == 2)
            await type_after(1, b"a\n")
            await type_after(2, b"a\n")
            await type_after(3, b"n\n")
            assert (await first, await second) == (True, False)
        os.close(writing)
    assert ["always" in line for line in said] == [True, False, False] and "Run a command" in said[1]
    assert engine.settings.approvals.always_send == [SENDING.origin]
