"""Telling requests that only ask for something, searches and GraphQL queries, from those that send."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from deepthink.browser.guard.bodies import BODY, Field, Outgoing, url_encoded, words_of
from deepthink.browser.guard.describing import is_one_time


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SEARCHING = re.compile(
    r"(?<!re)search|suggest|autocomplet|typeahead|lookup|\bfind\b|\bsuche|recherch|busca|cerca|zoek",
    re.IGNORECASE,
)
_TERMS = _any_of("q s k wd query term terms keyword keywords prefix")
# What a search may say besides its words.
_SETTINGS = _TERMS | _any_of(
    "search page per size limit offset start from skip count max min num number results hits rows top first "
    "sort by orderby dir direction lang language locale hl country region market currency category "
    "cat section scope area type types kind mode filter filters facet facets index name fields attributes "
    "to retrieve highlight pre post tag tags format view exact fuzzy match case sensitive utf charset "
    "categories encoding ie submit go btn button x y source context version v"
)
# These name a setting only together with another word, as in “indexName” and “sort_by”.
_NOT_ALONE = _any_of("name to from post number by")
# Words can only add caution: a request without them still has to have the shape of a search.
_EFFECTS = _any_of(
    "buy purchase checkout pay payment transfer amount iban recipient card quantity qty cart basket delete "
    "remove cancel destroy send subscribe unsubscribe save update create add confirm approve vote comment "
    "message email mail phone password invite share grant publish saved alerts notify clear "
    "kaufen bestellen bestellung kasse betrag loeschen senden speichern comprar pagar borrar enviar"
)
_LONGEST_SETTING = 300
_GRAPHQL_KEYS = ("query", "variables", "operationName", "extensions", "id", BODY)
_GRAPHQL_TOKEN = re.compile(r'"""(?:\\"""|.)*?"""|"(?:\\.|[^"\\])*"|#[^\r\n]*|[{}()]|[@$]?\w+', re.DOTALL)
_LIKE_JSON = re.compile(r"""^\s*\{\s*(["']|\w+\s*:\s*(["'\d\[{-]|true|false))""")


class Clues(NamedTuple):
    """`terms` were in search boxes, and `is_typed` finds what the agent typed anywhere else."""

    terms: Collection[str]
    at_search_box: bool
    is_typed: Callable[[str], bool]


def plain(text: str) -> str:
    return " ".join(text.lower().split())


def is_search(outgoing: Outgoing, clues: Clues) -> bool:
    """Whether a request carries the words of a search, and beside them only what a search needs."""
    if outgoing.method not in ("GET", "POST") or outgoing.is_large:
        return False
    says_search = bool(_SEARCHING.search(outgoing.path))
    # A site may search its mail or its cart, so only the end of such a path says what is done.
    place = outgoing.path.rstrip("/").rpartition("/")[2] if says_search else outgoing.path
    if _EFFECTS.intersection(words_of(place)):
        return False
    fields = [part for field in outgoing.fields for part in _unpacked(field)]
    terms = [field for field in fields if _is_term(field, clues, says_search, outgoing.is_write)]
    if not terms:
        return False
    words = next((term.value for term in terms if plain(term.value) in clues.terms), terms[0].value)
    others = [field for field in fields if field.value not in ("", words) and not is_one_time(field)]
    # The same words under a name such as “amount” are no longer only searched for.
    if any(_EFFECTS.intersection(field.words) for field in fields if field.value == words != ""):
        return False
    # Search engines put all manner of things in the address, and it holds no more than a link could.
    in_address = set(outgoing.query)
    return all(not _is_more(field, clues) and (_is_setting(field) or field in in_address) for field in others)


def _unpacked(field: Field) -> list[Field]:
    return url_encoded(field.value) if field.words == ["params"] and "=" in field.value else [field]


def _is_term(field: Field, clues: Clues, says_search: bool, is_write: bool) -> bool:
    if field.opaque:
        return False
    name = "".join(field.words)
    is_named = name in _TERMS or bool(re.fullmatch(r"search(term|text|query|string|for|words?)?", name))
    if field.value and plain(field.value) in clues.terms:
        return is_named or ((says_search or clues.at_search_box) and not _EFFECTS.intersection(field.words))
    # One letter may as well stand for a size.
    return is_named and (says_search or not (is_write or name in ("s", "k")))


def _is_more(field: Field, clues: Clues) -> bool:
    return bool(
        field.opaque
        or len(field.value) > _LONGEST_SETTING
        or re.search(r"\w@\w", field.value)
        or _EFFECTS.intersection(words_of(field.name))
        or field.words in (["to"], ["body"])
        or (
            field.words in (["action"], ["do"], ["op"], ["cmd"], ["method"])
            and not _SEARCHING.search(field.value)
        )
        or plain(field.value) in _EFFECTS
        or clues.is_typed(field.value)
    )


def _is_setting(field: Field) -> bool:
    if field.value.lower() in ("asc", "desc", "null", "[]", "{}") or _SEARCHING.fullmatch(field.value):
        return True
    if field.words == ["from"]:
        return field.value.isdigit()
    is_filter = {"filter", "filters", "facets", "sort"}.intersection(words_of(field.name))
    return bool(is_filter) or (_SETTINGS.issuperset(field.words) and not _NOT_ALONE.issuperset(field.words))


def is_query(outgoing: Outgoing) -> bool:
    """Whether a request is GraphQL, and all of its operations only read."""
    if outgoing.method != "POST" or outgoing.is_document or not outgoing.content:
        return False
    operations: dict[str, dict[str, str]] = {}
    for field in outgoing.content:
        place, key = re.findall(r"^(\[\d+\]\.|)([^.\[]*)", field.name)[0]
        if field.opaque or not (key in _GRAPHQL_KEYS or is_one_time(field)):
            return False
        operation, name = operations.setdefault(place, {}), field.name.removeprefix(place)
        if name in operation:
            return False
        operation[name] = field.value
    return all(map(_only_reads, operations.values()))


def _only_reads(operation: dict[str, str]) -> bool:
    document = operation.get("query", operation.get(BODY))
    if document is None:
        # The text of a persisted query is on the server, and only its name is left to go by.
        words = words_of(operation.get("operationName", ""))
        is_persisted = any(name.startswith("extensions.persistedQuery") for name in operation)
        return is_persisted and (words[:1] == ["get"] or words[-1:] == ["query"]) and "mutation" not in words
    depth, outermost = 0, []
    for token in _GRAPHQL_TOKEN.findall(document):
        if depth == 0 and not token.startswith("#"):
            outermost.append(token)
        depth += (token in ("{", "(")) - (token in ("}", ")"))
    if re.search(r"\{\s*\}\s*$", document):
        return False
    starts_well = outermost[:1] in (["{"], ["query"], ["fragment"]) and not _LIKE_JSON.search(document)
    return starts_well and "{" in outermost and depth == 0 and "mutation" not in outermost
