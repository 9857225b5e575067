"""The numbers and bullets that Word puts before paragraphs, which the file does not hold as text."""

import re

from deepthink.engine.documents.trees import Element, attribute, find, find_all, whole_number

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_DEPTHS = 9


def setting(element: Element | None, path: str) -> str:
    return "" if element is None else attribute(find(element, path), "val")


class Numbering:
    def __init__(self, root: Element | None) -> None:
        self._levels: dict[str, dict[int, Element]] = {}
        self._lists: dict[str, str] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._counts: dict[str, dict[int, int]] = {}
        patterns = [] if root is None else find_all(root, "abstractNum")
        levels = {attribute(each, "abstractNumId"): _by_depth(each, "lvl") for each in patterns}
        # A pattern may only name a list style, whose levels another one holds.
        holders = {setting(each, "styleLink"): attribute(each, "abstractNumId") for each in patterns}
        links = {
            attribute(each, "abstractNumId"): holders[style]
            for each in patterns
            if (style := setting(each, "numStyleLink")) and style in holders
        }
        for each in () if root is None else find_all(root, "num"):
            id, pattern = attribute(each, "numId"), setting(each, "abstractNumId")
            self._lists[id] = links.get(pattern, pattern)
            self._levels[id] = levels.get(self._lists[id], {}) | _by_depth(each, "lvlOverride/lvl")
            for change in find_all(each, "lvlOverride"):
                if start := setting(change, "startOverride"):
                    self._restarts[id, whole_number(attribute(change, "ilvl"))] = whole_number(start)

    def next_label(self, id: str, depth: int) -> str:
        """Such as "2.1" or "(b)"; "-" for a bullet; nothing for a paragraph that is in no list."""
        levels, shared = self._levels.get(id, {}), self._lists.get(id, "")
        form = setting(levels.get(depth), "numFmt")
        if depth not in levels or form in ("bullet", "none"):
            return "-" * (form == "bullet")
        starts = {at: whole_number(setting(level, "start"), 1) for at, level in levels.items()}
        counts = {at: count for at, count in self._counts.get(shared, {}).items() if at <= depth}
        counts[depth] = self._restarts.pop((id, depth), counts.get(depth, starts[depth] - 1) + 1)
        self._counts[shared] = counts
        # As in "Section 1.01" under "Article I".
        is_legal = find(levels[depth], "isLgl") is not None

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            its_form = setting(levels.get(at), "numFmt")
            is_figure = is_legal and its_form != "decimalZero"
            return _written(counts.get(at, starts.get(at, 1)), "decimal" if is_figure else its_form)

        return re.sub(r"%(\d)", number, setting(levels[depth], "lvlText")[:100]).strip()


def _by_depth(parent: Element, path: str) -> dict[int, Element]:
    levels = ((whole_number(attribute(level, "ilvl")), level) for level in find_all(parent, path))
    return {depth: level for depth, level in levels if depth < _DEPTHS}


def _written(number: int, form: str) -> str:
    text = str(number).zfill(2 if form == "decimalZero" else 1)
    if form.endswith("Letter") and 0 < number < 200:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            text, number = text + letters * (number // worth), number % worth
    return text.upper() if form.startswith("upper") else text
