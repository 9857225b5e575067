"""Proof of a deed: a request that the site accepted, or a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urlsplit

from deepthink.agent.browsing.task.demands import Deed, says
from deepthink.agent.browsing.task.events import Noticed, Resumed, StepTaken
from deepthink.agent.browsing.task.record import TaskRecord
from deepthink.agent.browsing.task.sites import is_same_site, site_of
from deepthink.browser.view import View
from deepthink.engine.evidence.observations import Observation
from deepthink.engine.text import shorten

_TOP_OF_A_PAGE = 600
_LONGEST_LINE = 200
_IN_WORDS: dict[Deed, str] = {
    "buy": "an order or booking",
    "delete": "a removal or cancellation",
    "send": "a form or message",
    "sign_in": "a sign-in",
    "change": "such a change",
}


class Doubt(Exception):
    """Why a task is not confirmed, as a sentence."""


@dataclass(frozen=True)
class Send:
    """`label` and `row` are of the button that set it off, and `effect` is what the page showed next."""

    observation: Observation
    label: str
    row: str
    effect: str
    after_a_password: bool
    after_input: bool
    after_a_file: bool

    @property
    def cause(self) -> str:
        return f"{self.label} {urlsplit(self.observation.subject).path}"

    @property
    def acknowledgement(self) -> list[Observation]:
        """The line in which the page reports success. It proves nothing, but may say what was ordered."""
        lines = (line.strip("# ") for line in self.effect.splitlines())
        told = [shorten(line, _LONGEST_LINE) for line in lines if _reports_success(line)]
        return [Observation(kind="appeared", text=f"“{line}”", value=line) for line in told[:1]]


class Deeds:
    def __init__(self, record: TaskRecord, view: View, page: str) -> None:
        """`view` and `page` are the screen and the whole text at the task's end."""
        self._record = record
        self._view = view
        self._has_unsent_input = False
        self.sends = list(self._sends(page))

    def proof_of(self, deed: Deed, site: str = "") -> list[Observation]:
        """With a `site`, only a request that went to it counts."""
        if deed == "download":
            if files := [each for each in self._record.observed if each.kind == "download" and each.ok]:
                return files[-1:]
            raise Doubt("No file was seen to be downloaded.")
        sends = [send for send in self._sends_to(site) if send.observation.ok and _amounts_to(send, deed)]
        where = site_of(site) or "the site"
        if not sends and deed == "upload":
            raise Doubt(f"No file was seen to be sent to {where}.")
        if not sends:
            raise Doubt(f"Nothing was seen to be sent to {where} that amounts to {_IN_WORDS[deed]}.")
        if deed in ("send", "change") and self._has_unsent_input:
            raise Doubt("Fields were filled in after the last form was sent.")
        if deed == "sign_in" and sends[-1] is self.sends[-1] and self._asks_for_a_password():
            raise Doubt("After the sign-in, the page still asks for a password.")
        return [sends[-1].observation, *sends[-1].acknowledgement]

    def refuse_failures(self) -> None:
        """A failed request stands until the same button has sent the same one with success."""
        latest = {(send.observation.subject, send.label, send.row): send for send in self.sends}
        for send in latest.values():
            if not send.observation.ok and not self._is_made_good(send):
                raise Doubt(send.observation.text)

    def refuse_complaints(self, site: str) -> None:
        """Many sites refuse a form with HTTP 200 and a message."""
        sends = self._sends_to(site)
        effect = sends[-1].effect if sends else ""
        is_thanked = _reports_success(effect)
        for line in effect.replace(". ", ".\n").splitlines():
            complains = says(line, "failed") or (says(line, "amiss") and not is_thanked)
            if complains and not says(line, "conditions"):
                raise Doubt(f"After the form was sent, the page said: “{line.strip()[:200]}”")

    def _sends_to(self, site: str) -> list[Send]:
        return [send for send in self.sends if not site or is_same_site(send.observation.subject, site)]

    def _is_made_good(self, failed: Send) -> bool:
        """By Enter in place of the button, by the other way round, or by its answer coming late."""
        later = takewhile(lambda send: send is not failed, reversed(self.sends))
        same = (send for send in later if send.observation.subject == failed.observation.subject)
        return any(send.observation.ok and not (send.label and failed.label) for send in same)

    def _asks_for_a_password(self) -> bool:
        return any(each.kind == "password" and not each.covered for each in self._view.elements)

    def _sends(self, page: str) -> Iterator[Send]:
        history = self._record.history
        events = [each for each in history if isinstance(each, StepTaken | Noticed | Resumed)]
        last = max((at for at, each in enumerate(events) if _seen(each, "sent")), default=None)
        password = filled = file = False
        label = row = ""
        for at, event in enumerate(events):
            if isinstance(event, Resumed):
                password = filled = file = False
                continue
            if isinstance(event, StepTaken) and event.action not in ("dialog", "wait"):
                target = event.landmarks.get("ref")
                label, row = (target.name, target.context) if target and event.action != "type" else ("", "")
                is_input = (
                    event.ok and bool(_seen(event, "value")) and not (target and target.role == "searchbox")
                )
                filled |= is_input
                password |= is_input and bool(target and target.kind == "password")
                file |= event.ok and bool(_seen(event, "upload"))
            if sent := _seen(event, "sent"):
                after = events[at:] if at == last else [event]
                shown = [each.value for one in after for each in _seen(one, "appeared", "dialog")]
                if at == last and any(_seen(one, "opened") for one in after):
                    shown.append(page[:_TOP_OF_A_PAGE])
                for each in sent:
                    yield Send(each, label, row, _without_advertising(shown), password, filled, file)
                if any(each.ok for each in sent):
                    password = filled = file = False
        self._has_unsent_input = filled


def _seen(event: StepTaken | Noticed | Resumed, *kinds: str) -> list[Observation]:
    return [] if isinstance(event, Resumed) else [each for each in event.observed if each.kind in kinds]


def _without_advertising(texts: list[str]) -> str:
    """What customers "also bought" is no report of an order."""
    lines = "\n".join(texts).replace(" / ", "\n").splitlines()
    return "\n".join(line for line in lines if not says(line, "advertising"))


def _reports_success(text: str) -> bool:
    return any(says(text, f"claims_{deed}") for deed in ("buy", "delete", "send"))


def _amounts_to(send: Send, deed: Deed) -> bool:
    # A form with a password may also be a registration, and a sign-in may go without one.
    is_sign_in = says(send.cause, "to_sign_in") or (send.after_a_password and not says(send.cause, "to_send"))
    if deed == "sign_in":
        return send.after_a_password
    if deed == "upload":
        return send.after_a_file
    if is_sign_in or (says(send.cause, "consenting") and not send.after_input):
        return False
    is_final = not says(send.label, "onward")
    if deed == "buy":
        return (says(send.label, "to_buy") and is_final) or says(send.effect, "claims_buy")
    if deed == "delete":
        return says(send.cause, "to_delete") or says(send.effect, "claims_delete")
    is_named = says(send.cause, "to_send") or says(send.effect, "claims_send")
    return (is_final or is_named) and (deed == "change" or send.after_input or is_named)
