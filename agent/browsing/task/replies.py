"""The open policy's reply: asked for in few tokens, and understood in whatever form it comes."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field, field_validator, model_validator

from deepthink.browser.view import Element
from deepthink.engine.registry import Tool

MOST_ACTIONS = 8

_SMALL_REASON = 120
_SMALL_ACTIONS = 4
ROLES_FOR = {
    "type": ("textbox", "searchbox", "combobox", "spinbutton", "slider"),
    "select": ("combobox", "listbox"),
}


class Turn(BaseModel):
    """The registry checks each action's arguments, so that a wrong one goes back to the model in words."""

    reason: str = ""
    actions: list[dict[str, Any]] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        """Models that cannot be held to a schema often give one action by itself."""
        if not isinstance(value, dict):
            return value
        reason = value.get("reason") if isinstance(value.get("reason"), str) else ""
        actions = value.get("actions") or value.get("action")
        if isinstance(actions, str) and "action" in value:
            actions = {name: part for name, part in value.items() if name != "reason"}
        return {"reason": reason, "actions": [actions] if isinstance(actions, dict) else actions}

    @field_validator("actions")
    @classmethod
    def _named(cls, actions: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [_flat(action) for action in actions[:MOST_ACTIONS]]


def _flat(action: dict[str, Any]) -> dict[str, Any]:
    """Also from {"click": {"ref": 1}}. A null is an argument that was left out."""
    if "action" not in action and len(action) == 1:
        ((name, arguments),) = action.items()
        action = {"action": name, **arguments} if isinstance(arguments, dict) else action
    if not isinstance(action.get("action"), str):
        raise ValueError("an action has no name")
    flat = {name: value for name, value in action.items() if value is not None}
    return flat | {name: int(flat[name]) for name in ("ref", "to") if str(flat.get(name)).isdecimal()}


def signatures(tools: Sequence[Tool]) -> list[str]:
    """A line for each tool; those with nothing to explain share one."""
    lines = []
    for description, group in groupby(
        sorted(tools, key=lambda t: bool(t.description)), lambda t: t.description
    ):
        calls = " ".join(f"{tool.name}({', '.join(tool.parameters)})" for tool in group)
        lines.append(f"{calls}: {description}" if description else calls)
    return lines


def reply_shape(tools: Sequence[Tool], elements: Sequence[Element] | None) -> type[Turn]:
    """Tools with the same parameters share a branch. With `elements`, a ref can only be one that fits."""
    branches: dict[str, dict[str, Any]] = {}
    for tool in tools:
        parameters = {name: _lean(schema) for name, schema in tool.properties.items()}
        if elements is not None and parameters.get("ref") == {"type": "integer"}:
            roles = ROLES_FOR.get(tool.name)
            refs = [element.ref for element in elements if roles is None or element.role in roles]
            if not refs:
                continue
            parameters = {**parameters, "ref": {"enum": refs}}
        branch = branches.setdefault(json.dumps(parameters), {"action": {"enum": []}, **parameters})
        branch["action"]["enum"].append(tool.name)
    reason: dict[str, Any] = {"type": "string"}
    actions = {"type": "array", "items": {"anyOf": [_object(branch) for branch in branches.values()]}}
    if elements is not None:
        reason["maxLength"] = _SMALL_REASON
        actions |= {"minItems": 1, "maxItems": _SMALL_ACTIONS}  # type: ignore[dict-item]
    else:
        for branch in branches.values():
            branch["action"]["type"] = "string"

    class Reply(Turn):
        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return _object({"reason": reason, "actions": actions})

    return Reply


def _lean(node: dict[str, Any]) -> dict[str, Any]:
    """Without the bounds and descriptions that the registry or the prompt already has."""
    options = node.get("anyOf", [])
    if options and all(option.keys() == {"type"} for option in options):
        return {"type": [option["type"] for option in options]}
    lean = {
        key: value for key, value in node.items() if key in ("type", "enum", "anyOf", "properties", "items")
    }
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    if "properties" in lean:
        lean["properties"] = {name: _lean(part) for name, part in lean["properties"].items()}
    return lean


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}
