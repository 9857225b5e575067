"""How an action on a page ended."""

from dataclasses import dataclass, replace

from deepthink.engine.errors import CertificateFailed, DeepthinkError, ProxyFailed, Unreachable
from deepthink.engine.evidence.observations import Observation


@dataclass(frozen=True)
class Outcome:
    """`text` says what was observed.

    `unreachable` means that the name, connection or proxy failed, and `untrusted` that the certificate did.
    """

    ok: bool
    text: str
    unreachable: bool = False
    observed: tuple[Observation, ...] = ()
    untrusted: bool = False

    @classmethod
    def of(cls, error: DeepthinkError) -> "Outcome":
        unreachable = isinstance(error, Unreachable | ProxyFailed)
        return cls(False, str(error), unreachable, untrusted=isinstance(error, CertificateFailed))

    @classmethod
    def seen(cls, observation: Observation) -> "Outcome":
        return cls(observation.ok, observation.text, observed=(observation,))

    def joined(self, other: "Outcome") -> "Outcome":
        """Both in turn, which is ok only if each is."""
        text, observed = f"{self.text} {other.text}".strip(), self.observed + other.observed
        unreachable, untrusted = self.unreachable or other.unreachable, self.untrusted or other.untrusted
        return Outcome(self.ok and other.ok, text, unreachable, observed, untrusted)

    def after(self, sentence: str) -> "Outcome":
        """The same outcome, with something that happened first."""
        return replace(self, text=f"{sentence} {self.text}".strip())


class PageError(DeepthinkError):
    """One page cannot be read or does not answer. The browser goes on."""
