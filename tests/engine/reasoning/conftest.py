import pytest

from tests.support.model import last_words

APPROACHES = {
    "JavaScript": "script",
    "direct way": "function",
    "Python function": "function",
    "symbolically": "equations",
    "no formula": "search",
}


@pytest.fixture
def programs(scripted):
    """Scripts the program that each approach writes, or several in turn, and the worked answer."""

    def script(worked="Answer: 0", **sources):
        def answer(request):
            first = request["messages"][0]
            name = next(
                (
                    name
                    for sign, name in APPROACHES.items()
                    if first["role"] == "system" and sign in first["content"]
                ),
                None,
            )
            if name is None:
                return worked(last_words(request)) if callable(worked) else worked
            source = sources.get(name, "")
            return f"Here:\n```\n{source.pop(0) if isinstance(source, list) else source}\n```"

        scripted.script |= {"chat": answer, "formal": {"computable": True, "statement": "Find 6 * 7."}}

    return script
