"""Decisions as schemas: how one is asked for, and how it is found in what a model really wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from deepthink.engine.errors import ReplyError
from deepthink.engine.settings import first_problem
from deepthink.engine.text import storable

Shape = TypeVar("Shape", bound=BaseModel)

_THINKING = re.compile(r"\A.*</think(?:ing)?>", re.DOTALL)
_LONGEST = 20_000


def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The form that the strictest providers take: no references, no defaults, every field required."""
    schema = shape.model_json_schema()
    strict: dict[str, Any] = _strict(schema, schema.pop("$defs", {}))
    return strict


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
    for source in (_THINKING.sub("", text), text, thinking):
        for value in _objects(source[-_LONGEST:]):
            try:
                return shape.model_validate_json(storable(json.dumps(value, ensure_ascii=False)))
            except ValidationError as error:
                problem = first_problem(error)
    raise ReplyError(f"The model's reply could not be used ({problem}); try again, or use a stronger model.")


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Whole objects, last first since a model drafts before it answers; then a mended one."""
    decoder, found, position = json.JSONDecoder(strict=False), [], 0
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, start)
            found.append(value)
        except (ValueError, RecursionError):
            position = start + 1
    yield from reversed(found)
    if "{" in text:
        mended = None
        with suppress(ValueError, RecursionError):
            mended = json_repair.loads(text[text.index("{") :][:4000])
        yield from (v for v in (mended if isinstance(mended, list) else [mended]) if isinstance(v, dict))
