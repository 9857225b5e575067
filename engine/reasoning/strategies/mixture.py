"""Several models answer, and a judge merges what they say."""

from dataclasses import replace
from typing import Any

from deepthink.engine.errors import ModelError, ReplyError
from deepthink.engine.models.model import Model
from deepthink.engine.reasoning.bounds import Bounds
from deepthink.engine.reasoning.comparing import are_same
from deepthink.engine.reasoning.deep.plan import Plan
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.several import together
from deepthink.engine.reasoning.thinking import Candidate, Thinking

_SAMPLES_OF_ONE = 3
_TEMPERATURE = 0.7


def plan(options: ReasoningOptions, *, is_small: bool) -> Plan:
    bounds, named = Bounds(options, is_small), len(set(options.models))
    # Where the models are not named, those of the roles may be as many as three.
    most = named if named > 1 else max(options.samples or 0, _SAMPLES_OF_ONE)
    return bounds.drafts(most) + bounds.drafts(drafts=most, role="judge")


async def solve(thinking: Thinking) -> Candidate:
    models = _models(thinking)
    if len(models) == 1:
        await thinking.run.notice("Only one model is set, so the mixture is of its own samples.")
        models *= thinking.options.samples or _SAMPLES_OF_ONE
    results = await together(_ask(thinking, models, index) for index in range(len(models)))
    drafts = [each for each in results if isinstance(each, Candidate)]
    if not drafts:
        raise next(each for each in results if not isinstance(each, Candidate))
    merged = await thinking.conclude(
        "mixture/judge", "Judge", "merge", role="judge", drafts=[d.text for d in drafts]
    )
    agreeing = sum([await are_same(thinking, draft.value, merged.value) for draft in drafts])
    if agreeing > max(1, len(models) / 2):
        return replace(merged, checked="agreed", how=f"{agreeing} of {len(models)} drafts gave this answer.")
    return merged


def _models(thinking: Thinking) -> list[Model]:
    engine = thinking.engine
    roles = [thinking.model, engine.model_for("checker"), engine.model_for("judge")]
    return list(
        {
            model.label: model for model in [*map(engine.model_named, thinking.options.models)] or roles
        }.values()
    )


async def _ask(thinking: Thinking, models: list[Model], index: int) -> Candidate | ModelError | ReplyError:
    model, seed = models[index], (thinking.options.seed or 0) + index
    manner: dict[str, Any] = {"temperature": _TEMPERATURE, "seed": seed} if model in models[:index] else {}
    try:
        return thinking.offer(
            await thinking.draft(f"mixture/model{index + 1}", model.label, model=model, **manner)
        )
    except (ModelError, ReplyError) as error:
        await thinking.run.notice(f"{model.label} gave no answer. {error}")
        return error
