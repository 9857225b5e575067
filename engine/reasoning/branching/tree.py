"""The branches of one search, which of their answers leads, and how all that is told.

Branches work in parallel but in step. What one may know of another is read only between those waves, and
ids are given out there too, so nothing depends on which call came back first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from deepthink.engine.reasoning.branching.branch import Branch, Digest, Finding, Version
from deepthink.engine.reasoning.branching.staff import Staff
from deepthink.engine.reasoning.deep.events import Decided, Entered, Fate
from deepthink.engine.reasoning.likeness import are_alike
from deepthink.engine.reasoning.several import no_answer
from deepthink.engine.reasoning.thinking import Candidate, Thinking

_STANDING = {"sound": 2, "unclear": 1, "flawed": 0}


@dataclass
class Tree:
    """`generation` is the iteration or pass. `spare` is an answer that was made outside any branch."""

    staff: Staff
    revisions: int
    generation: int = 0
    branches: list[Branch] = field(default_factory=list)
    archive: list[Branch] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    spare: Version | None = None

    @property
    def thinking(self) -> Thinking:
        return self.staff.thinking

    @property
    def open(self) -> list[Branch]:
        return [each for each in self.branches if not each.is_frozen]

    @property
    def finalists(self) -> list[Branch]:
        """The last to be archived counts only if no other has an answer."""
        live = [each for each in self.branches if each.versions]
        return live or [each for each in self.archive if each.versions][-1:]

    @property
    def strategies(self) -> list[str]:
        """All that have been tried."""
        return [text for each in (*self.archive, *self.branches) for text in each.strategies]

    def digests(self) -> dict[str, list[Digest]]:
        """For each branch, those of the others as they are now."""
        return {
            branch.id: [each.digest for each in self.branches if each is not branch and each.versions]
            for branch in self.branches
        }

    async def plant(self, strategy: str, origin: str, parents: Sequence[str] = ()) -> None:
        branch = Branch(f"s{len(self.branches) + len(self.archive) + 1}", [strategy])
        self.branches.append(branch)
        await self._tell_strategy(branch, origin, parents)

    async def refine(self, branch: Branch, strategy: str, reason: str) -> None:
        await self._tell_whole(branch)
        await self.decide(branch.id, "refined", reason)
        earlier = branch.strategy_id
        branch.strategies.append(strategy)
        await self._tell_strategy(branch, "refined", [earlier])

    async def shelve(self, branch: Branch, fate: Fate, reason: str) -> None:
        self.branches.remove(branch)
        self.archive.append(branch)
        self.offer()
        await self._tell_whole(branch)
        await self.decide(branch.id, fate, reason)

    async def grow(self, branch: Branch, candidate: Candidate, origin: str) -> None:
        parent = branch.latest.id if branch.versions else branch.strategy_id
        branch.versions.append(Version(f"{branch.id}-v{len(branch.versions) + 1}", candidate))
        self.offer()
        await self.tell_answer(branch.latest, origin, [parent], branch.id)

    async def tell_answer(
        self, version: Version, origin: str, parents: Sequence[str] = (), branch: str | None = None
    ) -> None:
        await self.staff.crew.tell(
            Entered(
                id=version.id,
                kind="answer",
                generation=self.generation,
                text=version.candidate.text,
                origin=origin,
                parents=tuple(parents),
                branch=branch,
            )
        )

    async def decide(self, id: str, fate: Fate, reason: str) -> None:
        await self.staff.crew.tell(Decided(id=id, generation=self.generation, fate=fate, reason=reason))

    def offer(self) -> None:
        """Keep what stands, should the run end now, up to date."""
        if leader := self._leader():
            self.thinking.offer(replace(leader.candidate, how="The search ended before it chose an answer."))

    async def choose(self, version: Version, how: str, reason: str = "") -> Candidate:
        """Branches hear of each other, so their agreement is no check, and the answer stays unchecked."""
        await self.decide(version.id, "chosen", reason or how)
        return self.thinking.offer(replace(version.candidate, how=how))

    async def choose_leader(self, why: str) -> Candidate:
        if (leader := self._leader()) is None:
            raise no_answer()
        if len(self.finalists) < 2:
            return await self.choose(leader, "This is the only answer that the search ended with.")
        return await self.choose(
            leader, f"{why}, so this is the answer with most support among the branches."
        )

    def _leader(self) -> Version | None:
        finalists = self.finalists

        def support(branch: Branch) -> tuple[bool, int, int]:
            gist = branch.latest.candidate.gist
            votes = sum(are_alike(gist, each.latest.candidate.gist) for each in finalists)
            return branch.is_frozen, votes, _STANDING[branch.latest.verdict]

        return max(finalists, key=support).latest if finalists else self.spare

    async def _tell_strategy(self, branch: Branch, origin: str, parents: Sequence[str]) -> None:
        await self.staff.crew.tell(
            Entered(
                id=branch.strategy_id,
                kind="strategy",
                generation=self.generation,
                text=branch.strategy,
                origin=origin,
                parents=tuple(parents),
                branch=branch.id,
            )
        )

    async def _tell_whole(self, branch: Branch) -> None:
        id = branch.strategy_id
        await self.thinking.stage(f"branches/archive/{id}", "note", f"Archive of {id}", branch.whole)
