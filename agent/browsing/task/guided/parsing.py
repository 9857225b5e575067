"""Cutting a goal into the things that it asks for, in order."""

import re
from dataclasses import replace
from itertools import groupby, pairwise, zip_longest

from deepthink.agent.browsing.task.guided.clauses import PERSONAL, SETTING_VERBS, Clause
from deepthink.agent.browsing.task.guided.vocabulary import Token, Vocabulary, vocabulary_for
from deepthink.engine.evidence.words import openings

_ENDS = frozenset(".;!?")
_ARROWS = frozenset(">→›»")


def clauses_of(text: str, language: str) -> list[Clause]:
    words = vocabulary_for(text, language)
    tokens = _with_sayings(words.goal_tokens(text), text, words)
    pieces = [_clause(text, words, piece) for piece in _pieces(tokens, text, words)]
    return [step for clause in _joined(pieces) for step in _along_a_path(clause)]


def _with_sayings(tokens: list[Token], text: str, words: Vocabulary) -> list[Token]:
    """What follows "saying" is a quotation, to the end of its sentence."""
    for index, token in enumerate(tokens[:-1]):
        if words.is_one_of("saying", token):
            rest = [each for each in tokens[index + 1 :] if each.text != ":"]
            label = replace(token, key="message", sort="word")
            if not rest or rest[0].sort == "quoted":
                return [*tokens[:index], label, *rest]
            end = next((each.start for each in rest if _ends_a_sentence(text, each)), len(text))
            said = Token(text[rest[0].start : end], "", "quoted", rest[0].start, end)
            return [*tokens[:index], label, said, *(each for each in rest if each.start >= end)]
    return tokens


def _pieces(tokens: list[Token], text: str, words: Vocabulary) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for index, token in enumerate(tokens):
        joins = token.text == "," or words.is_one_of("joiners", token)
        if _ends_a_sentence(text, token):
            pieces[-1] += [token] if token.text == "?" and pieces[-1] else []
            pieces.append([])
        elif words.is_one_of("sequencers", token) or (
            joins and _begins_a_clause(tokens[index + 1 :], text, words)
        ):
            pieces.append([])
        elif pieces[-1] or not (joins or token.sort == "mark"):
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]


def _begins_a_clause(rest: list[Token], text: str, words: Vocabulary) -> bool:
    """`rest` follows a comma or an "and"."""
    for token, following in zip_longest(rest, rest[1:]):
        if token.text[:1].isupper():
            return False
        if token.verb or _asks(text[token.start :], words) or words.is_one_of("sequencers", token):
            return True
        if words.is_one_of("excepting", token):
            return bool(following and following.verb)
        if not (words.is_one_of("joiners", token) or words.is_one_of("fillers", token)):
            # A verb that no list has shows by the object after it, as in "and duplicate it".
            has_object = following and any(
                words.is_one_of(each, following) for each in ("articles", "pronouns")
            )
            return token.sort == "word" and bool(has_object) and words.language == "en"
    return False


def _clause(text: str, words: Vocabulary, tokens: list[Token]) -> Clause:
    clause = Clause(text, words, tuple(tokens), "")
    # In "my order number is 5", the article shows that "order" is no verb.
    nouns = [token for before, token in pairwise(tokens) if words.is_one_of("articles", before)]
    verbs = [token for token in tokens if token.verb and not clause.is_name(token) and token not in nouns]
    head = next((token for token in verbs if token.verb != "use"), next(iter(verbs), None))
    opening = next((token for token in tokens if not words.is_one_of("fillers", token)), tokens[0])
    if (
        _asks(text[opening.start :], words)
        or _asks(clause.text, words)
        or (tokens[-1].text == "?" and not head)
    ):
        return replace(clause, verb="ask")
    if _forbids(clause, head):
        return replace(clause, verb="never")
    return replace(clause, verb=head.verb, head=head) if head else clause


def _forbids(clause: Clause, head: Token | None) -> bool:
    """English puts the "not" before the verb, and German often last."""
    words, tokens = clause.words, clause.tokens
    leading = tokens[: tokens.index(head)] if head else tokens[:1]
    if any(words.is_one_of(listed, token) for listed in ("negations", "excepting") for token in leading):
        return True
    return (
        bool(head and head.verb == "deed")
        and any(words.is_one_of("negations", token) for token in tokens[-2:])
        and words.language == "de"
    )


def _joined(clauses: list[Clause]) -> list[Clause]:
    """What only says where, or only gives facts, belongs to a neighbour."""
    joined: list[Clause] = []
    for clause in clauses:
        last, start = joined[-1] if joined else None, clause.tokens[0].start
        if last is None or "never" in (last.verb, clause.verb):
            joined.append(clause)
        elif _leads_up(last, clause):
            own = last.own if last.verb != "find" and clause.verb in SETTING_VERBS else start
            joined[-1] = replace(clause, tokens=_both(last, clause), own=own if clause.content else last.own)
        elif _gives_facts(clause) and last.verb != "ask":
            joined[-1] = replace(last, tokens=_both(last, clause), facts=last.facts or start)
        else:
            joined.append(_in_the_light_of(last, clause))
    return joined


def _gives_facts(clause: Clause) -> bool:
    """As "My name is Ada" and "Town: York" do. A clause that begins with another word has an unknown verb."""
    first, labels = (
        clause.tokens[0],
        [token for token in clause.tokens[1:4] if token.text in (":", "=", "is")],
    )
    is_a_statement = first.sort != "word" or first.key in PERSONAL | {"email", "username"} or bool(labels)
    return clause.verb == "use" or (clause.verb == "" and is_a_statement and first.sort != "quoted")


def _in_the_light_of(last: Clause, clause: Clause) -> Clause:
    """ "Then Save" has the verb of the clause before, and "buy it" the object of the search before."""
    if clause.verb == "" and clause.tokens[0] in clause.names and last.verb in ("press", "open", "choose"):
        return replace(clause, verb=last.verb)
    refers = clause.has("pronouns") or (clause.verb == "ask" and not clause.names)
    if last.verb == "search" and last.content and refers and not clause.ordinal:
        own = 0 if clause.verb in ("open", "press") else clause.tokens[0].start
        return replace(clause, tokens=_both(replace(last, tokens=tuple(last.content)), clause), own=own)
    return clause


def _leads_up(clause: Clause, following: Clause) -> bool:
    only_looks = clause.verb == "find" or clause.tokens[-1].verb == "find"
    if only_looks and following.verb == "enter":
        return False
    return only_looks or _gives_facts(clause)


def _both(first: Clause, second: Clause) -> tuple[Token, ...]:
    end = first.tokens[-1].end
    return (*first.tokens, Token(",", ",", "mark", end, end), *second.tokens)


def _along_a_path(clause: Clause) -> list[Clause]:
    """ "File > Export > PDF" is three steps."""
    grouped = groupby(clause.tokens, lambda token: token.sort == "mark" and token.text in _ARROWS)
    parts = [tuple(part) for is_arrow, part in grouped if not is_arrow]
    if len(parts) < 2 or clause.verb not in ("press", "open", "choose", ""):
        return [clause]
    steps = [replace(clause, tokens=part, verb="unfold") for part in parts[:-1]]
    return [*steps, replace(clause, tokens=parts[-1], verb="press")]


def _asks(text: str, words: Vocabulary) -> bool:
    opening = openings(text)
    return not words.listed("asking").isdisjoint(opening) and words.listed("excepting").isdisjoint(opening)


def _ends_a_sentence(text: str, token: Token) -> bool:
    if token.sort != "mark" or token.text not in _ENDS or text[token.end : token.end + 1].strip():
        return False
    # A short capitalised word before a full stop is more often a title or an initial.
    is_abbreviation = re.search(r"\b(?:[A-Z]|Dr|Mrs?|Ms|St|Nr|No|Sra?)\.$", text[: token.end][-6:])
    return not is_abbreviation or token.end == len(text)
