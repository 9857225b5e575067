"""The submitter's side: giving a job to Temporal, and taking what comes back into this journal."""

import asyncio
import base64
import hashlib
from contextlib import suppress
from datetime import timedelta

from temporalio.api.enums.v1 import PendingActivityState, TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowHandle
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from deepthink.agent.batch.cluster.connecting import QUEUE
from deepthink.agent.batch.cluster.parcels import take_in
from deepthink.agent.batch.cluster.workflow import PIECE, WORKFLOW, Order, Piece, Receipt
from deepthink.agent.batch.doing import outcome_of, write_up
from deepthink.agent.batch.jobs import Job
from deepthink.agent.batch.record import BatchRecord, Outcome
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import StorageError, Unreachable
from deepthink.engine.progress import Progress, Report

Handle = WorkflowHandle[object, Receipt]

PATIENCE_SECONDS = 20.0

_CANCELLING = timedelta(seconds=3)


class Submitter:
    def __init__(self, engine: Deepthink, client: Client, queue: str | None, record: BatchRecord) -> None:
        self._engine = engine
        self._client = client
        self._queue = queue or QUEUE
        self._record = record

    async def look_for_workers(self, report: Report) -> None:
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=self._queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        try:
            described = await self._client.workflow_service.describe_task_queue(request)
        except RPCError as error:
            raise _refused(error) from None
        if not described.pollers:
            report(Progress(f"Waiting for a `deepthink worker` on the queue “{self._queue}”"))

    async def done_elsewhere(self, job: Job) -> Outcome:
        """Cancelling it cancels the job. If this process dies instead, the job goes on and is found again."""
        run = self._record.run_of(job)
        id = f"deepthink-{run}-{self._record.tries.get(job.number, 0) + 1}"
        handle: Handle = self._client.get_workflow_handle(id, result_type=Receipt)
        try:
            order = Order(run=run, job=job, patience=PATIENCE_SECONDS)
            if not await self._start(id, order) and await self._waits_on_another_queue(handle):
                await _withdraw(handle)
                await self._start(id, order)
            receipt = await handle.result()
            if receipt.parcel is None:
                return receipt.outcome
            await take_in(self._engine, run, await self._parcel(handle, receipt.parcel))
        except asyncio.CancelledError:
            await _withdraw(handle)
            raise
        except WorkflowFailureError as failure:
            cause = getattr(failure.cause, "cause", None) or failure.cause
            return Outcome(
                status="failed", error=f"No worker finished it ({cause}); see the workers' output."
            )
        except RPCError as error:
            raise _refused(error) from None
        await write_up(self._engine, job, run)
        return (await outcome_of(self._engine, job, run)).model_copy(
            update={"worker": receipt.outcome.worker}
        )

    async def _start(self, id: str, order: Order) -> bool:
        """False if it is there already, going or done."""
        try:
            await self._client.start_workflow(
                WORKFLOW,
                order,
                id=id,
                task_queue=self._queue,
                id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE_FAILED_ONLY,
            )
        except WorkflowAlreadyStartedError:
            return False
        return True

    async def _waits_on_another_queue(self, handle: Handle) -> bool:
        found = await handle.describe()
        states = [each.state for each in found.raw_description.pending_activities]
        return (
            found.status == WorkflowExecutionStatus.RUNNING
            and found.task_queue != self._queue
            and PendingActivityState.PENDING_ACTIVITY_STATE_STARTED not in states
        )

    async def _parcel(self, handle: Handle, digest: str) -> bytes:
        pieces = {}
        async for event in handle.fetch_history_events():
            if (signal := event.workflow_execution_signaled_event_attributes).signal_name == PIECE:
                (piece,) = await self._client.data_converter.decode(signal.input.payloads, [Piece])
                if piece.parcel == digest:
                    pieces[piece.number] = base64.b64decode(piece.content)
        content = b"".join(pieces[number] for number in sorted(pieces))
        if hashlib.sha256(content).hexdigest() != digest:
            raise StorageError("What a worker handed back is incomplete; run the batch again with --fresh.")
        return content


async def _withdraw(handle: Handle) -> None:
    """Unlike Temporal's cancel, this needs no worker. One that has the job stops at its next heartbeat."""
    with suppress(RPCError):
        await handle.terminate(rpc_timeout=_CANCELLING)


def _refused(error: RPCError) -> Unreachable:
    return Unreachable(f"Temporal failed ({error.message}); check it, and run the batch again to go on.")
