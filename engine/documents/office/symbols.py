"""The font Symbol has Greek letters and signs in the places of others, so 5 μg would read as 5 mg."""

from string import ascii_lowercase, ascii_uppercase

_LETTERS = zip(
    ascii_lowercase + ascii_uppercase, "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True
)
_SIGNS = zip("-@¢£¥«¬®°±²³´µ¶·¸¹º»ÄÎÒÓÔÕÖ×ØÞåò", "−≅′≤∞↔←→°±″≥×∝∂•÷≠≡≈⊗∈®©™∏√⋅¬⇒∑∫", strict=True)
_MEANINGS = {ord(place): meaning for place, meaning in (*_LETTERS, *_SIGNS)}
# Word also keeps them in Unicode's private area.
_MEANINGS |= {0xF000 + code: _MEANINGS.get(code, chr(code)) for code in range(32, 256)}
# Ticks, boxes and arrows. The rest of that font is ornaments.
_WINGDINGS = {
    page + ord(place): sign
    for place, sign in zip("üûþýx¨oàß", "✓✗☑☒☒☐☐→←", strict=True)
    for page in (0, 0xF000)
}


def from_font(text: str, font: str) -> str:
    return text.translate({"Symbol": _MEANINGS, "Wingdings": _WINGDINGS}.get(font, {}))


def symbol(code: int, font: str) -> str:
    """One that was inserted by its number. Nothing if it is an ornament."""
    if font == "Symbol" and (32 <= code < 256 or 0xF020 <= code < 0xF100):
        return from_symbol_font(chr(code))
    return _WINGDINGS.get(code, "") if font == "Wingdings" else ""


def from_symbol_font(text: str) -> str:
    return text.translate(_MEANINGS)
