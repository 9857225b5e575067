"""What a goal asks for, as far as its words tell: an answer, deeds, and things to do on the page."""

import re
from dataclasses import dataclass, field
from typing import Literal, get_args

from deepthink.engine.evidence.words import openings, phrases_in, tokens
from deepthink.engine.language import in_any_language

Deed = Literal["buy", "delete", "send", "sign_in", "download", "upload", "change"]

# A regular expression for a text with the marks around it. An apostrophe inside a word is no such mark.
QUOTATION = r"""\"[^"]*"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|‘[^’]*’|`[^`]*`|(?<!\w)'.+?'(?!\w)"""

_NAMED: tuple[Deed, ...] = tuple(deed for deed in get_args(Deed) if deed != "change")
_LITERAL = re.compile(rf"{QUOTATION}|\S+://\S*[^\s.,?!]|\S+@\S+|\b[\w-]+(\.[a-z]{{2,}})+\b")
# A word that stands for a quotation until the goal has been split.
_QUOTED = "0quoted0"
_CLAUSE_END = re.compile(r"[.!?;:,](?:\s+|$)|\n")


@dataclass
class Demands:
    """`operations` are the clauses that say what to do on the page, such as "tick the box".

    Those in `quoting` held a quotation, and the deeds in `everywhere` are wanted on each site.
    """

    asks: bool = False
    deeds: list[Deed] = field(default_factory=list)
    operations: list[str] = field(default_factory=list)
    quoting: set[str] = field(default_factory=set)
    everywhere: set[Deed] = field(default_factory=set)


def says(text: str, kind: str) -> bool:
    """Whether a text has a word of this list in any shipped language, since a page may be in another."""
    return not in_any_language(kind).isdisjoint(phrases_in(text))


def demands_of(goal: str) -> Demands:
    """A deed counts where it leads its clause: "order a kettle", but not "find my order".

    A goal that is not understood is taken to want a change, so that only an accepted request confirms it.
    """
    plain = _LITERAL.sub(lambda found: f" {_QUOTED} " if re.fullmatch(QUOTATION, found[0]) else " ", goal)
    demands, seeks, all_everywhere = Demands(), False, False
    # "List the orders and delete the last" wants no answer.
    asking = in_any_language("asking") - in_any_language("seeking")
    for marked in _clauses(plain):
        if not (clause := " ".join(marked.replace(_QUOTED, "").split())):
            continue
        demands.quoting |= {clause} - {marked}
        # German puts the verb, or its prefix, last.
        verbs = openings(clause) | ({clause.split()[-1]} & in_any_language("verbs_last"))
        if not in_any_language("forbidding").isdisjoint(verbs):
            continue
        deeds = [deed for deed in _NAMED if not in_any_language(f"to_{deed}").isdisjoint(verbs)]
        if not asking.isdisjoint(openings(clause)) and not _leads_with_a_phrase(clause, deeds):
            demands.asks = True
            continue
        if deeds:
            demands.deeds += [deed for deed in deeds[-1:] if deed not in demands.deeds]
            demands.everywhere.update(deeds[-1:] * says(clause, "each_site"))
            continue
        all_everywhere |= says(clause, "each_site") and not says(clause, "comparing")
        if not in_any_language("operating").isdisjoint(verbs) or says(clause, "settable"):
            demands.operations.append(clause)
        else:
            seeks |= not in_any_language("seeking").isdisjoint(verbs)
    only_goes = all(not in_any_language("going").isdisjoint(openings(each)) for each in demands.operations)
    demands.asks |= not demands.deeds and (bool(re.search("[?？]", plain)) or (seeks and only_goes))
    if not (demands.asks or demands.deeds or demands.operations):
        demands.deeds.append("change")
    demands.everywhere.update(demands.deeds * all_everywhere)
    return demands


def deeds_claimed(answer: str) -> list[Deed]:
    clauses = [
        each
        for each in _clauses(_LITERAL.sub(" ", answer))
        if not says(each.replace("n't", " not"), "negations")
    ]
    return [deed for deed in _NAMED if any(says(clause, f"claims_{deed}") for clause in clauses)]


def _leads_with_a_phrase(clause: str, deeds: list[Deed]) -> bool:
    """As "do the checkout" does, whose first word alone would begin a question."""
    return any(" " in phrase for deed in deeds for phrase in in_any_language(f"to_{deed}") & openings(clause))


def _clauses(text: str) -> list[str]:
    """In lower case, split at marks and at words such as "and", and without their polite beginnings."""
    clauses, joiners, polite = [], in_any_language("joiners"), in_any_language("polite")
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
