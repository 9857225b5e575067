"""What a caller gives as the question, checked and brought into one form."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deepthink.engine.errors import InputError
from deepthink.engine.files import expanded
from deepthink.engine.prompts import Message
from deepthink.engine.text import storable

Prompt = str | Sequence[Mapping[str, Any]]
Image = bytes | str | Path

_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif"}
_LARGEST_IMAGE = 20_000_000


def as_messages(prompt: Prompt, system: str | None = None, images: Sequence[Image] = ()) -> list[Message]:
    """It may read files. `images` go with the last message, which must be the user's."""
    turns = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    try:
        messages = [_message(turn) for turn in turns]
    except (KeyError, TypeError, AttributeError):
        raise InputError("The messages cannot be used; give each a role and a content.") from None
    if not messages or messages[-1]["role"] != "user":
        raise InputError("There is nothing to answer; give text, or messages that end with the user's.")
    if images:
        messages[-1]["images"] = [*messages[-1].get("images", ()), *map(image_url, images)]
    if not (messages[-1]["content"].strip() or messages[-1].get("images")):
        raise InputError("There is nothing to answer; give some text.")
    return [Message(role="system", content=storable(system)), *messages] if system else messages


def image_url(image: Image) -> str:
    """A `data:` URL, from a picture's bytes, its path, or such a URL."""
    if isinstance(image, str) and image.startswith("data:image/"):
        return image
    name, content = ("The image", image) if isinstance(image, bytes) else (f"“{image}”", _read(Path(image)))
    kinds = (kind for signature, kind in _SIGNATURES.items() if content.startswith(signature))
    kind = next(kinds, "webp" if content[:4] + content[8:12] == b"RIFFWEBP" else None)
    if kind is None or len(content) > _LARGEST_IMAGE:
        raise InputError(f"{name} is not a PNG, JPEG, WebP or GIF picture of at most 20 MB; give another.")
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _read(path: Path) -> bytes:
    try:
        if (file_path := expanded(path)).is_file():
            with file_path.open("rb") as file:
                return file.read(_LARGEST_IMAGE + 1)
    except (OSError, ValueError):
        pass
    raise InputError(f"“{path}” is not a file that can be read; check its path.")


def _message(turn: Mapping[str, Any]) -> Message:
    """The content may also be a list of OpenAI's text and image parts."""
    role, content = {"developer": "system"}.get(turn["role"], turn["role"]), turn["content"]
    if role not in ("system", "user", "assistant"):
        raise InputError(f"There is no role “{role}”; use system, user or assistant.")
    images = list(turn.get("images", ()))
    if not isinstance(content, str):
        urls = [part["image_url"]["url"] for part in content if part["type"] != "text"]
        if not all(url.startswith("data:image/") for url in urls):
            raise InputError("An image's address is not fetched; give its content, as a data: URL.")
        images += urls
        content = "\n".join(part["text"] for part in content if part["type"] == "text")
    message = Message(role=role, content=storable(content))
    if images:
        message["images"] = [image_url(image) for image in images]
    return message
