"""Names and traits, as the snapshot holds them, from schemas, values and signatures."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from tests.contract.snapshot import REQUIRED

_JSON = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
_ABSTRACT = {Callable: "function", Mapping: "mapping", Sequence: "sequence"}


def of_schema(schema, *, is_input=True):
    """Of what is given out, null is left out and nothing is required."""
    found = {}

    def walk(node, path, seen):
        if not isinstance(node, dict):
            return
        if (reference := node.get("$ref")) and reference not in seen:
            walk(schema["$defs"][reference.rpartition("/")[2]], path, {*seen, reference})
        for each in (*node.get("anyOf", ()), *node.get("oneOf", ())):
            walk(each, path, seen)
        traits = found.setdefault(path.removesuffix("[]"), set())
        choices = node.get("enum") or ([node["const"]] if "const" in node else [])
        kinds = {json.dumps(each) for each in choices} or {node.get("type", "null")} - {"null"}
        traits |= {f"{kind}[]" for kind in kinds} if path.endswith("[]") else kinds
        walk(node.get("items"), f"{path}[]", seen)
        walk(node.get("additionalProperties") or None, f"{path}.*", seen)
        for name, field in node.get("properties", {}).items():
            walk(field, inner := f"{path}.{name}", seen)
            found.setdefault(inner, set()).update(
                [REQUIRED] * (is_input and name in node.get("required", ()))
            )

    walk(schema, "", set())
    return {path[1:]: _without_bare_array(traits) for path, traits in found.items() if path}


def of_model(model, *, is_input=True):
    mode = "validation" if is_input else "serialization"
    return of_schema(model.model_json_schema(mode=mode), is_input=is_input)


def of_value(value, opaque=(), path="", found=None):
    """Fields that are named in `opaque` are not looked into, since their keys are data."""
    found = {} if found is None else found
    if isinstance(value, list):
        for item in value:
            of_value(item, opaque, f"{path}[]", found)
    elif isinstance(value, dict):
        for name, field in value.items():
            inner = f"{path}.{name}".removeprefix(".")
            found.setdefault(inner, set()).update([_JSON[type(field)]] if field is not None else [])
            if name not in opaque:
                of_value(field, opaque, inner, found)
    return found


def of_function(function, names=None):
    """A parameter that may be given by position has its place among its traits."""
    hints, found = get_type_hints(function, localns=names), {}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters, 1):
        if each.kind is not each.VAR_KEYWORD:
            traits = kinds_of(hints[each.name]) | ({REQUIRED} if each.default is each.empty else set())
            found[each.name] = traits | (set() if each.kind is each.KEYWORD_ONLY else {f"place {place}"})
    if hints.get("return", NoneType) is not NoneType and not inspect.isclass(function):
        found["(returns)"] = kinds_of(hints["return"]) | {"async" if _is_async(function) else "plain"}
    return found


def kinds_of(hint):
    origin = get_origin(hint) or hint
    if origin in (Union, UnionType):
        return set().union(*map(kinds_of, get_args(hint)))
    if origin is Literal:
        return set(map(json.dumps, get_args(hint)))
    return {
        "None" if origin is NoneType else "any" if origin is Any else _ABSTRACT.get(origin, origin.__name__)
    }


def _is_async(function):
    return bool(function.__code__.co_flags & inspect.CO_COROUTINE)


def _without_bare_array(traits):
    return traits - {"array"} if any(each.endswith("[]") for each in traits) else traits
