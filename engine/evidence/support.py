"""Whether a quote supports a statement. Being about the same thing is not enough."""

import re
from dataclasses import dataclass
from typing import Literal

from deepthink.engine.evidence.words import numbers, quantities, terms, tokens, unknown_to
from deepthink.engine.language import shipped, word_set
from deepthink.engine.models.encoders import Encoders

Check = Literal["verbatim", "entailment", "similarity", "rules"]

_ENTAILED = 0.8
_SIMILAR = 0.8
# The share of a statement's words that must be the quote's own: the weaker the check, the higher.
_OWN_WORDS: dict[Check, float] = {"entailment": 0.6, "similarity": 0.8, "rules": 1.0}


@dataclass(frozen=True)
class Verdict:
    """`check` is the strongest test that was made; `reason` says why a statement failed."""

    check: Check
    reason: str | None = None

    @property
    def supported(self) -> bool:
        return self.reason is None


async def support(encoders: Encoders, statement: str, quote: str, language: str) -> Verdict:
    """Numbers, names and qualifiers must agree, and the quote must entail the statement.

    The entailment model reads English only. Other languages get a similarity floor, and with no model at
    all a statement may only leave words out.
    """
    if tokens(statement.casefold()) == tokens(quote.casefold()) and not unknown_to(
        quote, statement, language
    ):
        return Verdict("verbatim")
    if reason := broken_rule(statement, quote, language):
        return Verdict("rules", reason)
    verdict = await _by_model(encoders, statement, quote, language) or _by_order(statement, quote, language)
    wanted, own = terms(statement, language), set(terms(quote, language))
    if verdict.supported and sum(term in own for term in wanted) < _OWN_WORDS[verdict.check] * len(wanted):
        return Verdict(verdict.check, "it says things that the quote does not mention")
    return verdict


def broken_rule(statement: str, quote: str, language: str) -> str | None:
    if language not in shipped():
        return "negations and hedges cannot be told in this language"
    if len(terms(statement, language)) < 2:
        return "it states nothing"
    if unknown := unknown_to(quote, statement, language):
        return f"the quote does not have {', '.join(sorted(unknown))}"
    given = quantities(quote, language)
    for number, unit in quantities(statement, language):
        if (number, unit) not in given and any(unit == other != "" for _, other in given):
            return f"the quote has another number than {number} there"
    for kind in ("negations", "absolutes"):
        if _has(statement, kind, language) and not _has(quote, kind, language):
            return f"it adds one of the {kind}"
    for kind in ("negations", "hedges", "bounds", "conditions", "attributions"):
        # One condition that is kept does not stand in for the others.
        needed = _count(quote, kind, language) if kind == "conditions" else 1
        dropped = _count(statement, kind, language) < needed
        if dropped and not _governed(quote, kind, language).isdisjoint(terms(statement, language)):
            return f"it drops one of the quote's {kind}"
    if _loses_a_subject(statement, quote, language):
        return "it says of one thing what the quote says of another"
    return None


def keeps_order(statement: str, quote: str, language: str) -> bool:
    """Whether the words that the two share come in the same order, and so likely in the same roles."""
    remaining, shared = iter(terms(quote, language)), set(terms(quote, language))
    return all(term in remaining for term in terms(statement, language) if term in shared)


def _loses_a_subject(statement: str, quote: str, language: str) -> bool:
    """Whether it keeps what follows "which" or "that are", but not the thing that this is said of."""
    words, kept = tokens(quote.casefold()), set(terms(statement, language))
    for at in range(len(words)):
        if not word_set(language, "relatives").isdisjoint((words[at], " ".join(words[at : at + 2]))):
            before, after = (terms(" ".join(part), language) for part in (words[:at], words[at:]))
            if before and after and after[0] in kept and before[-1] not in kept:
                return True
    return False


async def _by_model(encoders: Encoders, statement: str, quote: str, language: str) -> Verdict | None:
    if language == "en":
        if chances := await encoders.entail([(quote, statement)]):
            return Verdict("entailment", None if chances[0] >= _ENTAILED else "the quote does not entail it")
    elif (vectors := await encoders.embed([quote, statement], multilingual=True)) is not None:
        is_close = float(vectors[0] @ vectors[1]) >= _SIMILAR
        # Likeness is blind to who does what to whom, so the order of the words must say that.
        in_order = keeps_order(statement, quote, language)
        return Verdict("similarity", None if is_close and in_order else "it is too far from the quote")
    return None


def _by_order(statement: str, quote: str, language: str) -> Verdict:
    in_order = keeps_order(statement, quote, language)
    return Verdict("rules", None if in_order else "it does not keep to the quote's words")


def _has(text: str, kind: str, language: str) -> bool:
    return _count(text, kind, language) > 0


def _count(text: str, kind: str, language: str) -> int:
    spaced = f" {' '.join(tokens(_spelled_out(text)))} "
    return sum(spaced.count(f" {phrase} ") for phrase in word_set(language, kind))


def _governed(text: str, kind: str, language: str) -> set[str]:
    """The first word of substance after each word of this kind: "freed" in "may be freed".

    A bound governs only a number; a condition or an attribution governs all of the sentence.
    """
    if kind in ("conditions", "attributions"):
        return set(terms(text, language)) if _has(text, kind, language) else set()
    words, listed = tokens(_spelled_out(text)), word_set(language, kind)
    governed = set[str]()
    for end in range(1, len(words)):
        if not listed.isdisjoint((words[end - 1], " ".join(words[max(0, end - 2) : end]))):
            governed.update(terms(" ".join(words[end : end + 6]), language)[:1])
    return {term for term in governed if kind != "bounds" or numbers(term, language)}


def _spelled_out(text: str) -> str:
    return re.sub(r"n['’]t\b", " not", text.casefold())
