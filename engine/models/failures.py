"""A provider's failure, as one sentence that says whose turn it is."""

import json
import re
from contextlib import suppress

from deepthink.engine.errors import ModelError, ModelUnreachable
from deepthink.engine.models.completion import Failure
from deepthink.engine.models.providers import Provider

_BAD_KEY = re.compile(r"api.?key.{0,12}(not valid|invalid)|(invalid|incorrect).{0,12}api.?key", re.IGNORECASE)


def is_about_the_key(failure: Failure) -> bool:
    """Gemini and Grok answer a wrong key with 400."""
    return failure.status in (401, 403) or bool(_BAD_KEY.search(failure.detail))


def explain(failure: Failure, provider: Provider, model: str, base_url: str) -> ModelError:
    """A `ModelUnreachable` may pass, so it is worth another try; any other error will not."""
    who = provider.title if provider.hosted else f"The model server at {base_url}"
    said = _gist(failure.detail)
    if failure.status is None and "CERTIFICATE" in failure.detail.upper():
        return ModelError(f"The certificate of {base_url} is not trusted; add it to the system's store.")
    if failure.status is None:
        remedy = "your connection" if provider.hosted else "that it is running"
        return ModelUnreachable(f"{who} does not answer; check {remedy}, or choose another model.")
    if is_about_the_key(failure):
        return ModelError(
            f"{who} did not accept the key; enter the right one in Settings "
            f"or with `deepthink keys set {provider.name}`."
        )
    if failure.status == 404:
        return ModelError(f"{who} does not know the model “{model}”; check its name and the base URL.")
    if failure.status == 402 or "insufficient_quota" in failure.detail:
        return ModelError(f"{who} says that the account has no credit; add some, or choose another model.")
    if failure.status == 429:
        return ModelUnreachable(f"{who} is limiting requests; wait a little and try again.")
    if failure.status >= 500 or failure.status == 408:
        return ModelUnreachable(f"{who} failed ({said}); try again, or choose another model.")
    return ModelError(f"{who} refused the request ({said}); check the model's name, or choose another.")


def _gist(detail: str) -> str:
    with suppress(ValueError, KeyError, TypeError):
        error = json.loads(detail)["error"]
        detail = str(error["message"] if isinstance(error, dict) else error)
    line = " ".join(re.sub(r"<[^>]*>", " ", detail).split())
    return re.split(r"(?<=\w)\. ", line)[0][:160].rstrip(".") or "no reason given"
