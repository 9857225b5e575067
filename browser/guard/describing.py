"""A held request as the user sees it, and as an approval binds it. These functions block."""

import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from deepthink.browser.conceal import MASK, Concealer
from deepthink.browser.guard.bodies import BODY, Field, Outgoing, digest
from deepthink.engine.runs.requests import Request
from deepthink.engine.text import shorten
from deepthink.engine.web.addresses import Origin

FINGERPRINT = "(fingerprint of what is concealed)"

_LONGEST_VALUE = 2000
_LONGEST_TEXT = 400
_MOST_VALUES = 200
_DAY = 86_400
_TOKEN = re.compile(
    r".*(csrf|xsrf|idempoten|antiforgery|captcharesponse|turnstileresponse).*|(.*(?<!an)|)nonce"
    r"|(authenticity|requestverification|form|security|wpedit)token|form(key|buildid)|sesskey"
    r"|viewstate(generator)?|eventvalidation"
)
# These may as well name a thing, so they count only if they are long enough to be random.
_MAYBE_TOKEN = re.compile(r"(request|correlation|trace|clientmutation)id")
_CLOCK = re.compile(r"(client|request|form)?(timestamp|ts)|sentat|clienttime|cachebuster")
# These may as well be a choice, so they count only if they hold the present moment.
_MAYBE_CLOCK = ("", "t", "time", "now", "createdat", "renderedat")
_PASSWORD = re.compile(r"pass(word|wd|wort|code|phrase)|kennwort|\b(pass|pwd?|pin|otp|cvv|cvc)\b")
_CARD = re.compile(r"\b(card|cc) ?(number|num|no)\b|\bsecurity ?code\b|kartennummer|prüfnummer")
_VERBS = {"DELETE": "Delete what is at", "PUT": "Save data at", "PATCH": "Change what is at", "GET": "Load"}


def is_one_time(field: Field) -> bool:
    """Whether a field differs each time that the same form is filled in the same way."""
    name, value = "".join(field.words), field.value
    if field.opaque or re.search(r"[\s@]", value):
        return False
    if name == "token":
        return field.name.startswith("_")
    if _MAYBE_TOKEN.fullmatch(name):
        return len(value) >= 16 and not value.isdigit()
    if _CLOCK.fullmatch(name):
        return _is_now(value) or bool(re.fullmatch(r"\d{1,8}(\.\d+)?", value))
    return bool(_TOKEN.fullmatch(name)) or (name in _MAYBE_CLOCK and _is_now(value, 600))


def _is_now(value: str, within: float = _DAY) -> bool:
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", value):
        return abs(int(value[:10]) - time.time()) < within
    if re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)", value):
        with suppress(ValueError):
            return abs(datetime.fromisoformat(value).timestamp() - time.time()) < within
    return False


def sending(
    outgoing: Outgoing, source: str, secrets: Concealer, secret_names: Collection[str], *, is_form: bool
) -> Request:
    path = secrets.hide(outgoing.path)
    verb = "Send a form to" if is_form else _VERBS.get(outgoing.method, "Send data to")
    in_address = [field._replace(name=f"?{field.name}") for field in outgoing.query]
    fields = [*in_address, *outgoing.content] if outgoing.is_write else outgoing.query
    return Request(
        kind="send",
        action=f"{verb} {shorten(path, 80)}",
        origin=str(outgoing.origin),
        source=source,
        target=f"{outgoing.method} {outgoing.origin}{path}",
        values=_values(fields, secrets, secret_names, str(outgoing.origin)),
    )


def visiting(url: str, source: str, secrets: Concealer) -> Request:
    origin = Origin.of(url)
    return Request(
        kind="visit",
        action=f"Go to {origin}, a site that you did not name, after reading private pages",
        origin=str(origin),
        source=source,
        target=secrets.hide(url),
    )


def _values(
    fields: list[Field], secrets: Concealer, secret_names: Collection[str], salt: str
) -> dict[str, str]:
    values: dict[str, str] = {}
    concealed, counts = [], Counter[str]()
    for field in fields:
        if is_one_time(field) and secrets.hide(field.value) == field.value:
            continue
        if (shown := secrets.placeholder_of(field.value)) is None:
            is_secret = field.name in secret_names or _is_secret(field)
            shown = MASK if is_secret and field.value else secrets.hide(field.value)
            # So few values are possible for a short code that even a short fingerprint would give it away.
            if shown != field.value and not re.fullmatch(r"\d{1,6}", field.value):
                concealed.append(field.value)
        name = label = _short(secrets.hide(field.name), _LONGEST_TEXT)
        while label in values:
            counts[name] += 1
            label = f"{name} ({counts[name] + 1})"
        values[label] = _short(shown, _LONGEST_TEXT if field.name == BODY else _LONGEST_VALUE)
    if rest := list(values.items())[_MOST_VALUES:]:
        values = dict(list(values.items())[:_MOST_VALUES])
        values[f"({len(rest):,} more)"] = digest(json.dumps(rest).encode())
    return {**values, FINGERPRINT: _fingerprint(concealed, salt)} if concealed else values


def _is_secret(field: Field) -> bool:
    name = " ".join(field.words)
    return bool(_PASSWORD.search(name) or _CARD.search(name)) or _is_card_number(field.value)


def _is_card_number(value: str) -> bool:
    """By its length, its first digit and Luhn's check."""
    digits = re.sub("[ -]", "", value)
    if not re.fullmatch(r"[2-6][0-9]{14,15}", digits):
        return False
    weighted = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0


def _short(text: str, length: int) -> str:
    # JSON can hold half a surrogate pair, which nothing can store.
    data = text.encode(errors="backslashreplace")
    text = data.decode()
    return text if len(text) <= length else f"{text[:length]}… ({len(text):,} characters, {digest(data)})"


def _fingerprint(values: list[str], salt: str) -> str:
    """It is stored, so it is slow to compute, and too short to single a password out among many guesses."""
    return hashlib.scrypt(json.dumps(values).encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=2).hex()
