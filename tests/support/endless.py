"""A made-up site that never ends: every number is a page, with sentences of its own and links to others."""

import random

from tests.support.fieldnotes import page

TOPIC = "how animals navigate"
_LINKS = 40
_PARAGRAPHS = 8
_ANIMALS = (
    "robins turtles beetles bees ants salmon eels pigeons whales bats moths lobsters terns seals sharks "
    "spiders toads newts geese storks crabs wasps wolves reindeer locusts albatrosses foxes snails"
)
_CUES = (
    "starlight magnetism odours currents echoes landmarks tides winds shadows infrasound salinity warmth "
    "coastlines moonlight pressure vibrations rivers ridges dusk thermals swell gravity pollen glare"
)
_SEASONS = "spring summer autumn winter drought monsoon fog darkness storms floods frost heat"
_SENTENCES = (
    "The {animals} of {place} navigate by {cue} between {other} and {third}, as {season} hides {fourth}.",
    "Near {place}, animals like {kin} {animals} navigate to {other} with {cue} from {third} in {season}.",
    "Surveyors from {place} mapped {other}, {third} and {fourth} during the {season} of a long expedition.",
    "A ferry leaves {place} for {other} twice a day, and calls at {third} whenever there is no {season}.",
)


def _name(chance):
    return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(3)).title()


def _title(number):
    chance = random.Random(number)
    animals, cue = chance.choice(_ANIMALS.split()), chance.choice(_CUES.split())
    return f"How the {animals} of {_name(chance)} navigate by {cue}"


def _sentence(chance):
    names = {key: _name(chance) for key in ("place", "other", "third", "fourth", "kin")}
    words = {"animals": _ANIMALS, "cue": _CUES, "season": _SEASONS}
    chosen = {key: chance.choice(words[key].split()) for key in words}
    return chance.choice(_SENTENCES).format(**names, **chosen)


def article(request):
    """A page for `Site`, to be put at `/notes` and asked for as `/notes?NUMBER`."""
    number = int(request.path.partition("?")[2] or 0)
    chance = random.Random(f"page {number}")
    paragraphs = [" ".join(_sentence(chance) for _ in range(3)) for _ in range(_PARAGRAPHS)]
    links = [(f"/notes?{other}", _title(other)) for other in chance.sample(range(10**9), _LINKS)]
    return page(f"{_title(number)} — Endless notes", *paragraphs, links=links)
