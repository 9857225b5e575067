"""The head of an HTTP/1 message."""

import asyncio
from typing import NamedTuple

_HOP_BY_HOP = {"connection", "keep-alive", "proxy-connection", "proxy-authorization", "proxy-authenticate"}


class Head(NamedTuple):
    """`first`, `second` and `third` are method, target and version, or version, status and reason."""

    first: str
    second: str
    third: str
    headers: list[tuple[str, str]]

    @classmethod
    def parse(cls, data: bytes) -> "Head":
        start, *lines = (line.rstrip("\r") for line in data.decode("latin-1").split("\n"))
        first, second, third = [*start.split(" ", 2), "", ""][:3]
        fields = (line.partition(":") for line in lines)
        return cls(
            first, second, third, [(name, value.strip(" \t")) for name, colon, value in fields if colon]
        )

    @classmethod
    async def read(cls, reader: asyncio.StreamReader) -> "Head":
        data = b""
        # By lines, because some small servers end them with a bare line feed.
        while (line := await reader.readuntil(b"\n")).strip():
            data += line
            if len(data) > 256_000:
                raise asyncio.LimitOverrunError("The head has no end", len(data))
        return cls.parse(data)

    def get(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")

    def closing(self, *extra: tuple[str, str]) -> "Head":
        """For the next hop. A connection carries one request, since the next may be for another host."""
        kept = [(name, value) for name, value in self.headers if name.lower() not in _HOP_BY_HOP]
        return self._replace(headers=[*kept, *extra, ("Connection", "close")])

    def encode(self) -> bytes:
        fields = "".join(f"{name}: {value}\r\n" for name, value in self.headers)
        return f"{self.first} {self.second} {self.third}\r\n{fields}\r\n".encode("latin-1", "replace")
