"""The colour tokens, and the palette and stylesheet that are made from them."""

from string import Template
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication

from deepthink import resources

CAPTION, INTERFACE, READING = 12, 13, 15
FIXED_WIDTH = ["Menlo", "Consolas", "DejaVu Sans Mono", "monospace"]


class Tokens(NamedTuple):
    canvas: str
    sidebar: str
    card: str
    selected: str
    text: str
    muted: str
    accent: str
    on_accent: str
    success: str
    warning: str
    error: str
    border: str
    divider: str
    # Behind what a diff adds and removes.
    added: str
    removed: str


LIGHT = Tokens(
    canvas="#FAF9F7",
    sidebar="#F1EFEB",
    card="#FFFFFF",
    selected="#E4E6F7",
    text="#1D1C1A",
    muted="#5F5C56",
    accent="#4348C4",
    on_accent="#FFFFFF",
    success="#1B6B3F",
    warning="#835400",
    error="#B3261E",
    border="#827E76",
    divider="#E2DFD9",
    added="#DDF1E3",
    removed="#FBE3E0",
)
DARK = Tokens(
    canvas="#18181B",
    sidebar="#121214",
    card="#232327",
    selected="#2B2D4A",
    text="#ECEBE8",
    muted="#A6A4A0",
    accent="#A3A8FF",
    on_accent="#14142B",
    success="#6FCF97",
    warning="#E8B75A",
    error="#FF948A",
    border="#7C7B83",
    divider="#2E2E33",
    added="#1E3A2A",
    removed="#472624",
)


def tokens() -> Tokens:
    """The colours in use, for widgets that paint themselves."""
    return DARK if QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def font(size: int, *, bold: bool = False) -> QFont:
    sized = QApplication.font()
    sized.setPixelSize(size)
    sized.setBold(bold)
    return sized


class Theme:
    """`system` follows the desktop's scheme, also when that changes."""

    def __init__(self, application: QApplication, name: str) -> None:
        self._application = application
        self._name = name
        self._applied: Tokens | None = None
        application.setStyle("Fusion")
        application.setFont(font(INTERFACE))
        application.styleHints().colorSchemeChanged.connect(lambda _: self.choose(self._name))
        self.choose(name)

    def choose(self, name: str) -> None:
        self._name = name
        system_is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
        if colours != self._applied:
            self._applied = colours
            # Going from one sheet to another, Qt restyles each widget once for every widget around it.
            self._application.setStyleSheet("")
            self._application.setPalette(_palette(colours))
            self._application.setStyleSheet(_stylesheet(colours))


def _stylesheet(colours: Tokens) -> str:
    template = Template(resources.text("window.qss"))
    return template.substitute(colours._asdict(), icons=(resources.FOLDER / "icons").as_posix())


def _palette(colours: Tokens) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.card), QColor(colours.canvas))
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.card, (role.Base, role.ToolTipBase)),
        (colours.sidebar, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Accent, role.Link, role.LinkVisited, role.Highlight)),
        (colours.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.border))
    return palette
