import pytest

from deepthink.engine.errors import InputError
from deepthink.engine.models.providers import Choice
from deepthink.engine.settings import Settings

STORED = Settings(provider="lmstudio", model="stored", base_url="http://127.0.0.1:9/v1")


def resolved(settings, *flags):
    choice = Choice.resolve(settings, *flags)
    return choice.provider.name, choice.model, choice.base_url


def test_flag_then_environment_then_settings_then_the_built_in_model(monkeypatch):
    assert resolved(Settings(), None, None, None) == ("builtin", None, None)
    assert resolved(STORED, None, None, None) == ("lmstudio", "stored", STORED.base_url)
    monkeypatch.setenv("DEEPTHINK_MODEL", "exported")
    assert resolved(STORED, None, None, None)[1] == "exported"
    assert resolved(STORED, None, "flagged", None) == ("lmstudio", "flagged", STORED.base_url)


def test_another_provider_does_not_inherit_the_stored_model_or_address():
    assert resolved(STORED, "builtin", None, None) == ("builtin", None, None)
    assert resolved(STORED, "openai", None, None)[2] == "https://api.openai.com/v1"


@pytest.mark.parametrize(
    ("host", "expected"),
    [("0.0.0.0", "http://127.0.0.1:11434"), ("box:99", "http://box:99"), ("https://box/v1/", "https://box")],
)
def test_ollamas_own_variable(monkeypatch, host, expected):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert Choice.of("ollama").base_url == expected


@pytest.mark.parametrize(
    "arguments",
    [
        ("nobody",),
        ("openai-compat",),
        ("openai", None, "ftp://box"),
        ("openai", None, "http://me:secret@box"),
    ],
)
def test_a_choice_that_cannot_work_is_bad_input(arguments):
    with pytest.raises(InputError) as raised:
        Choice.of(*arguments)
    assert "secret" not in str(raised.value)
