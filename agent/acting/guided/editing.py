"""The calls that orders to change files mean. Where the file is not plain, none is changed."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

from deepthink.agent.acting.guided.aims import Aim, call, refusal
from deepthink.agent.acting.guided.clauses import QUOTED, Clause, unquoted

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
# “Replace tabs with spaces” speaks of characters, and not of those words.
_CHARACTERS = (
    r"(?:\w+ )?(?:tab|space|newline|line break|comma|semicolon|colon|dot|dash|hyphen|underscore|quote)s"
)


def several(clause: Clause) -> Aim | None:
    return refusal("Nothing was changed; give one order for each file.") if clause.lists_files else None


def undo(clause: Clause) -> Aim:
    if re.search(r"\b(?:not|except|but|only)\b", clause.bare) or (clause.quotes and not clause.paths):
        return refusal("Nothing was undone; name the last change, everything, or one file.")
    whole = {"run": "last"} if re.search(r"\b(?:all|everything)\b", clause.bare) else {}
    return call("rollback", **whole, **({"path": clause.paths[0]} if clause.paths else {}))


def relocate(clause: Clause) -> Aim | None:
    """Only where the file itself is what the verb takes, and not “the function in” it."""
    said = clause.after(r".*\b(?:to|into|as)(?: the)?(?: folder)?")
    if not (clause.paths and said and clause.paths[0] in clause.known):
        return None
    path, to = clause.paths[0], unquoted(re.sub(r" (?:folder|directory)$", "", said))
    is_whole = clause.paths_after(r"^\w+") or re.match(r"\w+ (?:it|(?:that|this|the) file) ", clause.bare)
    if not is_whole or (" " in to and to not in (*clause.paths, *clause.quotes)):
        return refusal("Nothing was changed; name a whole file and its new path, or say what to replace.")
    is_rename = clause.bare.startswith("rename")
    is_called_a_folder = re.search(
        r"\b(?:in)?to (?:the )?(?:folder \S+|\S+ (?:folder|directory))\W*$", clause.bare
    )
    if is_rename and "/" not in to:
        to = str(PurePosixPath(path).parent / to)
    elif f"{to.rstrip('/')}/" in clause.known or to.endswith("/") or is_called_a_folder:
        to = f"{to.rstrip('/')}/{PurePosixPath(path).name}"
    operation = "move" if re.match("move|rename", clause.bare) else "copy"
    return call("manage_files", operation=operation, path=path, to=to)


def delete(clause: Clause) -> Aim | None:
    """Only where the file itself is what the verb takes, and not “the last line of” it."""
    is_whole = re.fullmatch(
        r"\w+ (?:the )?(?:(?:file|folder|directory) )?\S+(?: folder| directory)?\W*", clause.bare
    )
    return (
        call("manage_files", operation="delete", path=clause.paths[0]) if is_whole and clause.paths else None
    )


def make_folder(clause: Clause) -> Aim | None:
    name = clause.after(r"(?:folder|directory)(?: called| named)?")
    return call("manage_files", operation="make_folder", path=name) if name else None


def replace(clause: Clause) -> Aim | None:
    """Where more is said than the two texts, such as “on line 3”, it is left to the model."""
    said, path = clause.parts(_REPLACING), _edited(clause)
    if not (said and path):
        return None
    verb, old, new = said
    if not (QUOTED.search(old + new) or verb.lower() == "replace") or old.startswith("the "):
        return None
    if re.fullmatch(_CHARACTERS, old, re.IGNORECASE) and "the word" not in clause.bare:
        return None
    for text in (old, new):
        has_more = re.search(r"(?:^| )[\"“`']", text) or f" {PurePosixPath(path).name}" in text
        if has_more and not QUOTED.fullmatch(text.removesuffix(".")):
            return None
    return call("edit_file", path=path, old=unquoted(old), new=unquoted(new), everywhere=True)


def _edited(clause: Clause) -> str | None:
    """The file to change, where the order may also mention others."""
    is_mentioned = re.match(_MENTIONED, clause.bare)
    if len(clause.files) == 1 and not is_mentioned:
        return clause.files[0]
    for words in (*[r"^\w+"] * (not is_mentioned), r"\bin", r"\bfrom", r"^(?:add|append)\b.* to"):
        if placed := [path for path in clause.paths_after(words) if path in clause.files]:
            return placed[0] if len(placed) == 1 else None
    return None


def append(clause: Clause) -> Aim | None:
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


def write(clause: Clause) -> Aim | None:
    """With no content, the model composes it. Content of None is what the clause before gave."""
    if not clause.paths or clause.paths[-1].endswith("/"):
        return None
    if re.search(_EARLIER, clause.bare):
        return call("write_file", path=_as_typed(clause, clause.paths[-1]), content=None)
    if not re.search(_TARGET, clause.bare):
        return None
    places = clause.paths_after(r"^\w+|\b(?:to|in|into|as|called|named)")
    path, *others = [each for each in places if not each.endswith("/")] or clause.paths
    # The model would write about a file that it has not read, or over it.
    has_source = any(each in clause.files for each in takewhile(lambda each: each != path, clause.paths))
    if has_source or (others and path in clause.files and not re.match("create|make", clause.bare)):
        return refusal(f"{_UNCLEAR} Give two orders, as in “Summarise a.txt and save it to b.txt”.")
    given = clause.after(r"that says|saying|(?:with|containing) the (?:text|content|word|line)s?")
    if is_literal := re.search(r"(?:^\w+|containing|with|contains):? text\b", clause.bare) and clause.quotes:
        given = is_literal[0]
    if given is None and not re.search(_EMPTY, clause.bare):
        path = _as_typed(clause, path) if clause.bare.startswith("create") else path
        return Aim(play="compose", tool="write_file", arguments={"path": path})
    if given and path in clause.files and clause.bare.startswith("put"):
        return Aim(play="append", tool="write_file", arguments={"path": path, "content": given})
    return call("write_file", path=_as_typed(clause, path), content=f"{given}\n" if given else "")


def _as_typed(clause: Clause, path: str) -> str:
    """A new file must not replace its namesake in another folder."""
    name, text = PurePosixPath(path).name, clause.text.lower()
    return name if name.lower() in text and path.lower() not in text else path


def change(clause: Clause) -> Aim | None:
    if path := _edited(clause):
        return Aim(play="change", tool="write_file", arguments={"path": path})
    return refusal(f"{_UNCLEAR} Name one that exists, after “in”.") if clause.files else None
