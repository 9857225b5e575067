"""Approval for a caller that cannot wait: it gets the question's id, and calls again after the answer."""

import asyncio
from contextlib import suppress

from deepthink.engine.errors import NeedsApproval
from deepthink.engine.runs.approvals import Approval, Approvals, Stance
from deepthink.engine.runs.requests import Consent, Request
from deepthink.engine.runs.run import Run


class Waiting(NeedsApproval):
    def __init__(self, approval: Approval) -> None:
        super().__init__(f"{how_to_answer(approval)} Then make the same call again.")
        self.approval = approval


def how_to_answer(approval: Approval) -> str:
    return (
        f"This needs the user's approval: {approval.action.rstrip('.')} ({approval.origin}). Ask them to "
        f"run `deepthink runs approve {approval.id}`, or to answer in Deepthink's window, in Explore under "
        "“Do this for me”."
    )


def consent_for(approvals: Approvals, run: Run, stance: Stance) -> Consent:
    """A call that is repeated before its answer gets the same id, and asks nothing anew."""
    turn = asyncio.Lock()

    async def refuse_if_open(request: Request) -> None:
        for each in await approvals.pending():
            if each.run == run.id and each.approval.binding == request.binding:
                raise Waiting(each.approval)

    async def consent(request: Request) -> bool:
        async with turn:
            # Twice round only if the user answers at the very moment of the question.
            while True:
                await refuse_if_open(request)
                with suppress(NeedsApproval):
                    return await approvals.ask(run, request, stance=stance, attended=False)

    return consent
