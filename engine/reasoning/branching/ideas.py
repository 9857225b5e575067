"""Strategies and hypotheses: sets that are revised until they differ, and the tests of hypotheses."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from deepthink.engine.prompts import prompt
from deepthink.engine.reasoning.branching.artifacts import Closeness, Hypotheses, Strategies, Trial, exactly
from deepthink.engine.reasoning.branching.branch import Branch, Finding
from deepthink.engine.reasoning.branching.staff import Job
from deepthink.engine.reasoning.branching.tree import Tree
from deepthink.engine.reasoning.deep.events import Critiqued, Entered
from deepthink.engine.reasoning.several import together
from deepthink.engine.text import one_line

# Of earlier strategies or hypotheses, prompts show only so many. Code refuses a repeat of any.
SHOWN_EARLIER = 12

# Prompts number these anew, and the model's own numbers would make a repeat look different.
_LABEL = re.compile(r"^(?:method|strategy|approach|hypothesis|alternative) \d+ ?[:.)] (?=\S)", re.IGNORECASE)
_HOLDS = {"true": True, "false": False}


@dataclass(frozen=True)
class Idea:
    text: str
    concerns: tuple[Branch, ...] = ()


# From a path, and what the prompt says of the set that it revises.
Propose = Callable[[str, dict[str, Any]], Awaitable[list[Idea]]]


def novel(texts: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Without blanks and repeats."""
    seen, kept = {"", *map(_essence, known)}, []
    for text in texts:
        if _essence(text) not in seen:
            seen.add(_essence(text))
            kept.append(_bare(text))
    return kept


async def add_strategies(tree: Tree, path: str, count: int, guidance: str = "") -> None:
    """Each begins a branch. Usual approaches make up for those that the model fails to give."""
    known = tree.strategies

    def usable(made: Strategies | None) -> list[str]:
        return novel(made.strategies if made else [], known)[:count]

    async def propose(path: str, revising: dict[str, Any]) -> list[Idea]:
        values = {"count": count, "known": known[-SHOWN_EARLIER:], "guidance": guidance, **revising}
        made = await tree.staff.decide(
            Job("strategist", path, "Strategies", values),
            Strategies,
            counts={"strategies": exactly(count)},
            fault=lambda made: _shortfall(len(usable(made)), count, "different, new strategies"),
        )
        return [Idea(text) for text in usable(made)]

    proposed = await _varied(tree, path, "strategies", known, propose)
    for idea in proposed:
        await tree.plant(idea.text, "proposed")
    usual = prompt("branching/usual")[0]["content"].splitlines()
    for text in novel(usual, tree.strategies)[: count - len(proposed)]:
        await tree.plant(text, "a usual approach")


async def add_hypotheses(tree: Tree, path: str, count: int, guidance: str = "") -> None:
    """Each is tested once, and only the open branches that it concerns hear the result."""
    branches, known = tree.open, [each.claim for each in tree.findings]
    if not (count and branches):
        return
    numbers = range(1, len(branches) + 1)
    given = {"count": count, "branches": [each.digest for each in branches], "guidance": guidance}
    given |= {
        "findings": tree.findings[-SHOWN_EARLIER:],
        "has_begun": any(each.versions for each in branches),
    }

    def usable(made: Hypotheses | None) -> list[Idea]:
        ideas: list[Idea] = []
        for each in made.hypotheses if made else []:
            concerns = tuple(branches[number - 1] for number in numbers if number in each.concerns)
            if concerns and novel([each.claim], [*known, *(idea.text for idea in ideas)]):
                ideas.append(Idea(_bare(each.claim), concerns))
        return ideas[:count]

    async def propose(path: str, revising: dict[str, Any]) -> list[Idea]:
        wanted = f"different, new hypotheses that each concern a strategy from 1 to {len(branches)}"
        made = await tree.staff.decide(
            Job("theorist", path, "Hypotheses", given | revising),
            Hypotheses,
            counts={"hypotheses": exactly(count), "concerns": numbers},
            numbers={"concerns": numbers},
            fault=lambda made: _shortfall(len(usable(made)), count, wanted),
        )
        return usable(made)

    ideas = await _varied(tree, path, "hypotheses", known, propose)
    ids = [f"h{len(known) + number}" for number in range(1, len(ideas) + 1)]
    findings = await together(_test(tree, id, idea) for id, idea in zip(ids, ideas, strict=True))
    tree.findings += findings
    for idea, finding in zip(ideas, findings, strict=True):
        for branch in idea.concerns:
            branch.findings.append(finding)


async def _varied(tree: Tree, path: str, kind: str, known: Sequence[str], propose: Propose) -> list[Idea]:
    ideas = await propose(f"{path}/draft", {"earlier": [], "objection": ""})
    for number in range(1, tree.revisions + 1):
        texts = [each.text for each in ideas]
        if not texts or len(texts) + len(known) < 2:
            break
        values = {"kind": kind, "texts": texts, "known": known[-SHOWN_EARLIER:]}
        job = Job("reviewer", f"{path}/review{number}", f"Closeness of the {kind}", values)
        if (review := await tree.staff.decide(job, Closeness)) is None:
            break
        said = "\n".join([*(f"- {text}" for text in texts), "", review.overlap])
        await tree.thinking.stage(
            job.path, "verdict", job.title, said, ok=not review.too_close, output=review.overlap
        )
        if not review.too_close:
            break
        revised = await propose(f"{path}/revision{number}", {"earlier": texts, "objection": review.overlap})
        if len(revised) < len(ideas) or revised == ideas:
            break
        ideas = revised
    return ideas


async def _test(tree: Tree, id: str, idea: Idea) -> Finding:
    def fault(trial: Trial) -> str | None:
        return None if novel([trial.finding], [idea.text]) else "Its `finding` must show your own steps."

    crew, path = tree.staff.crew, f"branches/{id}/test"
    await crew.tell(
        Entered(
            id=id,
            kind="hypothesis",
            generation=tree.generation,
            text=idea.text,
            origin="refreshed" if tree.findings else "proposed",
            parents=tuple(each.id for each in idea.concerns),
        )
    )
    job = Job("tester", path, f"Test of {id}", {"claim": idea.text})
    trial = await tree.staff.decide(job, Trial, fault=fault)
    if trial is None or fault(trial):
        trial = Trial(finding="The test gave no evidence.", verdict="unclear")
    await crew.tell(
        Critiqued(path=path, id=id, by="tester", text=trial.finding, ok=_HOLDS.get(trial.verdict))
    )
    return Finding(idea.text, trial.verdict, trial.finding)


def _shortfall(given: int, count: int, what: str) -> str | None:
    return f"That reply has {given} {what}, and must have {count}." if given < count else None


def _bare(text: str) -> str:
    return _LABEL.sub("", one_line(text))


def _essence(text: str) -> str:
    return _bare(text).casefold().strip(" .")
