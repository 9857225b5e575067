"""An equation of Word or PowerPoint, written in a line. Its bare text would give 12 for a half."""

from collections.abc import Callable

from deepthink.engine.documents.trees import Element, attribute, find, name

_AROUND = {"sup": ("^(", ")"), "sub": ("_(", ")"), "lim": ("_(", ")"), "fName": ("", " ")}
_BETWEEN = {"mr": ", ", "m": "; ", "eqArr": "; ", "oMathPara": "; "}


def equation(element: Element, other: Callable[[Element], str] = lambda _element: "") -> str:
    """`other` reads what is empty of itself, such as a line break or the mark of a footnote."""
    if (tag := name(element)) == "t":
        return str(element.text or "")
    if not len(element):
        return other(element)
    children = [each for each in element if not name(each).endswith(("Pr", "del", "moveFrom"))]
    parts = [equation(each, other) for each in children]

    def sign(which: str, usual: str) -> str:
        chosen = find(element, f"{tag}Pr/{which}")
        return usual if chosen is None else attribute(chosen, "val")

    if tag == "f":
        return "; ".join(parts) if sign("type", "") == "noBar" else "/".join(f"({each})" for each in parts)
    if tag == "rad" and parts:
        return f"({parts[1]})^(1/({parts[0]}))" if len(parts) == 2 and parts[0] else f"√({parts[-1]})"
    if tag == "d":
        return sign("begChr", "(") + sign("sepChr", "|").join(parts) + sign("endChr", ")")
    if tag in _BETWEEN:
        return _BETWEEN[tag].join(filter(None, parts))
    text = "".join(parts)
    if tag == "nary":
        return sign("chr", "∫") + text
    if tag in ("acc", "bar"):
        return text + sign("chr", "\u0302" if tag == "acc" else "\u0305")
    return text.join(_AROUND[tag]) if text and tag in _AROUND else text
