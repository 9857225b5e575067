"""What a program may use, and the words for having used it up."""

from dataclasses import dataclass

OUTPUT_CHARACTERS = 64_000
TOO_MUCH_OUTPUT = f"The program printed more than the limit of {OUTPUT_CHARACTERS:,} characters."


@dataclass(frozen=True)
class Limits:
    megabytes: int
    seconds: float

    @property
    def memory(self) -> int:
        return self.megabytes << 20

    @property
    def out_of_memory(self) -> str:
        return f"The program needed more than the memory limit of {self.megabytes} MB."

    @property
    def out_of_time(self) -> str:
        return f"The program ran for longer than the time limit of {self.seconds:g} seconds."


LIMITS = {"python": Limits(megabytes=256, seconds=10), "javascript": Limits(megabytes=32, seconds=5)}
