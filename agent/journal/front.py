"""Front matter as people and their editors leave it: reading it, and changing one key and nothing else."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import yaml

from deepthink.engine.errors import InputError

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_KEY = re.compile(
    r"""^["']?(?P<key>\w[\w -]*?)["']? *:(?P<value>(?:[ \t].*)?)(?:\n|\Z)"""
    r"(?P<below>(?:(?:(?:#.*)?\n)*(?:[ \t]+\S|-[ \t]|\]).*(?:\n|\Z))*)",
    re.MULTILINE,
)
_ITEM = re.compile(r"^(?P<dash>[ \t]*- +)(?P<value>.*)\n?", re.MULTILINE)
_COMMENT = re.compile(r"""[ \t]+#(?:[ \t].*)?$|(?<=\])[ \t]+#[^"'\]]*$""")
# To YAML `tags: #a #b` is a comment, but no one means it so.
_HASHED = re.compile(r"""(?![ \t]*["'\[])(?:[^#]*[ \t,])?#[^\s#]""")
_TAG = re.compile(r"""[^\s,#"'\[\]]+""")
_TAG_KEYS = ("tags", "tag")
# The fast parser has no guard against nesting, of which a text this short cannot have too much.
_SURELY_SHALLOW = 2000
# The other parser's time grows with the square of the brackets that are open.
_DEEPEST = 50


class _Dumper(yaml.SafeDumper):
    """It also quotes an id such as `12e345678901`, which is a number to an editor that reads YAML 1.2."""


_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float",
    re.compile(r"(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?|0o[0-7]+)$"),
    list("-+.0123456789"),
)


def dumped(value: object, **style: Any) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, allow_unicode=True, width=100_000, **style))


@dataclass(frozen=True)
class Header:
    """The keys stand from `start` to `end` of the text, and the body begins at `body`."""

    start: int
    end: int
    body: int
    values: dict[str, Any]


def header_of(text: str) -> Header | None:
    """What is broken costs only its own key. Keys are in lower case, and every value is text."""
    if not (opening := _OPENING.match(text)):
        return None
    start = opening.end()
    if closing := _CLOSING.search(text, start):
        lines = text[start : closing.start()]
        values = _loaded(lines)
        if isinstance(values, dict) or not re.search(r"(?m)^[ \t]*[^\s#]", lines):
            folded = {str(key).lower(): value for key, value in (values or {}).items()}
            keys = _KEY.finditer(text, start, closing.start()) if "#" in lines else ()
            folded |= {key["key"].lower(): _value_of(key) for key in keys if _has_hashed_tags(key)}
            return Header(start, closing.start(), closing.end(), folded)
    # With its closing line gone it ends at a heading or where prose begins, not at the next rule.
    prose = re.compile(r"\n(?=\n++(?![\w\"'-]+ *:|[ \t\n-]))|\Z").search(text, start)
    assert prose is not None
    end, body = closing.span() if closing and closing.start() <= prose.end() else (prose.end(), prose.end())
    values = {each["key"].lower(): _value_of(each) for each in _KEY.finditer(text, start, end)}
    return Header(start, end, body, values) if values else None


def tags_in(values: dict[str, Any]) -> list[str]:
    """A list, or words with commas or spaces between them, with or without their #."""
    tags: list[str] = []
    for value in (values.get(key) for key in _TAG_KEYS):
        if isinstance(value, list):
            tags += map(_tag_of, value)
        elif isinstance(value, str) and value not in ("null", "~"):
            tags += _TAG.findall(value)
    return list(filter(None, tags))


def with_flag(text: str, key: str, on: bool) -> str:
    if not (found := _find(text, [key])):
        return _with_line(text, f"{key}: true\n") if on else text
    for each in reversed(found):
        comment = _comment_of(each)
        line = f"{each['key']}: {str(on).lower()}{comment}\n" if on or comment else ""
        text = text[: each.start()] + line + text[each.end() :]
    return text


def with_tags(text: str, add: Sequence[str], remove: Collection[str]) -> str:
    """`remove` holds folded tags. The list keeps the form that it has."""
    if not (found := _find(text, _TAG_KEYS)):
        return _with_line(text, f"tags: {_flow(add)}\n") if add else text
    for key in reversed(found):
        text = (
            text[: key.start()] + _retagged(key, add if key is found[-1] else (), remove) + text[key.end() :]
        )
    return text


def _retagged(key: re.Match[str], add: Sequence[str], remove: Collection[str]) -> str:
    value = _value_of(key)
    # What stays is written back as it was meant, even if it makes no tag or not the same one.
    old = (
        value if isinstance(value, list) else [value] if isinstance(value, dict) else tags_in({"tags": value})
    )
    kept = [each for each in old if _tag_of(each).casefold() not in remove]
    if kept == old and not add:
        return key[0]
    if not (item := _ITEM.search(key["below"])):
        return f"{key['key']}: {_flow([*kept, *add])}{_comment_of(key)}\n"

    def unless_removed(item: re.Match[str]) -> str:
        return "" if _tag_of(_COMMENT.sub("", item["value"])).casefold() in remove else item[0]

    lines = _ITEM.sub(unless_removed, key[0].rstrip("\n") + "\n")
    return lines + "".join(f"{item['dash']}{_flow([tag])[1:-1]}\n" for tag in add)


def _tag_of(item: object) -> str:
    return "-".join(_TAG.findall(item)) if isinstance(item, str) else ""


def _has_hashed_tags(key: re.Match[str]) -> bool:
    return key["key"].lower() in _TAG_KEYS and not key["below"] and bool(_HASHED.match(key["value"]))


def _find(text: str, keys: Collection[str]) -> list[re.Match[str]]:
    header = header_of(text)
    found = _KEY.finditer(text, header.start, header.end) if header else ()
    return [each for each in found if each["key"].lower() in keys]


def _with_line(text: str, line: str) -> str:
    if not (header := header_of(text)):
        return f"---\n{line}---\n{text}"
    before = text[: header.end]
    after = before + "\n" * (not before.endswith("\n")) + line
    if isinstance(_loaded(before[header.start :]), dict) and _loaded(after[header.start :]) is None:
        raise InputError(
            "A new line would break this entry's front matter; rewrite that as unindented `key: value` lines."
        )
    return after + text[header.end :]


def _comment_of(key: re.Match[str]) -> str:
    comment = _COMMENT.search(key["value"])
    return comment[0] if comment else ""


def _flow(tags: Sequence[object]) -> str:
    return dumped(list(tags), default_flow_style=True).strip()


def _value_of(key: re.Match[str]) -> Any:
    if _has_hashed_tags(key):
        return _COMMENT.sub("", key["value"])
    loaded = _loaded(key[0])
    return next(iter(loaded.values())) if isinstance(loaded, dict) else key["value"].strip().strip("\"'")


def _loaded(text: str) -> Any:
    """Every value as text, so that an id of digits or a title such as "No" stays as written."""
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
    if max(depths, default=0) > _DEEPEST:
        return None
    fast = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return yaml.load(text, Loader=fast if len(text) < _SURELY_SHALLOW else yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return None
