import json
from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from deepthink.engine.errors import ReplyError
from deepthink.engine.models.structured import parse, strict_schema


class Answer(BaseModel):
    title: str


@pytest.mark.parametrize(
    ("text", "thinking"),
    [
        ('```json\n{"title": "yes"}\n```', ""),
        ('Sure {happily}! Here it is: {"title": "yes"} I hope {that} helps.', ""),
        ('<think>Maybe {"title": "no"}.</think>{"title": "yes"}', ""),
        ('First {"title": "no"}, but on reflection {"title": "yes"}', ""),
        ("", 'I shall answer {"title": "yes"}'),
        ("{'title': 'yes',}", ""),
        ('{"title": "yes', ""),
        ('[{"title": "yes"}]', ""),
    ],
)
def test_replies_as_models_write_them(text, thinking):
    assert parse(Answer, text, thinking).title == "yes"


@pytest.mark.parametrize(("text", "cause"), [(" ", "empty"), ("No.", "no JSON"), ('{"a": 1}', "title")])
def test_an_unusable_reply_says_why(text, cause):
    with pytest.raises(ReplyError, match=cause):
        parse(Answer, text)


@given(st.text(), st.text(alphabet="abc {}.\n`"), st.text(alphabet="abc {}.\n`"))
def test_any_value_is_found_in_any_prose(value, before, after):
    assert parse(Answer, f"{before}{json.dumps({'title': value})}{after}").title == value


@given(st.text(alphabet='{}[]":,\\ title0\n'))
def test_no_reply_raises_anything_else(text):
    with suppress(ReplyError):
        assert isinstance(parse(Answer, text).title, str)


def test_the_schema_is_in_the_form_that_strict_providers_take():
    class Outer(BaseModel):
        kind: Literal["one"]
        inner: list[Answer] = []

    schema = strict_schema(Outer)
    inner = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
    assert schema["required"] == ["kind", "inner"]
    assert schema["properties"]["kind"] == {"type": "string", "enum": ["one"]}
    assert schema["properties"]["inner"] == {
        "type": "array",
        "items": inner | {"additionalProperties": False},
    }
