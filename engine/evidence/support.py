"""Whether a quote supports a statement. Being about the same thing is not enough."""

from dataclasses import dataclass
from typing import Literal

from deepthink.engine.evidence.words import stem, terms, tokens, unknown_to
from deepthink.engine.language import word_set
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
    if len(terms(statement, language)) < 2:
        return "it states nothing"
    if unknown := unknown_to(quote, statement, language):
        return f"the quote does not have {', '.join(sorted(unknown))}"
    for kind in ("negations", "absolutes"):
        if _has(statement, kind, language) and not _has(quote, kind, language):
            return f"it adds one of the {kind}"
    for kind in ("negations", "hedges", "conditions"):
        dropped = not _has(statement, kind, language)
        if dropped and not _governed(quote, kind, language).isdisjoint(terms(statement, language)):
            return f"it drops one of the quote's {kind}"
    return None


async def _by_model(encoders: Encoders, statement: str, quote: str, language: str) -> Verdict | None:
    if language == "en":
        if chances := await encoders.entail([(quote, statement)]):
            return Verdict("entailment", None if chances[0] >= _ENTAILED else "the quote does not entail it")
    elif (vectors := await encoders.embed([quote, statement], multilingual=True)) is not None:
        is_close = float(vectors[0] @ vectors[1]) >= _SIMILAR
        return Verdict("similarity", None if is_close else "it is too far from the quote")
    return None


def _by_order(statement: str, quote: str, language: str) -> Verdict:
    remaining = iter(terms(quote, language))
    in_order = all(term in remaining for term in terms(statement, language))
    return Verdict("rules", None if in_order else "it does not keep to the quote's words")


def _is(word: str, kind: str, language: str) -> bool:
    return word in word_set(language, kind) or (kind == "negations" and word.endswith("n't"))


def _has(text: str, kind: str, language: str) -> bool:
    return any(_is(word, kind, language) for word in tokens(text.casefold()))


def _governed(text: str, kind: str, language: str) -> set[str]:
    """The first word of substance after each word of this kind: "freed" in "may be freed".

    A condition governs the whole sentence, on either side of it.
    """
    if kind == "conditions":
        return set(terms(text, language)) if _has(text, kind, language) else set()
    governed, is_open = set(), False
    for word in tokens(text.casefold()):
        if _is(word, kind, language):
            is_open = True
        elif is_open and word not in word_set(language, "stop"):
            governed.add(stem(word, language))
            is_open = False
    return governed
