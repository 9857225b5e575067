"""Decisions as schemas: how one is asked for, and how it is found in what a model really wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from deepthink.engine.errors import ReplyError
from deepthink.engine.models.splitting import after_thinking
from deepthink.engine.settings import first_problem
from deepthink.engine.text import storable

Shape = TypeVar("Shape", bound=BaseModel)

_MEANT_AS_JSON = re.compile(r"""(?:\[\s*){0,5}(?:\{\s*(?:["']|\w+\s*:)|["'\d])""")
_MOST_FAILURES = 200
_LONGEST = 20_000
_DEEPEST = 64


def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The form that the strictest providers take: no references, no defaults, every field required."""
    schema = shape.model_json_schema()
    try:
        return _strict(
            {key: value for key, value in schema.items() if key != "$defs"}, schema.get("$defs", {})
        )
    except RecursionError:
        return schema


def is_strict(node: Any) -> bool:
    """Whether a schema can be sent as a constraint. One that holds itself, or any keys at all, cannot."""
    if not isinstance(node, dict):
        return False
    fields = node.get("properties", {})
    is_closed = node.get("additionalProperties") is False and set(node.get("required", ())) == set(fields)
    parts = [
        *fields.values(),
        *node.get("anyOf", ()),
        *[node.get("items")] * (node.get("type") == "array" and "prefixItems" not in node),
    ]
    return "$ref" not in node and (node.get("type") != "object" or is_closed) and all(map(is_strict, parts))


def schema_in(response_format: dict[str, Any] | None) -> dict[str, Any] | None:
    """What one of OpenAI's formats asks for, if it is JSON."""
    if not response_format or response_format["type"] == "text":
        return None
    return (response_format.get("json_schema") or {}).get("schema") or {"type": "object"}


def _strict(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions)
    node = {key: value for key, value in node.items() if key not in ("title", "default", "discriminator")}
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if "items" in node:
        node["items"] = _strict(node["items"], definitions)
    if options := node.pop("oneOf", None) or node.get("anyOf"):
        node["anyOf"] = [_strict(option, definitions) for option in options]
    if "properties" in node:
        node["properties"] = {name: _strict(part, definitions) for name, part in node["properties"].items()}
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    return node


def parse(shape: type[Shape], text: str, thinking: str = "") -> Shape:
    """The decision in a reply that may be fenced, wrapped in prose, cut short or only in its thinking."""
    problem = "it was empty" if not (text + thinking).strip() else "it held no JSON object"
    for source in (after_thinking(text), text, thinking):
        for value in _objects(source[-_LONGEST:]):
            try:
                return shape.model_validate_json(storable(json.dumps(value, ensure_ascii=False)))
            except ValidationError as error:
                problem = first_problem(error)
    raise ReplyError(f"The model's reply could not be used ({problem}); try again, or use a stronger model.")


def json_values(text: str, openings: str = "{[") -> Iterator[Any]:
    """Whole objects and lists, last first since a model drafts before it answers; then a mended one."""
    decoder, found, position = json.JSONDecoder(strict=False), [], 0
    opening, broken, failures = re.compile(f"[{re.escape(openings)}]"), None, 0
    while (start := opening.search(text, position)) and failures < _MOST_FAILURES:
        try:
            value, position = decoder.raw_decode(text, start.start())
            if _is_shallow(value):
                found.append(value)
        except (ValueError, RecursionError):
            position, failures = start.end(), failures + 1
            if broken is None and _MEANT_AS_JSON.match(text, start.start()):
                broken = start.start(), len(found)
    # What is whole inside something broken is only a part of the answer.
    whole = len(found) if broken is None or openings == "{" else broken[1]
    yield from reversed(found[:whole])
    # Mending takes time that grows with the square of the brackets that are left open.
    if broken and _left_open(piece := text[broken[0] :][:4000]) <= _DEEPEST:
        with suppress(ValueError, RecursionError):
            if (mended := json_repair.loads(piece)) and _is_shallow(mended):
                yield mended
    yield from reversed(found[whole:])


def _left_open(text: str) -> int:
    return sum(map(text.count, "[{")) - sum(map(text.count, "]}"))


def _is_shallow(value: object, levels: int = _DEEPEST) -> bool:
    """What is nested deeper cannot be stored."""
    if not isinstance(value, dict | list):
        return True
    parts = value.values() if isinstance(value, dict) else value
    return levels > 0 and all(_is_shallow(part, levels - 1) for part in parts)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    for value in json_values(text, "{"):
        yield from (
            each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
        )
