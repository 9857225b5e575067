"""Sites that route by fragment, where "#/guide" or "#!/guide" names a page and not a place in one."""

import re

_ROUTE = re.compile(r"[/!][^#]*")


def route_of(url: str) -> str:
    """The part of the fragment that names a page. The front page has none, and nor has a plain anchor."""
    found = _ROUTE.match(url.partition("#")[2].partition(":~:")[0])
    return found[0] if found and found[0].strip("!/") else ""


def page_address(url: str) -> str:
    """Without the part that names a place in the page."""
    route = route_of(url)
    return url.partition("#")[0] + (f"#{route}" if route else "")
