"""Jobs for worker tests. They live in a module of their own because the child imports it."""

import asyncio
import os
import time

from deepthink.engine.errors import DocumentError


def process_id():
    print("noise that must not reach the pipe", flush=True)
    return os.getpid()


def environment():
    return dict(os.environ)


def count(limit):
    yield from range(limit)


async def nap(seconds):
    await asyncio.sleep(seconds)
    return "rested"


def hang():
    time.sleep(600)


def crash():
    os._exit(3)


def refuse():
    raise DocumentError("The file is locked.")


def divide_by_zero():
    return 1 / 0


class Unreadable:
    def __reduce__(self):
        return divide_by_zero, ()
