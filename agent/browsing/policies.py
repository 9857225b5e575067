"""How the next action is chosen: by the model among a few that code ranks, or by the model alone."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model, model_validator

from deepthink.agent.browsing.expedition import Expedition
from deepthink.agent.browsing.leads import Lead, section_of
from deepthink.browser.outcome import PageError
from deepthink.engine.registry import Call, Registry
from deepthink.engine.web.folders import site_name

_NOTES_A_PAGE = 3
# Noting may not crowd out reading: at most this many discoveries for each page read.
_NOTES_PER_PAGE_READ = 1.5
_MOST_OPTIONS = 3
# The model chooses only among options that code finds nearly as good as its best.
_NEAR = 0.04
_NEW_GROUND = 0.12
_WEB_SEARCH = 0.34
_SITE_SEARCH = 0.27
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

    def __init__(self, expedition: Expedition, registry: Registry) -> None:
        self._on = expedition
        self._can_search_the_web = "search_web" in registry.tools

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
        return not page.noted or len(record.discoveries) + 1 <= _NOTES_PER_PAGE_READ * len(record.pages)

    async def _options(self, *, nudged: bool) -> list[Option]:
        on, here = self._on, self._on.browser.current.url
        ranked = on.leads.ranked()

        def bonus(lead: Lead) -> float:
            """New ground is another host; within one site, another of its sections is the next best."""
            if not nudged or lead.section == section_of(here):
                return 0
            return _NEW_GROUND / (4 if site_name(lead.best.url) == site_name(here) else 1)

        best = sorted(ranked, key=lambda lead: -lead.promise - bonus(lead))[:_MOST_OPTIONS]
        options = [
            Option(self._opening(lead, ranked), lead.best.wording, lead.promise + bonus(lead))
            for lead in best
        ]
        if self._can_search_the_web and (words := self._unsearched("")):
            promise = _WEB_SEARCH + nudged * 2 * _NEW_GROUND
            options.append(
                Option(Call("search_web", {"text": words}), f"Search the web for {words}", promise)
            )
        is_lost = not options or options[0].promise < _SITE_SEARCH
        if is_lost and (words := self._unsearched(site_name(here))) and await self._sees_a_search_box():
            options.append(Option(Call("search_site", {"text": words}), f"Search for {words}", _SITE_SEARCH))
        return options

    def _opening(self, lead: Lead, ranked: list[Lead]) -> Call:
        """In a new tab if this page has other links that are among the most promising."""
        page = self._on.page
        worth_keeping = any(page and other.key in page.links and other is not lead for other in ranked[:6])
        here = next((m for m in lead.mentions if page and m.source == page.url), lead.best)
        return Call("open", {"url": here.url, "new_tab": worth_keeping})

    def _unsearched(self, site: str) -> str | None:
        query = self._on.query
        wordings = [*query.keywords, query.text] if site else [query.text]
        if not site:
            wordings += [f"{query.text} {keyword}" for keyword in query.keywords]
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
            leads=on.leads.ranked()[:_SHOWN_LEADS],
        )
        return Call(turn.next.action, turn.next.model_dump(exclude={"action"})) if turn else None
