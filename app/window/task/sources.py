"""Evidence on screen: a quote or an observed fact with a link to its page, and a saved file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from deepthink.app.window.widgets.basics import button, column, frame, label, row, tip
from deepthink.app.window.widgets.finds import FOUND
from deepthink.app.window.widgets.prose import open_outside
from deepthink.app.window.widgets.shelf import shelf_line
from deepthink.app.window.widgets.words import Words
from deepthink.engine.web.folders import site_name

# The system would run a program as readily as it opens a document.
_DOCUMENTS = {
    ".pdf",
    ".txt",
    ".md",
    ".csv",
    ".json",
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".epub",
    ".docx",
    ".xlsx",
    ".pptx",
}
_SEEN = {
    "sent": "The site's answer",
    "opened": "Page opened",
    "value": "Read back from the field",
    "appeared": "Appeared on the page",
}


def quote_card(quote: str, url: str | None) -> QWidget:
    return _card(f"“{quote}”", label(FOUND, "success"), _link(url) if url else None)


def fact_card(kind: str, text: str, url: str | None) -> QWidget:
    # To open the address that a form was sent to might send it again.
    return _card(
        text, label(_SEEN.get(kind, "Observed"), "caption"), _link(url) if url and kind != "sent" else None
    )


def file_card(path: Path) -> QWidget:
    buttons = [button("Show the folder", partial(_open_file, path.parent))]
    if path.suffix.lower() in _DOCUMENTS:
        buttons.append(button("Open", partial(_open_file, path)))
    return frame(column(shelf_line(path.name, str(path.parent), *buttons), margins=12), "card")


def _card(text: str, how: QLabel, link: QPushButton | None) -> QWidget:
    below = row(how, None, *filter(None, [link]))
    return frame(column(Words(text), below, gap=4, margins=(12, 12, 12, 8)), "card")


def _link(url: str) -> QPushButton:
    link = button(site_name(url)[-60:].replace("&", "&&"), lambda: open_outside(QUrl(url)), "link")
    link.setToolTip(tip(url))
    return link


def _open_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
