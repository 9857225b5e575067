"""The messages between the app and a worker: pickled, each behind its length."""

import pickle
import struct
from typing import Any, Literal, NamedTuple

HEADER = struct.Struct("!Q")


class Message(NamedTuple):
    """`start` and `cancel` go to the worker. Any number of `item` come back, then `result` or `error`."""

    kind: Literal["start", "cancel", "item", "result", "error"]
    request: int
    value: Any = None


def encode(message: Message) -> bytes:
    body = pickle.dumps(message, protocol=pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


def decode(body: bytes) -> Message:
    message: Message = pickle.loads(body)
    return message
