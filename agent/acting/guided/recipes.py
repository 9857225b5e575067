"""The calls that plain orders mean. A tool with effects is reached only by a verb of the user's own."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from deepthink.agent.acting.guided.clauses import Clause, unquoted
from deepthink.agent.workspace.toolchains import PYTHON

Play = Literal["call", "consult", "compose", "append", "change", "mend", "test", "answer"]

_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "twice": 2}
_COUNT = rf"(\d+|{'|'.join(_NUMBERS)})"
_EARLIER = (
    r"\b(?:it|that|them|the (?:result|answer|summary|output|list|number|time|date)s?) (?:to|in|into|as)\b"
)
_TARGET = (
    r"(?:^\w+(?: an?| the)?(?: new| empty| text| python)*"
    r"|\b(?:to|in|into|as|called|named)(?: the| a)?) file\b"
)
_TESTS = r"\b(?:tests?|test suite|pytest)\b"
_TIME = (
    r"\b(?:what(?:'s| is)?|me) (?:the |current |today's )*(?:time|date|day)(?: is it)?(?: now| today)?\W*$"
)
_GREP = r"\bfiles? (?:that |which )?(?:contains?|mentions?)\b|^(?:grep|search)\b|^find every\b"
_RUNNERS = {".py": PYTHON, ".js": "node", ".sh": "sh"}


class Aim(BaseModel):
    """`call` reports the tool's result as it is, and `consult` has the model answer from it."""

    play: Play
    tool: str = ""
    arguments: dict[str, Any] = {}


def aim_of(clause: Clause) -> Aim | None:
    for cue, recipe in _RECIPES:
        if re.search(cue, clause.bare) and (aim := recipe(clause)):
            return aim
    return None


def _call(tool: str, /, **arguments: Any) -> Aim:
    return Aim(play="call", tool=tool, arguments=arguments)


def _undo(clause: Clause) -> Aim:
    whole = {"run": "last"} if re.search(r"\b(?:all|everything)\b", clause.bare) else {}
    return _call("rollback", **whole, **({"path": clause.paths[0]} if clause.paths else {}))


def _relocate(clause: Clause) -> Aim | None:
    to = clause.after(r".*\b(?:to|into|as)(?: the)?(?: folder)?")
    if not (clause.paths and to and clause.paths[0] in clause.known):
        return None
    path, to = clause.paths[0], unquoted(re.sub(r" (?:folder|directory)$", "", to))
    if " " in to and to not in clause.paths:
        return None
    if f"{to.rstrip('/')}/" in clause.known or to.endswith("/"):
        to = f"{to.rstrip('/')}/{PurePosixPath(path).name}"
    operation = "move" if re.match("move|rename", clause.bare) else "copy"
    return _call("manage_files", operation=operation, path=path, to=to)


def _delete(clause: Clause) -> Aim | None:
    """Only where the file itself is what the verb takes, and not “the last line of” it."""
    is_whole = re.fullmatch(
        r"\w+ (?:the )?(?:(?:file|folder|directory) )?\S+(?: folder| directory)?\W*", clause.bare
    )
    return (
        _call("manage_files", operation="delete", path=clause.paths[0]) if is_whole and clause.paths else None
    )


def _make_folder(clause: Clause) -> Aim | None:
    name = clause.after(r"(?:folder|directory)(?: called| named)?")
    return _call("manage_files", operation="make_folder", path=name) if name else None


def _replace(clause: Clause) -> Aim | None:
    said = re.match(
        r"(?is)\w+ (?:all |every )?(?:the word )?(.+?) (?:with|by|to) (.+?)(?: in \S+)?$", _unplaced(clause)
    )
    if not (said and clause.files):
        return None
    old, new = clause.quotes[:2] if len(clause.quotes) > 1 else (unquoted(said[1]), unquoted(said[2]))
    if not (clause.quotes or re.match("replace", _unplaced(clause), re.IGNORECASE)) or said[1].startswith(
        "the "
    ):
        return None
    return _call("edit_file", path=clause.files[0], old=old, new=new, everywhere=True)


def _unplaced(clause: Clause) -> str:
    return re.sub(r"(?i)^in \S+ ", "", clause.text)


def _append(clause: Clause) -> Aim | None:
    said = re.match(r"(?is)\w+ (?:the line |a line )?(.+) to (?:the end of )?\S+$", clause.text)
    is_literal = said and (clause.quotes or not re.match(r"(?:an?|the|some) ", said[1]))
    if not (said and is_literal and clause.files):
        return None
    text = clause.quotes[0] if clause.quotes else said[1]
    return Aim(play="append", tool="write_file", arguments={"path": clause.files[-1], "content": text})


def _write(clause: Clause) -> Aim | None:
    """With no content, the model composes it. Content of None is what the clause before gave."""
    if not clause.paths or clause.paths[-1].endswith("/"):
        return None
    if re.search(_EARLIER, clause.bare):
        return _call("write_file", path=clause.paths[-1], content=None)
    if not re.search(_TARGET, clause.bare):
        return None
    path = clause.paths[0]
    given = clause.after(r"that says|saying|(?:with|containing) the (?:text|content|word|line)s?")
    if is_literal := re.search(r"(?:^\w+|containing|with|contains):? text\b", clause.bare) and clause.quotes:
        given = is_literal[0]
    if given is None and not re.search(r"\bempty\b", clause.bare):
        return Aim(play="compose", tool="write_file", arguments={"path": path})
    return _call("write_file", path=path, content=f"{given}\n" if given else "")


def _change(clause: Clause) -> Aim | None:
    return (
        Aim(play="change", tool="write_file", arguments={"path": clause.files[0]}) if clause.files else None
    )


def _run(clause: Clause) -> Aim | None:
    if clause.quotes:
        return _call("run_command", command=clause.quotes[0])
    if re.search(_TESTS, clause.bare) and not clause.files:
        return Aim(play="test", tool="run_command")
    command = clause.after(r"^\w+(?: the (?:command|script|file|program))?") or ""
    command = clause.subject or "" if command == "it" else command
    if command in clause.paths and (runner := _RUNNERS.get(PurePosixPath(command).suffix)):
        return _call("run_command", command=f'{runner} "{command}"')
    return (
        _call("run_command", command=command)
        if not re.match(r"(?:the|an?|it|my|me|us|all|through)\b|$", command)
        else None
    )


def _git(clause: Clause) -> Aim | None:
    if re.search(r"\b(?:log|history|commits|(?:last|latest) commit)\b", clause.bare):
        return _call("git", arguments="log --oneline -10")
    return _call("git", arguments="diff" if "diff" in clause.bare else "status --short --branch")


def _chance(clause: Clause) -> Aim:
    bare = clause.bare
    counted = re.search(rf"\b{_COUNT} ?(?:\w+-sided )?(?:dice|d\d|coins|random|times)|\b(twice)", bare)
    said = (counted[1] or counted[2]) if counted else "1"
    count = _NUMBERS.get(said) or int(said)
    if re.search(r"\bcoins?\b", bare):
        return _call("random", kind="coin", count=count)
    if re.search(r"\b(?:die|dice|\d*d\d+)\b", bare):
        sides = re.search(r"(?:\b|\d)d(\d+)|(\d+)[- ]sided", bare)
        return _call("random", kind="dice", count=count, high=int(sides[1] or sides[2]) if sides else 6)
    bounds = re.search(r"(-?\d+) (?:and|to) (-?\d+)", bare)
    return _call(
        "random",
        kind="number",
        count=count,
        **({"low": int(bounds[1]), "high": int(bounds[2])} if bounds else {}),
    )


def _grep(clause: Clause) -> Aim | None:
    wanted = next(iter(clause.quotes), None) or clause.after(
        r"(?:contains?|mentions?|for|every|all)(?: the word)?"
    )
    if not wanted:
        return None
    pattern = wanted if clause.quotes else re.sub(r" in .*|\?$", "", wanted)
    return _call("grep", pattern=pattern, literal=True, ignore_case=True, path=next(iter(clause.paths), "."))


def _list(clause: Clause) -> Aim | None:
    ending = re.search(r"\*?\.(\w+) files|\b(python|markdown|text|csv|json|pdf) files", clause.text.lower())
    kind = ending and (
        ending[1] or {"python": "py", "markdown": "md", "text": "txt"}.get(ending[2], ending[2])
    )
    folder = next((each for each in clause.paths if each.endswith("/")), ".")
    aim = _call("list_files", path=folder, **({"pattern": f"*.{kind}"} if kind else {}))
    return None if clause.files else aim


def _read(clause: Clause) -> Aim | None:
    """An order just to show it needs no model."""
    is_shown = re.fullmatch(
        r"(?:show|print|display|cat|read|open|fetch)(?: me)?"
        r"(?: the)?(?: contents? of)?(?: the)?(?: file| url| it)+\W*",
        clause.bare,
    )
    play: Play = "call" if is_shown else "consult"
    if clause.urls:
        return Aim(play=play, tool="fetch", arguments={"url": clause.urls[0]})
    files = [path for path in clause.paths if not path.endswith("/")]
    return Aim(play=play, tool="read_file", arguments={"path": files[0]}) if files else None


def computed(clause: Clause) -> Aim:
    """The reasoning engine writes and checks a small model's programs better than one call would."""
    return _call("deepthink_reason", prompt=clause.text, depth=0)


def _errand(tool: str, name: str, cue: str, play: Play = "call") -> Callable[[Clause], Aim]:
    return lambda clause: Aim(play=play, tool=tool, arguments={name: clause.after(cue) or clause.text})


# The first whose cue is in the clause, and which finds what it needs there, is taken.
_RECIPES: tuple[tuple[str, Callable[[Clause], Aim | None]], ...] = (
    (r"^(?:undo|revert|roll ?back|roll (?:it|that|everything) back|restore)\b", _undo),
    (r"^remember\b", _errand("remember", "text", "^remember(?: that)?")),
    (r"\b(?:do you remember|did i (?:tell|ask) you)\b", _errand("recall", "query", "about")),
    (r"^(?:rename|move|copy|duplicate)\b", _relocate),
    (r"^(?:delete|remove|erase)\b", _delete),
    (r"^(?:create|make|add) (?:an? |the )?(?:new )?(?:folder|directory)\b", _make_folder),
    (rf"^(?:fix|repair|mend|make)\b.*{_TESTS}", lambda clause: Aim(play="mend", tool="run_command")),
    (r"^(?:in file,? )?(?:replace|change)\b", _replace),
    (r"^(?:append|add)\b", _append),
    (r"^(?:create|make|write|save|store|put)\b", _write),
    (
        r"^(?:in file,? )?(?:fix|correct|change|edit|update|add|remove|delete|set|sort|rewrite|replace)\b",
        _change,
    ),
    (r"^(?:run|execute)\b", _run),
    (rf"^(?:do|are|check)\b.*{_TESTS}.*\bpass", lambda clause: Aim(play="test", tool="run_command")),
    (r"^(?!commit)(?=.*\b(?:git|commits?|uncommitted)\b)(?:show|what|which|list|git|check|are|is)\b", _git),
    (r"^(?:roll|throw|flip|toss)\b.*\b(?:die|dice|coins?|\d*d\d+)\b|\brandom numbers?\b", _chance),
    (
        _TIME,
        lambda clause: _call("status", about="time"),
    ),
    (
        r"^(?:search|look)\b.*\b(?:web|online|internet)\b|^google\b",
        _errand("web_search", "query", "for|up|google", "consult"),
    ),
    (r"^research\b", _errand("research", "question", "^research")),
    (r"\bmy journal\b", _errand("journal", "query", "about")),
    (
        _GREP,
        _grep,
    ),
    (r"^(?:list|show|find|what|which|how many)\b.*\b(?:files|folder|directory)\b", _list),
    (r"", _read),
    (r"^(?:calculate|compute)\b|\d ?[*+^×] ?\d|\d (?:[-/x]|times|divided by) \d", computed),
)
