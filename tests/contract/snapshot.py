"""The recorded facts of the public contract, and what it takes to keep them.

Facts are {owner: {name: traits}}. An owner is a command, a tool or an event, say, and a name one of its flags
or fields. Its traits are the types and choices that it has, and `required` if a caller must give it.
In a file, owners with the same facts share one heading.
"""

from dataclasses import dataclass
from pathlib import Path

import pytest

REQUIRED = "required"
RECORD = "packaging/test.sh tests/contract --record"


@dataclass
class Snapshot:
    path: Path

    @classmethod
    def named(cls, name):
        return cls(Path(__file__).with_name(f"{name}.txt"))

    def read(self):
        return parsed(self.path.read_text(encoding="utf-8")) if self.path.exists() else {}

    def check(self, facts, *, records=False):
        recorded = self.read()
        if broken := [*breaks(recorded, facts)]:
            _fail(f"This breaks what {self.path.name} promises, so undo it; it cannot be recorded:", broken)
        if records:
            self.path.write_text(written(facts), encoding="utf-8", newline="\n")
        elif added := [*additions(recorded, facts)]:
            _fail(f"These are new, and will be promised for good. If they are right, run `{RECORD}`:", added)


def breaks(recorded, facts):
    for owner, promised in recorded.items():
        if owner not in facts:
            yield f"{owner} is gone"
            continue
        now = facts[owner]
        for name, traits in promised.items():
            if name not in now:
                yield f"{owner}: {name} is gone"
            elif lost := traits - now[name] - {REQUIRED}:
                yield f"{owner}: {name} is no longer {_listed(lost)}"
        for name, traits in now.items():
            # What a new optional object requires is asked of no caller that worked before.
            parent = name.rpartition(".")[0].removesuffix("[]").removesuffix(".*")
            if REQUIRED in traits - promised.get(name, set()) and (not parent or parent in promised):
                yield f"{owner}: {name} is now required"


def additions(recorded, facts):
    for owner, now in facts.items():
        if owner not in recorded:
            yield owner
            continue
        for name, traits in now.items():
            if traits != recorded[owner].get(name):
                yield f"{owner}: {_line(name, traits)}"


def written(facts):
    owners = {}
    for owner, own in sorted(facts.items()):
        owners.setdefault("".join(f"  {_line(*fact)}\n" for fact in sorted(own.items())), []).append(owner)
    return "\n".join("".join(f"{name}\n" for name in names) + lines for lines, names in owners.items())


def parsed(text):
    facts = {}
    for block in text.split("\n\n"):
        own = {}
        for line in block.splitlines():
            if line.startswith("  "):
                name, _, traits = line.strip().partition(": ")
                own[name] = set(filter(None, traits.split(", ")))
            else:
                facts[line] = own
    return facts


def _line(name, traits):
    return f"{name}: {_listed(traits)}" if traits else name


def _listed(traits):
    return ", ".join(sorted(traits, key=lambda trait: (trait == REQUIRED, trait)))


def _fail(heading, lines):
    pytest.fail("\n  ".join([heading, *lines]), pytrace=False)
