"""Reading HTML as it was written, with each tag's line."""

from html.parser import HTMLParser


class Markup(HTMLParser):
    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Python raises at a `<![` that it does not know, where a browser reads a comment."""
        end = self.rawdata.find(">", i)
        return end + 1 if end >= 0 else -1
