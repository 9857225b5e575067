"""The calls that plain orders mean. A tool with effects is reached only by a verb of the user's own."""

import re
from collections.abc import Callable
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel

from deepthink.agent.acting.guided.clauses import QUOTED, Clause, unquoted
from deepthink.agent.workspace.toolchains import PYTHON

Play = Literal["call", "consult", "compose", "append", "change", "mend", "test", "answer"]

_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "twice": 2}
_COUNT = rf"(\d+|{'|'.join(_NUMBERS)})"
_EARLIER = (
    r"^\w+ (?:down |out )?(?:all (?:of )?)?"
    r"(?:it|that|them|the (?:result|answer|summary|output|list|number|time|date)s?) (?:to|in|into|as)\b"
)
_TARGET = (
    r"(?:^\w+(?: an?| the)?(?: new| empty| text| python)*"
    r"|\b(?:to|in|into|as|called|named)(?: the| a)?) file\b"
)
_EMPTY = r"^\w+ (?:an? |the )?(?:new )?empty\b|^\w+ (?:the )?(?:file )+empty\W*$"
_IN_A_FILE = r"(?: everywhere)?(?: in (?:the )?(?:file )?\S+(?: file\W*)?)?"
_REPLACING = (
    r"(?:in \S+ )?(\w+) (?:all |every )?(?:(?:the )?(?:occurrence|instance)s? of )?(?:the word )?"
    rf"(.+?)(?:(?<=\0) in \S+)? (?:with|by|to) (.+?){_IN_A_FILE}(?:,? please\W*)?"
)
_MENTIONED = (
    r"(?:add|append|remove|delete) file (?:to|from)\b|(?:replace|change) file (?:with|by|to) .+ in file"
)
_UNCLEAR = "It is not plain which file to change, so none was."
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
    refusal: str = ""


def aim_of(clause: Clause) -> Aim | None:
    for cue, recipe in _RECIPES:
        if re.search(cue, clause.bare) and (aim := recipe(clause)):
            return aim
    return None


def _call(tool: str, /, **arguments: Any) -> Aim:
    return Aim(play="call", tool=tool, arguments=arguments)


def _refusal(why: str) -> Aim:
    return Aim(play="answer", refusal=why)


def _several(clause: Clause) -> Aim | None:
    return _refusal("Nothing was changed; give one order for each file.") if clause.lists_files else None


def _undo(clause: Clause) -> Aim:
    if re.search(r"\b(?:not|except|but|only)\b", clause.bare) or (clause.quotes and not clause.paths):
        return _refusal("Nothing was undone; name the last change, everything, or one file.")
    whole = {"run": "last"} if re.search(r"\b(?:all|everything)\b", clause.bare) else {}
    return _call("rollback", **whole, **({"path": clause.paths[0]} if clause.paths else {}))


def _relocate(clause: Clause) -> Aim | None:
    """Only where the file itself is what the verb takes, and not “the function in” it."""
    said = clause.after(r".*\b(?:to|into|as)(?: the)?(?: folder)?")
    if not (clause.paths and said and clause.paths[0] in clause.known):
        return None
    path, to = clause.paths[0], unquoted(re.sub(r" (?:folder|directory)$", "", said))
    is_whole = clause.paths_after(r"^\w+") or re.match(r"\w+ (?:it|(?:that|this|the) file) ", clause.bare)
    if not is_whole or (" " in to and to not in (*clause.paths, *clause.quotes)):
        return _refusal("Nothing was changed; name a whole file and its new path, or say what to replace.")
    is_rename = clause.bare.startswith("rename")
    is_called_a_folder = re.search(
        r"\b(?:in)?to (?:the )?(?:folder \S+|\S+ (?:folder|directory))\W*$", clause.bare
    )
    if is_rename and "/" not in to:
        to = str(PurePosixPath(path).parent / to)
    elif f"{to.rstrip('/')}/" in clause.known or to.endswith("/") or is_called_a_folder:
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
    """Where more is said than the two texts, such as “on line 3”, it is left to the model."""
    said, path = clause.parts(_REPLACING), _edited(clause)
    if not (said and path):
        return None
    verb, old, new = said
    if not (QUOTED.search(old + new) or verb.lower() == "replace") or old.startswith("the "):
        return None
    for text in (old, new):
        has_more = re.search(r"(?:^| )[\"“`']", text) or f" {PurePosixPath(path).name}" in text
        if has_more and not QUOTED.fullmatch(text.removesuffix(".")):
            return None
    return _call("edit_file", path=path, old=unquoted(old), new=unquoted(new), everywhere=True)


def _edited(clause: Clause) -> str | None:
    """The file to change, where the order may also mention others."""
    is_mentioned = re.match(_MENTIONED, clause.bare)
    if len(clause.files) == 1 and not is_mentioned:
        return clause.files[0]
    for words in (*[r"^\w+"] * (not is_mentioned), r"\bin", r"\bfrom", r"^(?:add|append)\b.* to"):
        if placed := [path for path in clause.paths_after(words) if path in clause.files]:
            return placed[0] if len(placed) == 1 else None
    return None


def _append(clause: Clause) -> Aim | None:
    said = clause.parts(r"\w+ (?:the line |a line )?(.+) to (?:the end of )?\S+")
    is_literal = said and (clause.quotes or not re.match(r"(?:an?|the|some) ", said[0]))
    paths = clause.paths_after(r"^.* to(?: the end of)?")
    if not (said and is_literal and paths and paths[0] in clause.files):
        return None
    quoted = [unquoted(each[0]) for each in QUOTED.finditer(said[0])]
    # “Add docstrings to app.py” describes a change, where “Add milk to list.txt” gives the text.
    if not quoted and PurePosixPath(paths[0]).suffix not in ("", ".txt", ".md"):
        return None
    text = "\n".join(quoted) or said[0]
    return Aim(play="append", tool="write_file", arguments={"path": paths[0], "content": text})


def _write(clause: Clause) -> Aim | None:
    """With no content, the model composes it. Content of None is what the clause before gave."""
    if not clause.paths or clause.paths[-1].endswith("/"):
        return None
    if re.search(_EARLIER, clause.bare):
        return _call("write_file", path=_as_typed(clause, clause.paths[-1]), content=None)
    if not re.search(_TARGET, clause.bare):
        return None
    places = clause.paths_after(r"^\w+|\b(?:to|in|into|as|called|named)")
    path, *others = [each for each in places if not each.endswith("/")] or clause.paths
    # The model would write about a file that it has not read, or over it.
    has_source = any(each in clause.files for each in takewhile(lambda each: each != path, clause.paths))
    if has_source or (others and path in clause.files and not re.match("create|make", clause.bare)):
        return _refusal(f"{_UNCLEAR} Give two orders, as in “Summarise a.txt and save it to b.txt”.")
    given = clause.after(r"that says|saying|(?:with|containing) the (?:text|content|word|line)s?")
    if is_literal := re.search(r"(?:^\w+|containing|with|contains):? text\b", clause.bare) and clause.quotes:
        given = is_literal[0]
    if given is None and not re.search(_EMPTY, clause.bare):
        path = _as_typed(clause, path) if clause.bare.startswith("create") else path
        return Aim(play="compose", tool="write_file", arguments={"path": path})
    if given and path in clause.files and clause.bare.startswith("put"):
        return Aim(play="append", tool="write_file", arguments={"path": path, "content": given})
    return _call("write_file", path=_as_typed(clause, path), content=f"{given}\n" if given else "")


def _as_typed(clause: Clause, path: str) -> str:
    """A new file must not replace its namesake in another folder."""
    name, text = PurePosixPath(path).name, clause.text.lower()
    return name if name.lower() in text and path.lower() not in text else path


def _change(clause: Clause) -> Aim | None:
    if path := _edited(clause):
        return Aim(play="change", tool="write_file", arguments={"path": path})
    return _refusal(f"{_UNCLEAR} Name one that exists, after “in”.") if clause.files else None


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
    (r"^(?:rename|move|copy|duplicate|delete|remove|erase|replace|change|append|add)\b", _several),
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
