"""How the next action is chosen: by the model among a few that code ranks, or by the model alone."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import takewhile
from operator import or_
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model, model_validator

from deepthink.agent.browsing.explore.expedition import Expedition
from deepthink.agent.browsing.explore.leads import Lead, section_of
from deepthink.agent.browsing.explore.temper import steps_without_a_find
from deepthink.browser.outcome import PageError
from deepthink.engine.evidence.words import terms
from deepthink.engine.registry import Call, Registry
from deepthink.engine.web.folders import site_name

_NOTES_A_PAGE = 3
# Noting may not crowd out reading: at most this many discoveries for each page read.
_NOTES_PER_PAGE_READ = 1.5
_ENOUGH = 5
_CHOOSINESS = 0.85
_CONSIDERED = 200
_MOST_OPTIONS = 3
# The model chooses only among options that code finds nearly as good as its best.
_NEAR = 0.04
_NEW_GROUND = 0.12
_WEB_SEARCH = 0.34
_SITE_SEARCH = 0.27
_LOST_AFTER = 5
_SHOWN_FINDINGS = 5
_SHOWN_LEADS = 8
_SHOWN_STEPS = 6


@dataclass(frozen=True)
class Option:
    call: Call
    label: str
    promise: float


class Guided:
    """Code ranks complete actions, and the model picks among the best."""

    def __init__(self, expedition: Expedition) -> None:
        self._on = expedition

    async def choose(self, nudge: str | None) -> Call | None:
        """None when there is nowhere left to go."""
        on = self._on
        if self._should_note():
            return Call("note", {"passage": 1})
        options = sorted(await self._options(nudged=bool(nudge)), key=lambda option: -option.promise)
        if not options:
            return Call("note", {"passage": 1}) if on.page and on.page.findings else None
        near = [option for option in options[:_MOST_OPTIONS] if option.promise > options[0].promise - _NEAR]
        on.doing("Choosing where to go")
        return near[await on.thoughts.pick(on.path, on.query.text, [option.label for option in near])].call

    def _should_note(self) -> bool:
        page, record = self._on.page, self._on.record
        if page is None or not page.findings or page.noted >= _NOTES_A_PAGE:
            return False
        if page.noted and len(record.discoveries) + 1 > _NOTES_PER_PAGE_READ * len(record.pages):
            return False
        return page.findings[0].worth >= self._bar()

    def _bar(self) -> float:
        """Once it has a few finds on this interest, it only notes what comes near the best of them."""
        record = self._on.record
        recent = takewhile(lambda focus: focus.interest == self._on.query.text, reversed(record.focuses))
        since = min((focus.after_step for focus in recent), default=0)
        worths = sorted((each.relevance for each in record.discoveries if each.step > since), reverse=True)
        return _CHOOSINESS * worths[2] if len(worths) >= _ENOUGH else 0.0

    async def _options(self, *, nudged: bool) -> list[Option]:
        on, here = self._on, self._on.browser.current.url
        ranked = on.leads.ranked()

        def bonus(lead: Lead) -> float:
            """New ground is another host; within one site, another of its sections is the next best."""
            if not nudged or lead.section == section_of(here):
                return 0
            return _NEW_GROUND / (4 if site_name(lead.best.url) == site_name(here) else 1)

        ranked = [lead for lead in ranked[:_CONSIDERED] if on.territory.admits(lead.best.url)]
        best = sorted(ranked, key=lambda lead: -lead.promise - bonus(lead))[:_MOST_OPTIONS]
        options = [
            Option(self._opening(lead, ranked), lead.best.wording, lead.promise + bonus(lead))
            for lead in best
        ]
        if not on.territory.policy.confined and (words := self._unsearched("")):
            promise = _WEB_SEARCH + nudged * 2 * _NEW_GROUND
            options.append(
                Option(Call("search_web", {"text": words}), f"Search the web for {words}", promise)
            )
        promise = _SITE_SEARCH + _NEW_GROUND * 2 * (steps_without_a_find(on.record) >= _LOST_AFTER)
        is_best = not options or options[0].promise < promise
        if is_best and (words := self._unsearched(site_name(here))) and await self._sees_a_search_box():
            options.append(Option(Call("search_site", {"text": words}), f"Search for {words}", promise))
        return options

    def _opening(self, lead: Lead, ranked: list[Lead]) -> Call:
        """In a new tab if the page that would be replaced has other links among the most promising."""
        _, page = self._on.holder_of(lead.key) or (None, self._on.page)
        worth_keeping = any(page and other.key in page.links and other is not lead for other in ranked[:6])
        # A page's links may differ in scheme or "www", and not all of those need be admitted.
        admitted = (each for each in lead.mentions if self._on.territory.admits(each.url))
        held = next((each for each in admitted if page and each.source == page.url), lead.best)
        return Call("open", {"url": held.url, "new_tab": worth_keeping})

    def _unsearched(self, site: str) -> str | None:
        query = self._on.query
        # A site's own search often needs every word to match, so it gets few.
        language = self._on.record.language
        plain = " ".join(word for word in query.text.split() if terms(word, language))
        narrower = query.keywords[:2] if site else [f"{query.text} {word}" for word in query.keywords]
        wordings = [plain if site else query.text, *narrower]
        return next((words for words in wordings if words and (site, words) not in self._on.searched), None)

    async def _sees_a_search_box(self) -> bool:
        with suppress(PageError):
            view = await self._on.browser.current.look()
            return any(element.role == "searchbox" for element in view.elements)
        return False


class _Turn(BaseModel):
    reason: str = ""

    @model_validator(mode="before")
    @classmethod
    def _nested(cls, value: Any) -> Any:
        """Models that cannot be held to a schema often give the action by itself."""
        return {"next": value} if isinstance(value, dict) and "action" in value else value


class Open:
    """The model sees the page and picks any action."""

    def __init__(self, expedition: Expedition, registry: Registry) -> None:
        self._on = expedition
        self._tools = list(registry.tools.values())
        actions: Any = reduce(or_, (tool.schema for tool in self._tools))
        self._turn = create_model(
            "Turn", __base__=_Turn, next=Annotated[actions, Field(discriminator="action")]
        )

    async def choose(self, nudge: str | None) -> Call | None:
        """None when the model's reply cannot be used."""
        on, current = self._on, self._on.browser.current
        on.doing("Choosing what to do")
        try:
            view = (await current.look()).text
        except PageError as error:
            view = str(error)
        turn: Any = await on.thoughts.ask(
            on.path,
            "act",
            self._turn,
            300,
            tools=self._tools,
            focus=on.record.focuses[-1].text if on.record.focuses else "",
            mood=on.record.mood,
            number=len(on.record.steps) + 1,
            nudge=nudge,
            steps=on.record.steps[-_SHOWN_STEPS:],
            tabs=[f"{tab.title[:80]}{' (current)' * (tab is current)}" for tab in on.browser.tabs],
            view=view,
            findings=on.page.findings[:_SHOWN_FINDINGS] if on.page else [],
            leads=[(lead.best, on.past.has_read(lead.key)) for lead in on.leads.ranked()[:_SHOWN_LEADS]],
        )
        return Call(turn.next.action, turn.next.model_dump(exclude={"action"})) if turn else None
