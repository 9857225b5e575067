"""How an action on a page ended."""

from dataclasses import dataclass, replace

from deepthink.engine.errors import DeepthinkError, ProxyFailed, Unreachable
from deepthink.engine.evidence.observations import Observation


@dataclass(frozen=True)
class Outcome:
    """`text` says what was observed. `unreachable` means that the name, connection or proxy failed."""

    ok: bool
    text: str
    unreachable: bool = False
    observed: tuple[Observation, ...] = ()

    @classmethod
    def of(cls, error: DeepthinkError) -> "Outcome":
        return cls(False, str(error), isinstance(error, Unreachable | ProxyFailed))

    @classmethod
    def seen(cls, observation: Observation) -> "Outcome":
        return cls(observation.ok, observation.text, observed=(observation,))

    def joined(self, other: "Outcome") -> "Outcome":
        """Both in turn, which is ok only if each is."""
        text, observed = f"{self.text} {other.text}".strip(), self.observed + other.observed
        return Outcome(self.ok and other.ok, text, self.unreachable or other.unreachable, observed)

    def after(self, sentence: str) -> "Outcome":
        """The same outcome, with something that happened first."""
        return replace(self, text=f"{sentence} {self.text}".strip())


class PageError(DeepthinkError):
    """One page cannot be read or does not answer. The browser goes on."""
