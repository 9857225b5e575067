"""A question to the journal, as a run of its own."""

from deepthink.agent.recall import KIND
from deepthink.agent.recall.answering import answer_from_journal
from deepthink.agent.recall.record import Answered, RecallRecord, RecallResult
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError, Stopped
from deepthink.engine.options import Question, RunOptions
from deepthink.engine.progress import Report, unreported
from deepthink.engine.runs.budget import Budget


class AskOptions(RunOptions):
    question: Question


class Asking:
    def __init__(self, engine: Deepthink, options: AskOptions, *, report: Report = unreported) -> None:
        self.run = engine.runs.new(Budget(calls=options.max_calls))
        self._record = RecallRecord(self.run.id)
        self.run.listeners.insert(0, self._record.add)
        self._engine = engine
        self._options = options
        self._report = report

    async def go(self) -> RecallResult:
        """A failure once the run has begun is in the result."""
        engine, run, options = self._engine, self.run, self._options
        async with engine.runs.owned(run, KIND, options.question[:200], engine.model.used):
            work = answer_from_journal(
                engine, run, engine.model, options.question, options.language, self._report
            )
            try:
                await run.emit(Answered(answer=await run.unless_stopped(work)))
                await run.set_status("done")
            except DeepthinkError as error:
                await run.set_status("stopped" if isinstance(error, Stopped) else "failed", error)
            await run.settle()
        return RecallResult.of(self._record, run.usage)


async def ask_journal(
    engine: Deepthink, question: str, *, report: Report = unreported, **options: object
) -> RecallResult:
    return await Asking(engine, AskOptions.checked(question=question, **options), report=report).go()
