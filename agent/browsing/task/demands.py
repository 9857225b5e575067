"""What a goal asks for, as far as its words tell: an answer, deeds, and things to do on the page."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args

from deepthink import resources
from deepthink.engine.evidence.words import openings, phrases_in, tokens
from deepthink.engine.language import shipped, word_set

Deed = Literal["buy", "delete", "send", "sign_in", "download", "upload", "change"]

_NAMED: tuple[Deed, ...] = tuple(deed for deed in get_args(Deed) if deed != "change")
_LITERAL = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|\S+://\S*[^\s.,?!]|\S+@\S+|\b[\w-]+(\.[a-z]{2,})+\b')
_CLAUSE_END = re.compile(r"[.!?;:,](?:\s+|$)|\n")


@dataclass
class Demands:
    """`operations` are the clauses that say what to do on the page, such as "tick the box"."""

    asks: bool = False
    deeds: list[Deed] = field(default_factory=list)
    operations: list[str] = field(default_factory=list)


def says(text: str, kind: str) -> bool:
    """Whether a text has a word of this list in any shipped language, since a page may be in another."""
    return not _listed(kind).isdisjoint(phrases_in(text))


def demands_of(goal: str) -> Demands:
    """A deed counts where it leads its clause: "order a kettle", but not "find my order".

    A goal that is not understood is taken to want a change, so that only an accepted request confirms it.
    """
    plain = _LITERAL.sub(" ", goal)
    demands, seeks = Demands(), False
    for clause in _clauses(plain):
        # German puts the verb, or its prefix, last.
        verbs = openings(clause) | ({clause.split()[-1]} & _listed("verbs_last"))
        if not _listed("forbidding").isdisjoint(verbs):
            continue
        deeds = [deed for deed in _NAMED if not _listed(f"to_{deed}").isdisjoint(verbs)]
        if not _listed("asking").isdisjoint(openings(clause)) and not _leads_with_a_phrase(clause, deeds):
            demands.asks = True
        elif deeds:
            demands.deeds += [deed for deed in deeds[-1:] if deed not in demands.deeds]
        elif not _listed("operating").isdisjoint(verbs) or says(clause, "controls"):
            demands.operations.append(clause)
        else:
            seeks |= not _listed("seeking").isdisjoint(verbs)
    only_goes = all(not _listed("going").isdisjoint(openings(each)) for each in demands.operations)
    demands.asks |= not demands.deeds and (bool(re.search("[?？]", plain)) or (seeks and only_goes))
    if not (demands.asks or demands.deeds or demands.operations):
        demands.deeds.append("change")
    return demands


def deeds_claimed(answer: str) -> list[Deed]:
    clauses = [
        each
        for each in _clauses(_LITERAL.sub(" ", answer))
        if not says(each.replace("n't", " not"), "negations")
    ]
    return [deed for deed in _NAMED if any(says(clause, f"claims_{deed}") for clause in clauses)]


@cache
def task_words(language: str, kind: str) -> frozenset[str]:
    listed = tomllib.loads(resources.text("deeds.toml")).get(language, {}).get(kind)
    if listed is None:
        return word_set(language, kind)
    return frozenset(word.replace("_", " ") for word in listed.split())


def _leads_with_a_phrase(clause: str, deeds: list[Deed]) -> bool:
    """As "do the checkout" does, whose first word alone would begin a question."""
    return any(" " in phrase for deed in deeds for phrase in _listed(f"to_{deed}") & openings(clause))


def _clauses(text: str) -> list[str]:
    """In lower case, split at marks and at words such as "and", and without their polite beginnings."""
    clauses, joiners, polite = [], _listed("joining"), _listed("polite")
    for part in _CLAUSE_END.split(text.casefold()):
        words: list[str] = []
        for word in [*tokens(part), None]:
            if word is not None and word not in joiners:
                words.append(word)
                words = [] if " ".join(words) in polite else words
            elif words:
                clauses.append(" ".join(words))
                words = []
    return clauses


@cache
def _listed(kind: str) -> frozenset[str]:
    return frozenset().union(*(task_words(code, kind) for code in shipped()))
