"""Keeping a request's keys out of what its server answers, since that is shown and stored."""

from dataclasses import replace

from deepthink.engine.echoes import echoes
from deepthink.engine.models.calls import Delta, Reply, Request

_MASK = "…"
# A shorter key is often a word that stands in for one, such as "lm-studio", and a reply may well use it.
_SHORTEST_IN_A_REPLY = 16
_SHORTEST_IN_A_HEADER = 9


def without_keys(detail: str, request: Request) -> str:
    """A failure's text, in which a key may also be escaped, encoded or cut short."""
    for key in _keys_of(request):
        for start, end in reversed(list(echoes(key, detail))):
            detail = detail[:start] + _MASK + detail[end:]
    return detail


class Hiding:
    """For one reply, since some gateways give their error as its text. The start of a key is held back."""

    def __init__(self, key: str | None) -> None:
        self._key = key if key and len(key) >= _SHORTEST_IN_A_REPLY else ""
        self._held = Delta("")

    def feed(self, delta: Delta) -> list[Delta]:
        if not self._key:
            return [delta]
        before = self.end() if delta.thinking != self._held.thinking else []
        text = (self._held.text + delta.text).replace(self._key, _MASK)
        starts = range(max(0, len(text) - len(self._key)), len(text) + 1)
        clear = next(start for start in starts if self._key.startswith(text[start:]))
        self._held = replace(delta, text=text[clear:])
        return [*before, replace(delta, text=text[:clear])]

    def end(self) -> list[Delta]:
        held, self._held = self._held, Delta("")
        return [held] if held.text else []

    def whole(self, reply: Reply) -> Reply:
        if self._key and self._key in (written := reply.model_dump_json()):
            return Reply.model_validate_json(written.replace(self._key, _MASK))
        return reply


def _keys_of(request: Request) -> list[str]:
    words = [word for value in request.headers.values() for word in value.split()]
    return [*filter(None, [request.key]), *(word for word in words if len(word) >= _SHORTEST_IN_A_HEADER)]
