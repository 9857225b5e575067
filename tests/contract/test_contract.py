"""The public contract, gathered from the code and compared with the text files beside this one."""

import inspect
import re
from collections import defaultdict
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path
from unittest.mock import MagicMock

from pydantic import BaseModel
from typer.core import TyperOption

from deepthink import agent, engine
from deepthink.agent.browsing.driving import Driver
from deepthink.agent.tools import commands as command_tools
from deepthink.agent.tools.toolbox import for_looking
from deepthink.app.cli.usage import choices_of, type_of
from deepthink.app.server.dialects.reading import Tuning
from deepthink.app.server.mcp.library import TEMPLATES
from deepthink.app.server.routes import application
from deepthink.engine import errors, plugins
from deepthink.engine.models.providers import PROVIDERS, Choice
from deepthink.engine.modes.modes import every_mode
from deepthink.engine.reasoning import calling
from deepthink.engine.reasoning.deep.options import GROUPS
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.settings import Settings
from deepthink.engine.settings_file import change_settings
from tests.contract.shapes import of_function, of_model, of_schema, of_value
from tests.contract.snapshot import REQUIRED
from tests.support.hosts import hosted
from tests.support.reference import every_command, every_payload

ROOT = Path(__file__).parents[2]
SOURCE = ("app", "agent", "browser", "engine")
METHODS = ("chat", "generate", "resume", "run_code", "subscribe")

# What Deepthink reads without the prefix, beside the providers' keys.
OTHERS_VARIABLES = ("OLLAMA_HOST", "OLLAMA_MODEL", "HF_ENDPOINT", "HF_HUB_DOWNLOAD_TIMEOUT")


def source_text():
    return "".join(path.read_text(encoding="utf-8") for top in SOURCE for path in (ROOT / top).rglob("*.py"))


def facts_of_parameters(command):
    arguments = [each for each in command.params if not isinstance(each, TyperOption)]
    for each in command.params:
        traits = {*(choices_of(each) or [type_of(each)]), *[REQUIRED] * each.required}
        if isinstance(each, TyperOption):
            names = [*each.opts, *each.secondary_opts]
            yield from ((name, traits | ({"repeatable"} if each.multiple else set())) for name in names)
        else:
            yield f"argument {arguments.index(each) + 1}", traits | ({"many"} if each.nargs != 1 else set())


def test_commands_and_their_flags(check):
    check(
        "commands",
        {f"deepthink {name}".strip(): dict(facts_of_parameters(each)) for name, each in every_command()},
    )


def test_exit_codes_and_causes(check):
    kinds = [each for each in vars(errors).values() if inspect.isclass(each) and issubclass(each, Exception)]
    causes = defaultdict(set)
    for kind in kinds:
        causes[kind.cause].add(f"exit {kind.exit_code}")
    check("errors", {"cause": causes})


def test_routes(check):
    routes = application(MagicMock(), MagicMock(), MagicMock()).routes
    headers = set(re.findall(r'"(x-deepthink-[a-z-]+)"', source_text()))
    facts = {
        "routes": {each.path: (each.methods or {"any"}) - {"HEAD"} for each in routes},
        "the `deepthink` object of a request": of_model(Tuning),
        "headers of a reply": dict.fromkeys(headers, frozenset()),
        "resources over MCP": {each.uri_template: {each.mime_type} for each in TEMPLATES},
    }
    check("server", facts)


async def test_tools(check, offline_home, open_engine, scripted, tmp_path, monkeypatch):
    change_settings(offline_home.settings, {"tools.desktop": True})
    monkeypatch.setattr(command_tools, "trusted_program", lambda name, _workspace: name)
    opened = await open_engine(**scripted.choice)
    own = (await for_looking(opened)).tools.values()
    facts = {f"agent {each.name}": of_schema(each.json_schema) for each in own}
    (tmp_path / "work").mkdir()
    async with hosted(opened, tmp_path / "work", tools="full", commands=True, desktop=True) as host:
        served = (await host.client.list_tools()).tools
    facts |= {f"mcp {each.name}": of_schema(each.input_schema) for each in served}
    actions = Driver(MagicMock(), MagicMock(), "en")._registry.tools.values()
    check("tools", facts | {f"drive {each.name}": of_schema(each.json_schema) for each in actions})


def test_modes(check):
    facts = {}
    for name, mode in every_mode().items():
        facts[f"{name} takes"] = of_model(mode.input)
        result = mode.solve(mode.input.model_validate(mode.example)).result
        facts[f"{name} gives for its example"] = of_value(result, opaque=result.keys())
    check("modes", facts)


def test_events(check):
    def own_fields(payload):
        """The options that a run began with are its own record, and may change with the code."""
        shape = of_model(payload, is_input=False)
        return {name: traits for name, traits in shape.items() if not name.startswith("options.")}

    check("events", {f"{each.type}, version {each.version}": own_fields(each) for each in every_payload()})


def test_settings_and_variables(check, monkeypatch):
    choosing = {
        "DEEPTHINK_PROVIDER": "lmstudio",
        "DEEPTHINK_MODEL": "m",
        "DEEPTHINK_BASE_URL": "http://m.test",
    }
    for name, value in choosing.items():
        monkeypatch.setenv(name, value)
    assert Choice.resolve(Settings(), None, None, None) == Choice.of(*choosing.values())
    text = source_text()
    variables = {*choosing, *re.findall(r"DEEPTHINK_[A-Z_]*[A-Z]\b", text)}
    variables |= {each for each in OTHERS_VARIABLES if f'"{each}"' in text}
    variables |= {each.envvar for _, command in every_command() for each in command.params if each.envvar}
    facts = {
        "settings.toml": of_model(Settings),
        "environment": dict.fromkeys(variables - {"DEEPTHINK_DEBUG"}, frozenset()),
        "providers": {name: {each.key_variable} - {None} for name, each in PROVIDERS.items()},
    }
    check("settings", facts)


def facts_of_name(owner, thing):
    names = vars(calling) | vars(import_module("deepthink.engine.sandbox.sandbox"))
    if inspect.isfunction(thing):
        yield owner, of_function(thing)
    elif inspect.ismodule(thing):
        yield owner, {}
    elif issubclass(thing, BaseModel):
        yield owner, of_model(thing, is_input=owner.startswith(plugins.__name__))
    elif issubclass(thing, Exception):
        bases = {
            each.__name__ for each in thing.__mro__[1:] if each.__name__ in (*engine.__all__, "Exception")
        }
        yield owner, {"(is a)": bases} | {name: set() for name in ("cause", "run") if hasattr(thing, name)}
    else:
        shape = of_function(thing if is_dataclass(thing) else thing.__init__, names)
        yield owner, {name: traits for name, traits in shape.items() if name != "running"}
        for method in () if is_dataclass(thing) else METHODS:
            yield f"{owner}.{method}", of_function(getattr(thing, method), names)


def test_python_names(check):
    facts = {}
    for module in (engine, agent, plugins):
        for name in module.__all__:
            facts.update(facts_of_name(f"{module.__name__}.{name}", getattr(module, name)))
    # It has parameters of its own for the first three, and takes a deep search's sizes by their own names.
    apart = ("type", "json_schema", "tools", *GROUPS)
    keywords = {
        name: each for name, each in of_model(ReasoningOptions).items() if name.split(".")[0] not in apart
    }
    for group in GROUPS.values():
        keywords |= of_model(group)
    check("python", facts | {"more keywords of generate": keywords})
