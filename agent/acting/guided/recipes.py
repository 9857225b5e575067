"""The calls that plain orders mean. A tool with effects is reached only by a verb of the user's own."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from deepthink.agent.acting.guided import editing
from deepthink.agent.acting.guided.aims import Aim, Play, call
from deepthink.agent.acting.guided.clauses import Clause
from deepthink.agent.workspace.toolchains import PYTHON

_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "twice": 2}
_COUNT = rf"(\d+|{'|'.join(_NUMBERS)})"
_TESTS = r"\b(?:tests?|test suite|pytest)\b"
_TIME = (
    r"\b(?:what(?:'s| is)?|me) (?:the |current |today's )*(?:time|date|day)(?: is it)?(?: now| today)?\W*$"
)
_GREP = r"\bfiles? (?:that |which )?(?:contains?|mentions?)\b|^(?:grep|search)\b|^find every\b"
_RUNNERS = {".py": PYTHON, ".js": "node", ".sh": "sh"}


def aim_of(clause: Clause) -> Aim | None:
    for cue, recipe in _RECIPES:
        if re.search(cue, clause.bare) and (aim := recipe(clause)):
            return aim
    return None


def _run(clause: Clause) -> Aim | None:
    if clause.quotes:
        return call("run_command", command=clause.quotes[0])
    if re.search(_TESTS, clause.bare) and not clause.files:
        return Aim(play="test", tool="run_command")
    command = clause.after(r"^\w+(?: the (?:command|script|file|program))?") or ""
    command = clause.subject or "" if command == "it" else command
    if command in clause.paths and (runner := _RUNNERS.get(PurePosixPath(command).suffix)):
        return call("run_command", command=f'{runner} "{command}"')
    return (
        call("run_command", command=command)
        if not re.match(r"(?:the|an?|it|my|me|us|all|through)\b|$", command)
        else None
    )


def _git(clause: Clause) -> Aim | None:
    if re.search(r"\b(?:log|history|commits|(?:last|latest) commit)\b", clause.bare):
        return call("git", arguments="log --oneline -10")
    return call("git", arguments="diff" if "diff" in clause.bare else "status --short --branch")


def _chance(clause: Clause) -> Aim:
    bare = clause.bare
    counted = re.search(rf"\b{_COUNT} ?(?:\w+-sided )?(?:dice|d\d|coins|random|times)|\b(twice)", bare)
    said = (counted[1] or counted[2]) if counted else "1"
    count = _NUMBERS.get(said) or int(said)
    if re.search(r"\bcoins?\b", bare):
        return call("random", kind="coin", count=count)
    if re.search(r"\b(?:die|dice|\d*d\d+)\b", bare):
        sides = re.search(r"(?:\b|\d)d(\d+)|(\d+)[- ]sided", bare)
        return call("random", kind="dice", count=count, high=int(sides[1] or sides[2]) if sides else 6)
    bounds = re.search(r"(-?\d+) (?:and|to) (-?\d+)", bare)
    return call(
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
    return call("grep", pattern=pattern, literal=True, ignore_case=True, path=next(iter(clause.paths), "."))


def _list(clause: Clause) -> Aim | None:
    ending = re.search(r"\*?\.(\w+) files|\b(python|markdown|text|csv|json|pdf) files", clause.text.lower())
    kind = ending and (
        ending[1] or {"python": "py", "markdown": "md", "text": "txt"}.get(ending[2], ending[2])
    )
    folder = next((each for each in clause.paths if each.endswith("/")), ".")
    aim = call("list_files", path=folder, **({"pattern": f"*.{kind}"} if kind else {}))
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
    return call("deepthink_reason", prompt=clause.text, depth=0)


def _errand(tool: str, name: str, cue: str, play: Play = "call") -> Callable[[Clause], Aim]:
    return lambda clause: Aim(play=play, tool=tool, arguments={name: clause.after(cue) or clause.text})


# The first whose cue is in the clause, and which finds what it needs there, is taken.
_RECIPES: tuple[tuple[str, Callable[[Clause], Aim | None]], ...] = (
    (r"^(?:undo|revert|roll ?back|roll (?:it|that|everything) back|restore)\b", editing.undo),
    (r"^remember\b", _errand("remember", "text", "^remember(?: that)?")),
    (r"\b(?:do you remember|did i (?:tell|ask) you)\b", _errand("recall", "query", "about")),
    (r"^(?:rename|move|copy|duplicate|delete|remove|erase|replace|change|append|add)\b", editing.several),
    (r"^(?:rename|move|copy|duplicate)\b", editing.relocate),
    (r"^(?:delete|remove|erase)\b", editing.delete),
    (r"^(?:create|make|add) (?:an? |the )?(?:new )?(?:folder|directory)\b", editing.make_folder),
    (rf"^(?:fix|repair|mend|make)\b.*{_TESTS}", lambda clause: Aim(play="mend", tool="run_command")),
    (r"^(?:in file,? )?(?:replace|change)\b", editing.replace),
    (r"^(?:append|add)\b", editing.append),
    (r"^(?:create|make|write|save|store|put)\b", editing.write),
    (
        r"^(?:in file,? )?(?:fix|correct|change|edit|update|add|remove|delete|set|sort|rewrite|replace)\b",
        editing.change,
    ),
    (r"^(?:run|execute)\b", _run),
    (rf"^(?:do|are|check)\b.*{_TESTS}.*\bpass", lambda clause: Aim(play="test", tool="run_command")),
    (r"^(?!commit)(?=.*\b(?:git|commits?|uncommitted)\b)(?:show|what|which|list|git|check|are|is)\b", _git),
    (r"^(?:roll|throw|flip|toss)\b.*\b(?:die|dice|coins?|\d*d\d+)\b|\brandom numbers?\b", _chance),
    (
        _TIME,
        lambda clause: call("status", about="time"),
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
