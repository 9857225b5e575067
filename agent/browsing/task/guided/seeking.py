"""Where to look for what is not on screen."""

from contextlib import suppress
from dataclasses import replace

from deepthink.agent.browsing.task.errand import Errand
from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen, share
from deepthink.browser.outcome import PageError
from deepthink.engine.evidence.ranking import Query

Names = list[frozenset[str]]

_MOST_LOOKS = 16
_MOST_LINES = 400
_LONGEST_LABEL = 100
_ALIKE = 0.25


async def ways_on(errand: Errand, attempt: Attempt, screen: Screen, *, may_leave: bool) -> list[Option]:
    """Best first. With a form half filled in, it may not leave the page."""
    if sum(not each.option.finishes and not each.option.uses for each in attempt.done) >= _MOST_LOOKS:
        return []
    if not screen.place.startswith("http"):
        return attempt.untried(_on_the_web(errand, attempt, screen))
    clause, wanted = attempt.clause, attempt.wanted
    named = [clause.keys(run) for run in attempt.sought_names]
    options = [*_unfolding(screen, wanted, named), *scrolling(attempt, screen, urgently=not may_leave)]
    options += await _further_down(
        errand, attempt, screen, frozenset().union(*named) or wanted - screen.keys or wanted
    )
    if may_leave:
        options += [
            *_paging(screen, named),
            *_site_search(attempt, screen),
            *_retreat(errand, attempt, screen),
        ]
        options += [*_by_words(screen, wanted, named), *_on_the_web(errand, attempt, screen)]
        if max((each.score for each in attempt.untried(options)), default=0) < 0.6:
            options += await _by_meaning(errand, attempt, screen)
    return list({each.key: each for each in reversed(attempt.untried(options))}.values())[::-1]


def way_past(screen: Screen) -> list[Option]:
    """How to be rid of what covers the page: refusing before closing, and closing before agreeing."""
    worth = {"decline": 1.0, "close": 0.8, "confirm": 0.5}
    options = [
        screen.option("click", item, score)
        for item in screen.pressable
        for key, score in worth.items()
        if key in item.meaning
        and not (item.element.covered or item.is_grave or (item.element.submits and key == "confirm"))
    ]
    return [*options, screen.general("press", "Escape", 0.3, key="Escape")]


def _is_harmless(item: Item) -> bool:
    """Looking around never presses what might send or change something."""
    if not item.is_pressed or item.is_grave or item.element.submits:
        return False
    if item.role == "button" and item.element.expanded is None:
        return bool(item.meaning & {"more", "next"})
    return bool(item.element.url) or not item.acts


def _unfolding(screen: Screen, wanted: frozenset[str], named: Names) -> list[Option]:
    options = []
    for index, item in enumerate(filter(_is_harmless, screen.items)):
        element = item.element
        is_folded = element.expanded is False or (item.role == "tab" and not element.selected)
        is_folded |= element.expanded is None and any(
            key.startswith(("expand", "collaps")) for key in item.hints
        )
        if ("more" in item.meaning or is_folded) and any(name <= item.around for name in named):
            options.append(screen.option("click", item, 0.95))
        elif is_folded:
            options.append(screen.option("click", item, 0.42 + 0.5 * share(item.keys, wanted) - index / 1000))
    return options


def scrolling(attempt: Attempt, screen: Screen, *, urgently: bool) -> list[Option]:
    if attempt.has_scrolled_enough:
        return []
    is_counting = bool(attempt.counted) or urgently or attempt.clause.ordinal < 0
    score = 0.9 if is_counting else 0.41
    if screen.view.below:
        return [screen.general("scroll", "Scroll down", score, direction="down")]
    panels = [item for item in screen.items if item.role == "panel"]
    return [
        screen.general("scroll", "Scroll down", score, direction="down", ref=item.ref) for item in panels[:1]
    ]


async def _further_down(
    errand: Errand, attempt: Attempt, screen: Screen, wanted: frozenset[str]
) -> list[Option]:
    """The line off screen that has most of the words."""
    clause = attempt.clause
    if not screen.has_more:
        return []
    with suppress(PageError):
        page = await errand.sight.read()
        stems = [token.text.casefold()[:4] for token in [*attempt.left, *filter(None, [clause.head])]]
        lines = [line for line in page.text.split("\n") if any(map(line.casefold().__contains__, stems))]
        lines = [
            line for line in lines[:_MOST_LINES] if len(line) <= _LONGEST_LABEL and not screen.shows(line)
        ]
        scored = [(share(wanted, screen.words.keys(line)), -len(line), line) for line in lines]
        held, _, line = max(scored, default=(0, 0, ""))
        for name in [*map(clause.written, attempt.sought_names), clause.subject(attempt.sought)]:
            if held < 1 and name in page.text and not screen.shows(name):
                held, line = 1, name
        if held >= 0.5:
            option = screen.general("find", f"Scroll to “{line[:60]}”", 0.3 + 0.6 * held, text=line)
            return [replace(option, key=f"find {screen.place} {line}")]
    return []


def _paging(screen: Screen, named: Names) -> list[Option]:
    options = []
    for item in screen.pressable:
        if "next" in item.meaning and len(item.keys) <= 2 and not (item.element.submits or item.is_grave):
            option = screen.option("click", item, 0.47 if named else 0.4)
            options.append(replace(option, key=f"{option.key} {hash(screen.text)}"))
    return options


def _site_search(attempt: Attempt, screen: Screen) -> list[Option]:
    subject = attempt.clause.subject(attempt.sought)
    boxes = [item for item in screen.fields if item.role == "searchbox"]
    if not (subject and boxes) or attempt.clause.ordinal:
        return []
    option = screen.option("type", boxes[0], 0.55 if attempt.names_left else 0.44, text=subject, enter=True)
    return [replace(option, label=f"Search for {subject}", key=f"search {subject}")]


def _retreat(errand: Errand, attempt: Attempt, screen: Screen) -> list[Option]:
    """Never to a page that answered a form, which would be sent again."""
    moves = [each for each in attempt.done if each.saw("opened") and each.step.action != "open"]
    depth = sum(-1 if each.step.action == "back" else 1 for each in moves)
    answers = {each.subject for each in errand.record.observed if each.kind == "sent"}
    if depth <= 0 or any(each.saw("sent") or each.before.view.url in answers for each in attempt.done):
        return []
    option = screen.general("back", "Go back", 0.25)
    return [replace(option, key=f"{option.key} {len(moves)}")]


def _by_words(screen: Screen, wanted: frozenset[str], named: Names) -> list[Option]:
    options = []
    for item in screen.items:
        is_named = any(name <= item.keys for name in named)
        opens_a_row = is_named and item.is_pressed and not (item.is_grave or item.element.submits)
        if not (_is_harmless(item) or opens_a_row) or item.element.url == screen.view.url:
            continue
        if wanted & item.keys:
            score = 0.4 + 0.35 * share(wanted, item.keys) + 0.15 * share(item.keys, wanted) + 0.1 * is_named
            options.append(screen.option("click", item, score + 0.05 * share(wanted, item.around)))
        elif item.element.url and (near := share(wanted, item.around)) >= 0.5:
            options.append(screen.option("click", item, 0.2 + 0.3 * near))
    return options


async def _by_meaning(errand: Errand, attempt: Attempt, screen: Screen) -> list[Option]:
    """With no encoders every link is a faint hope, and the model chooses among the first."""
    links = [item for item in screen.items if _is_harmless(item) and item.label and item.element.url]
    links = [item for item in links if (item.element.url or "").partition("#")[0] != screen.place]
    visited = {each.before.place for each in attempt.done}
    if not (links := [item for item in links if item.element.url not in visited]):
        return []
    ranker = await errand.ranker()
    nearness = await ranker.by_meaning(Query(attempt.clause.text), [item.label for item in links])
    scores = [0.0] * len(links) if nearness is None else [float(each) for each in nearness]
    return [
        screen.option("click", item, 0.3 + 0.5 * near if near >= _ALIKE else 0.18 + near / 4)
        for item, near in zip(links, scores, strict=True)
    ]


def _on_the_web(errand: Errand, attempt: Attempt, screen: Screen) -> list[Option]:
    """For a task with no start: a search, and then its results in their order."""
    if errand.record.options.starts:
        return []
    is_blank = not screen.place.startswith("http")
    searches = [step for step in errand.record.steps if step.action == "search_web"]
    if not searches:
        return [screen.general("search_web", "Search the web", text=errand.goal[:200])] if is_blank else []
    options = []
    for index, line in enumerate(searches[-1].text.splitlines()[1:]):
        parts = line.split(" | ")
        if url := next((part for part in parts if part.startswith("http")), None):
            option = screen.general("open", parts[0], (0.9 if is_blank else 0.5) - index / 50, url=url)
            options.append(replace(option, key=f"open {url}"))
    return options
