"""The prompts of one evolution: scoring a generation, selecting from it, and breeding the next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from deepthink.engine.progress import Progress
from deepthink.engine.reasoning.deep.crew import Crew
from deepthink.engine.reasoning.deep.events import Decided, Entered, Scored
from deepthink.engine.reasoning.deep.refusals import Refusals
from deepthink.engine.reasoning.evolving.items import Item
from deepthink.engine.reasoning.evolving.operators import AT_RANDOM, WITH_A_MATE, mutated, untried
from deepthink.engine.reasoning.evolving.recipes import MOST_LESSONS, SEED, Recipe
from deepthink.engine.reasoning.evolving.scoring import Trial, lesson_from, scoring, tried
from deepthink.engine.reasoning.several import together

_CONTESTANTS = 3


@dataclass(frozen=True)
class Member:
    id: str
    recipe: Recipe
    text: str


def kept_of(size: int) -> int:
    """The best, who go on unchanged and are not scored again."""
    return max(1, size // 5)


def reflections_of(size: int) -> int:
    """The children that come of reflecting on a parent's failures."""
    return (size - kept_of(size) + 2) // 4


class Population:
    """`members` are the present generation, best first once it is scored."""

    def __init__(self, crew: Crew, items: Sequence[Item], size: int, seed: int) -> None:
        self.members: list[Member] = []
        self.trials: dict[str, Trial] = {}
        self.generation = 0
        self._crew = crew
        self._items = items
        self._size = size
        self._seed = seed
        self._tried: set[str] = set()

    async def found(self) -> None:
        random = self._random("found")
        await self._enter(SEED, "the seed")
        while len(self.members) < self._size:
            await self._enter(untried(random, self._tried), AT_RANDOM)
        await self._score()

    async def breed(self) -> None:
        ranked, kept = self.members, kept_of(self._size)
        for place, member in enumerate(ranked):
            fate = Decided(
                id=member.id, generation=self.generation, fate="kept" if place < kept else "dropped"
            )
            await self._crew.tell(fate)
        self.generation += 1
        self.members, random = ranked[:kept], self._random("breed")
        parents = [_selected(ranked, random) for _ in range(self._size - kept)]
        reflecting = parents[: reflections_of(self._size)]
        async with Refusals(self._crew, "gives no lesson") as refusals:
            drawn = await together(self._reflect(refusals, *each) for each in enumerate(reflecting))
        lessons = dict(enumerate(drawn))
        for place, parent in enumerate(parents):
            await self._enter_child(parent, _selected(ranked, random), lessons.get(place), random)
        await self._score()

    async def _reflect(self, refusals: Refusals, place: int, parent: Member) -> str | None:
        path, trial = f"evolve/gen{self.generation}/reflect{place + 1}", self.trials[parent.id]
        return await lesson_from(self._crew, refusals, path, parent.text, trial, self._random(path))

    async def _enter_child(self, parent: Member, mate: Member, lesson: str | None, random: Random) -> None:
        if lesson:
            taught = replace(parent.recipe, lessons=(*parent.recipe.lessons, lesson)[-MOST_LESSONS:])
            if taught.text not in self._tried:
                return await self._enter(taught, "a lesson from its failures", parent.id)
        recipe, origin = mutated(parent.recipe, mate.recipe, random, self._tried)
        parents = dict.fromkeys([parent.id] * (origin != AT_RANDOM) + [mate.id] * (origin in WITH_A_MATE))
        return await self._enter(recipe, origin, *parents)

    async def _enter(self, recipe: Recipe, origin: str, *parents: str) -> None:
        member = Member(f"p{len(self._tried) + 1}", recipe, recipe.text)
        self._tried.add(member.text)
        self.members.append(member)
        await self._crew.tell(
            Entered(
                id=member.id,
                kind="prompt",
                generation=self.generation,
                text=member.text,
                origin=origin,
                parents=parents,
            )
        )

    async def _score(self) -> None:
        self._crew.thinking.report(Progress(f"Scoring generation {self.generation + 1}"))
        new = [member for member in self.members if member.id not in self.trials]
        async with scoring(self._crew) as refusals:
            trials = await together(
                tried(
                    self._crew, refusals, f"evolve/{each.id}", each.id, each.text, self._items, on="training"
                )
                for each in new
            )
        self.trials |= {member.id: trial for member, trial in zip(new, trials, strict=True)}
        # Of two that do equally well, the shorter costs less and has had less room to fit the items.
        self.members.sort(key=lambda member: (-self.trials[member.id].accuracy, len(member.text)))
        scores = {member.id: float(self.trials[member.id].accuracy) for member in self.members}
        await self._crew.tell(Scored(generation=self.generation, measure="training accuracy", scores=scores))

    def _random(self, purpose: str) -> Random:
        return Random(f"{self._seed}/{self.generation}/{purpose}")


def _selected(ranked: Sequence[Member], random: Random) -> Member:
    """The best of a few, drawn at random."""
    return ranked[min(random.choices(range(len(ranked)), k=_CONTESTANTS))]
