"""Addresses that open a source at a quote."""

from urllib.parse import quote

from deepthink.engine.web.routes import route_of

_FRAGMENT_WORDS = 5


def link_to_line(url: str, quoted: str) -> str:
    """An address with a text fragment, which makes a browser scroll to the quote and mark it."""
    words = quoted.split()
    is_long = len(words) > 2 * _FRAGMENT_WORDS
    parts = [words[:_FRAGMENT_WORDS], words[-_FRAGMENT_WORDS:]] if is_long else [words]
    encoded = (quote(" ".join(part), safe="").replace("-", "%2D") for part in parts)
    # A browser takes the directive off before a page's router sees the address.
    return f"{url.partition('#')[0]}#{route_of(url)}:~:text={','.join(encoded)}"


def link_to_page(url: str, page: str) -> str:
    """As viewers of PDF understand it."""
    return f"{url.partition('#')[0]}#page={quote(page)}"
