"""Formulas as text. Left to itself, MathML's 10 to the power of 6 would read as 106."""

import re

from deepthink.engine.documents.trees import Element, name

# What stands between the parts of an element.
_SIGNS = {"msup": "^", "msub": "_", "msubsup": "_^", "mfrac": "/", "munderover": "_^", "munder": "_"}
_BETWEEN = {"mtr": ", ", "mtable": "; "}
_DRAWN = "//img[@alt][contains(@class, 'math') or contains(@class, 'latex') or parent::*[@class='math']]"


def spell_formulas(page: Element) -> None:
    # KaTeX draws each formula a second time.
    for copy in page.xpath("//*[@class='katex-html'][../*[@class='katex-mathml']]"):
        copy.drop_tree()
    for formula in page.xpath("//math[not(ancestor::math)]"):
        _replace(formula, written(formula))
    # Wikipedia hides its MathML, and shows a picture with the TeX as its description.
    for picture in page.xpath(_DRAWN):
        _replace(picture, re.sub(r"^\{\\(?:display|text)style (.*)\}$", r"\1", picture.get("alt")))


def _replace(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def written(element: Element) -> str:
    """MathML, in a line."""
    if (tag := name(element)).startswith("annotation"):
        return ""
    if not len(element):
        return str(element.text or "").strip()
    parts = [written(child) for child in element]
    if tag == "mfenced":
        between = element.get("separators", ",").strip()[:1]
        return f"{element.get('open', '(')}{between.join(parts)}{element.get('close', ')')}"
    if tag in _BETWEEN:
        return _BETWEEN[tag].join(filter(None, parts))
    if tag == "mroot":
        return "^(1/".join(map(_grouped, parts)) + ")"
    if signs := _SIGNS.get(tag):
        return "".join(_grouped(part) + signs[at : at + 1] for at, part in enumerate(parts))
    # Two and a half must not become 21/2.
    fractions = ("/" in part and len(child) > 0 for part, child in zip(parts, element, strict=True))
    pairs = zip(["", *parts], parts, fractions, strict=False)
    text = "".join(
        f" {part}" if before[-1:].isdigit() and part[:1].isdigit() and is_fraction else part
        for before, part, is_fraction in pairs
    )
    return f"√({text})" if tag == "msqrt" else text


def _grouped(part: str) -> str:
    return part if re.fullmatch(r"[-−]?[\w.]+|.", part) else f"({part})"
