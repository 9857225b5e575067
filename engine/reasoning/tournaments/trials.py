"""Running a candidate's tests in the sandbox."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Any, Self

from pydantic import BaseModel

from deepthink import resources
from deepthink.engine.errors import SandboxError
from deepthink.engine.progress import Report, unreported
from deepthink.engine.reasoning.deep.options import TournamentOptions
from deepthink.engine.reasoning.thinking import Thinking
from deepthink.engine.reasoning.tournaments.suite import Case, cases_of, code_in, examples_in
from deepthink.engine.runs.run import Replay
from deepthink.engine.sandbox.sandbox import CodeResult, Sandbox
from deepthink.engine.text import counted

_FAILURES_TOLD = 3


class Trial(BaseModel):
    passed: int
    total: int
    failures: list[str] = []

    @property
    def is_clean(self) -> bool:
        return self.passed == self.total

    def __str__(self) -> str:
        told = (f"- {failure}" for failure in self.failures[:_FAILURES_TOLD])
        return "\n".join([f"It passed {self.passed} of {counted(self.total, 'test')}.", *told])


@dataclass(frozen=True)
class Tests:
    """`given` is the task's own code, which runs before a candidate's. The user wrote some if `own`."""

    cases: Sequence[Case]
    given: Sequence[str]
    own: bool = False

    @classmethod
    async def of(cls, thinking: Thinking, options: TournamentOptions) -> Self | None:
        """None where there is nothing to test with."""
        given, own = code_in(thinking.question), cases_of(options.tests)
        if own and not isinstance(thinking.run, Replay):
            # One that cannot start must end the run before any candidate is paid for.
            await thinking.engine.sandbox.prepare("python", thinking.report)
        examples = cls(examples_in(thinking.question) if options.examples else [], given)

        async def tell_apart() -> bool:
            """Examples that hold without any answer show what is, and not what is wanted."""
            try:
                return not (
                    await examples.run(thinking.engine.sandbox, None, report=thinking.report)
                ).is_clean
            except SandboxError as error:
                await thinking.run.notice(f"The task's examples are not run. {error}")
                return False

        are_usable = await thinking.run.step("examples", None, tell_apart, bool) if examples.cases else False
        if are_usable:
            return cls([*examples.cases, *own], given, bool(own))
        return cls(own, given, own=True) if own else None

    async def run(
        self, sandbox: Sandbox, text: str | None, answer: Any = None, *, report: Report = unreported
    ) -> Trial:
        """Tests see the names that the text's code defines, the text as `reply`, and its `answer`.

        With no text, the task's own code is tested.
        """
        harness = await asyncio.to_thread(resources.text, "sandbox/trial.py")
        names = {"reply": text, "answer": (text or "").strip() if answer is None else answer}
        blocks = None if text is None else code_in(text)
        arguments = json.dumps([self.given, blocks, names, [astuple(case)[:2] for case in self.cases]])
        return self._read(await sandbox.run(f"{harness}\ntrial(*json.loads({arguments!a}))", report=report))

    def _read(self, result: CodeResult) -> Trial:
        said: dict[int | str, str | None] = {}
        for line in result.output.splitlines():
            with suppress(ValueError, TypeError):
                said.update([json.loads(line)])
        unfinished = f"did not finish. {result.error or ''}".strip()
        outcomes = [(case, said.get(number, unfinished)) for number, case in enumerate(self.cases)]
        failures = [f"{case.title} {failure}" for case, failure in outcomes if failure]
        if failures and said.get("loaded"):
            failures.insert(0, f"Its code failed with {said['loaded']}")
        scored = [failure for case, failure in outcomes if case.counts]
        if not any(scored):
            scored += [failure for case, failure in outcomes if failure and case.is_own]
        return Trial(passed=scored.count(None), total=len(scored), failures=failures if any(scored) else [])
