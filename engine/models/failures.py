"""A provider's failure, as one sentence that says whose turn it is."""

import json
import re
from contextlib import suppress

from deepthink.engine.errors import DeepthinkError, ModelError, ModelUnreachable, ReplyError
from deepthink.engine.models.calls import Failure
from deepthink.engine.models.keys import Source
from deepthink.engine.models.providers import Choice

_BAD_KEY = re.compile(r"api.?key.{0,12}(not valid|invalid)|(invalid|incorrect).{0,12}api.?key", re.IGNORECASE)
_IMAGES = re.compile(
    r"image_url|image input|(support|accept)\w* (for )?(image|vision)|multimodal", re.IGNORECASE
)
_TOO_LONG = re.compile(r"context.(length|size|window)|max\w*.tokens|too (long|large)", re.IGNORECASE)
_LIMIT = re.compile(r"max\w*.tokens", re.IGNORECASE)
_NEWER_NAME = re.compile(r"\buse\W+max_completion_tokens", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low")


class TooLong(ReplyError):
    """The request does not fit the model's context."""


class Refused(ModelError):
    """The server found fault with the request."""


class KeyWanted(ModelError):
    """The server was sent no key, or a wrong one."""


class UnknownModel(ModelError):
    """The server has no model of that name."""


class Limited(ModelUnreachable):
    """The provider takes no more requests for now."""

    retry_after: float | None = None


def is_about_the_limit(failure: Failure) -> bool:
    """Whether the limit on the reply's tokens may be more than the model can write."""
    return is_about_length(failure) and bool(_LIMIT.search(failure.detail))


def is_about_length(failure: Failure) -> bool:
    is_too_long = _TOO_LONG.search(failure.detail) and not is_about_the_limits_name(failure)
    return failure.status in (400, 413, 422) and bool(is_too_long)


def is_about_the_limits_name(failure: Failure) -> bool:
    """OpenAI's newer models refuse `max_tokens`, and litellm renames it only for those that it knows."""
    return bool(_NEWER_NAME.search(failure.detail))


def is_about_the_request(failure: Failure) -> bool:
    """Some servers answer an option that they lack with 500, and OpenRouter answers tools with 404."""
    lacks_tools = failure.status == 404 and "support tool use" in failure.detail
    return (lacks_tools or failure.status in (400, 415, 422, 500, 501)) and not (
        is_about_the_account(failure) or _is_about_images(failure)
    )


def is_about_the_account(failure: Failure) -> bool:
    """Whether another key might do better."""
    return _is_about_the_key(failure) or _is_about_credit(failure) or failure.status == 429


def _is_about_credit(failure: Failure) -> bool:
    """Claude answers an empty account with 400, and OpenAI with 429."""
    return failure.status == 402 or bool(_NO_CREDIT.search(failure.detail))


def _is_about_images(failure: Failure) -> bool:
    return failure.status is not None and failure.status != 429 and bool(_IMAGES.search(failure.detail))


def _is_about_the_key(failure: Failure) -> bool:
    """Gemini and Grok answer a wrong key with 400."""
    return failure.status in (401, 403) or bool(_BAD_KEY.search(failure.detail))


def explain(failure: Failure, choice: Choice, key_source: Source | None) -> DeepthinkError:
    """A `ModelUnreachable` may pass, and a `ReplyError` is about this request alone; no other will."""
    provider, model, base_url = choice.provider, choice.model, choice.base_url
    who = provider.title if provider.hosted else f"The model server at {base_url}"
    said = _gist(failure.detail)
    if failure.status is None and "CERTIFICATE" in failure.detail.upper():
        return ModelError(f"The certificate of {base_url} is not trusted; add it to the system's store.")
    if failure.status is None:
        remedy = "your connection" if provider.hosted else "that it is running"
        return ModelUnreachable(f"{who} does not answer; check {remedy}, or choose another model.")
    if _is_about_the_key(failure):
        if key_source == "environment":
            return KeyWanted(f"{who} did not accept the key in {provider.key_variable}; correct it there.")
        command = f"deepthink keys set {provider.name}" + f" --base-url {base_url}" * (
            base_url != provider.base_url
        )
        problem = "did not accept the key" if key_source else "wants a key"
        return KeyWanted(f"{who} {problem}; enter the right one in Settings or with `{command}`.")
    if is_about_length(failure):
        return TooLong(f"{who} found the request too long ({said}); give the model a larger context.")
    if _is_about_images(failure):
        return Refused(
            f"{model} did not take the picture ({said}); choose a model that sees, for the role “vision”."
        )
    if failure.status == 404:
        return UnknownModel(f"{who} does not know the model “{model}”; check its name and the base URL.")
    if _is_about_credit(failure):
        return ModelError(f"{who} says that the account has no credit; add some, or choose another model.")
    if failure.status == 429:
        return _limited(f"{who} is limiting requests; wait a little and try again.", failure)
    if failure.status >= 500 or failure.status == 408:
        return ModelUnreachable(f"{who} failed ({said}); try again, or choose another model.")
    return Refused(f"{who} refused the request ({said}); check the model's name, or choose another.")


def long_wait(failure: Failure, choice: Choice) -> Limited:
    title = choice.provider.title
    return _limited(f"{title} asks for a wait of {failure.retry_after:.0f} seconds; try again then.", failure)


def _limited(sentence: str, failure: Failure) -> Limited:
    error = Limited(sentence)
    error.retry_after = failure.retry_after
    return error


def _gist(detail: str) -> str:
    with suppress(ValueError, KeyError, TypeError):
        error = json.loads(detail)["error"]
        detail = str(error["message"] if isinstance(error, dict) else error)
    line = " ".join(re.sub(r"<[^>]*>", " ", detail).split())
    return re.split(r"(?<=\w)\. ", line)[0][:160].rstrip(".") or "no reason given"
