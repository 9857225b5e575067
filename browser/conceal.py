"""Secrets that were typed into pages, and keeping them out of all that leaves the browser."""


class Concealer:
    def __init__(self) -> None:
        self._secrets: dict[str, tuple[str, str | None]] = {}

    @property
    def values(self) -> list[str]:
        return list(self._secrets)

    def add(self, value: str, placeholder: str = "••••", origin: str | None = None) -> None:
        """A secret with an `origin` is sent to no other."""
        if value:
            self._secrets.setdefault(value, (placeholder, origin))

    def hide(self, text: str) -> str:
        for value, (placeholder, _) in self._secrets.items():
            text = text.replace(value, placeholder)
        return text
