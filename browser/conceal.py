"""Secrets that were typed into pages, and keeping them out of all that leaves the browser."""

import re
from typing import NamedTuple

from deepthink.engine.echoes import echoes
from deepthink.engine.web.addresses import Origin

MASK = "••••"


class _Secret(NamedTuple):
    placeholder: str
    origins: frozenset[Origin]


class Concealer:
    """Other threads may read it while the loop adds to it."""

    def __init__(self) -> None:
        self._secrets: dict[str, _Secret] = {}

    @property
    def values(self) -> list[str]:
        return list(self._secrets)

    @property
    def has_bound(self) -> bool:
        return any(secret.origins for secret in self._secrets.values())

    def add(self, value: str, placeholder: str = MASK, origin: str | None = None) -> None:
        """A secret with an `origin` is sent to no other, unless it is added for that one too."""
        if value:
            known = self._secrets.get(value, _Secret(MASK, frozenset()))
            origins = known.origins | {Origin.of(origin)} if origin else known.origins
            secret = _Secret(placeholder if known.placeholder == MASK else known.placeholder, origins)
            self._secrets = {**self._secrets, value: secret}

    def hide(self, text: str) -> str:
        secrets = self._secrets
        # A placeholder may hold a word that is a secret too, and must come out as it went in.
        marks = {secret.placeholder for secret in secrets.values()}
        found = [(*match.span(), mark) for mark in marks for match in re.finditer(re.escape(mark), text)]
        for value, secret in secrets.items():
            found += [(*span, secret.placeholder) for span in echoes(value, text)]
        parts, done = [], 0
        for start, end, mark in sorted(found, key=lambda span: (span[0], -span[1])):
            if start >= done:
                parts += [text[done:start], mark]
            done = max(done, end)
        return "".join(parts) + text[done:]

    def placeholder_of(self, value: str) -> str | None:
        secret = self._secrets.get(value)
        return secret.placeholder if secret is not None and secret.placeholder != MASK else None

    def misplaced(self, text: str, origin: Origin) -> str | None:
        """The placeholder of a secret in `text` that `origin` may not have."""
        for value, secret in self._secrets.items():
            if secret.origins and origin not in secret.origins and any(echoes(value, text)):
                return secret.placeholder
        return None
