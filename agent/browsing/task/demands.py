"""What a goal asks for, as far as its words tell: an answer, and deeds that must be seen to be done."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from deepthink import resources
from deepthink.engine.evidence.words import openings, phrases_in, tokens
from deepthink.engine.language import shipped, word_set

Deed = Literal["buy", "delete", "send", "sign_in", "download", "upload"]

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|\S+://\S+|\S+@\S+')
_CLAUSE_END = re.compile(r"[.!?;:,\n]\s*")


@dataclass(frozen=True)
class Demands:
    asks: bool
    deeds: list[Deed]


def says(text: str, kind: str) -> bool:
    """Whether a text has a word of this list in any shipped language, since a page may be in another."""
    return not _listed(kind).isdisjoint(phrases_in(text))


def demands_of(text: str, *, told: bool = False) -> Demands:
    """A deed counts where it leads its clause: "order a kettle", but not "find my order".

    An answer that has `told` of deeds may have them anywhere.
    """
    asks, deeds = "?" in _QUOTED.sub("", text), list[Deed]()
    for clause in _clauses(_QUOTED.sub(" ", text)):
        words = clause.split()
        if not _listed("negations").isdisjoint(words if told else words[:3]) or "don't" in words[:2]:
            continue
        if not told and not _listed("asking").isdisjoint(openings(clause)):
            asks = True
            continue
        # German puts the verb, or its prefix, last.
        last = {words[-1]} & _listed("verbs_last")
        found = phrases_in(clause) if told else openings(clause) | last
        prefix = "claims" if told else "to"
        deeds += [deed for deed in get_args(Deed) if not _listed(f"{prefix}_{deed}").isdisjoint(found)]
    return Demands(asks, list(dict.fromkeys(deeds)))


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


@cache
def task_words(language: str, kind: str) -> frozenset[str]:
    listed = tomllib.loads(resources.text("deeds.toml")).get(language, {}).get(kind)
    if listed is None:
        return word_set(language, kind)
    return frozenset(word.replace("_", " ") for word in listed.split())
