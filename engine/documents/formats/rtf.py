"""RTF: paragraphs, headings, lists, tables and footnotes, in the code page of each font."""

import codecs
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.limits import DEEPEST, damaged, too_deep
from deepthink.engine.documents.manuscript import Manuscript
from deepthink.engine.documents.markdown import labelled, paragraph
from deepthink.engine.documents.metadata import Metadata
from deepthink.engine.documents.office.notes import Notes
from deepthink.engine.documents.office.runs import joined, marked
from deepthink.engine.documents.office.symbols import from_symbol_font, symbol
from deepthink.engine.documents.source import Source
from deepthink.engine.documents.tables import text_table

_START = re.compile(rb"(\xef\xbb\xbf)?\s*\{\\rtf")
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}])++)|\\(.)|([{}])", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]", re.DOTALL)
_SYMBOL_FONT = re.compile(rb"\\f(\d{1,9})(?:\\[a-z]+\d*| |\{\\\*[^{}]*\}){1,12}Symbol[;{]")
# Word saves an inserted symbol as a field with an empty result.
_SYMBOL_FIELD = re.compile(
    rb'\s?\{\\\*\\fldinst(?:\\[a-z]+\d*|[\s{]){,60}+SYMBOL (\d{1,5}) \\\\f "(\w+)"[^{}]{,40}[\s}]{1,6}'
    rb"\{\\fldrslt(?:\\[a-z]+\d*|[\s{]){,60}+\}"
)
_SIGNS = {"tab": " ", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "~": " ", "_": "-"}
_SIGNS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "nestcell": " "}
_SIGNS |= dict.fromkeys(("emspace", "enspace", "qmspace"), " ")
_KEPT = {"title", "author", "footnote", "listtext", "pntext", "stylesheet"}
_UNREAD = re.compile(
    "fonttbl|colortbl|info|pict|objdata|fldinst|(head|foot)er[lrf]?|nonshppict|nonesttables|sp|shprslt|[xt][ec]"
)
_CODE_PAGES = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253"}
_CODE_PAGES |= {162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"}
_CODE_PAGES |= {222: "cp874", 238: "cp1250"}


@dataclass
class _Group:
    """`place` is where its text goes: "body", one of `_KEPT`, or nowhere."""

    place: str = "body"
    font: int = 0
    # How many characters follow each Unicode one, for readers that know no Unicode.
    stand_ins: int = 1
    is_hidden: bool = False
    is_raised: bool = False
    is_struck: bool = False


def recognises(source: Source) -> bool:
    return bool(_START.match(source.data))


def read(source: Source) -> Document:
    text, manuscript = _Text(), Manuscript("rtf")
    text.take(source.data)
    manuscript.extend(text.blocks)
    written = re.search(rb"\\(?:revtim|creatim) ?\\yr(\d+) ?\\mo(\d+) ?\\dy(\d+)", source.data)
    date = b"-".join(written.groups()).decode() if written else ""
    metadata = Metadata.of(text.taken("title"), [text.taken("author")], date)
    return manuscript.finish(metadata, manuscript.opening or source.stem)


class _Text:
    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._groups = [_Group()]
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._encodings: dict[int, str] = {}
        self._symbol_fonts: set[int] = set()
        self._usual_font = 0
        self._usual_encoding = "cp1252"
        self._headings: dict[int, int] = {}
        # The control words that hold for the paragraph, with their numbers.
        self._style: dict[str, int] = {}
        self._rows: list[list[str]] = [[]]
        self._notes = Notes()
        self._to_skip = 0
        self._is_optional = False

    def take(self, data: bytes) -> None:
        at = data.index(b"{")
        self._symbol_fonts = {int(number) for number in _SYMBOL_FONT.findall(data[:100_000])}
        while found := _TOKEN.search(data, at):
            word, number, text, sign, brace = found.groups()
            at = found.end() + (max(0, int(number or 0)) if word == b"bin" else 0)
            if text:
                self._write_bytes(text)
            elif word == b"field" and (field := _SYMBOL_FIELD.match(data, at)):
                self._write(symbol(int(field[1]), field[2].decode()))
            elif brace == b"{":
                self._open()
            elif not brace:
                self._control((word or sign).decode("latin-1"), int(number or 1))
            elif len(self._groups) > 2:
                self._close()
            else:
                self._style.pop("intbl", None)
                return self._end_paragraph()
        raise damaged("RTF file")

    def taken(self, place: str) -> str:
        text = joined("".join(self._texts.pop(place, ())))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _open(self) -> None:
        if len(self._groups) > DEEPEST:
            raise too_deep()
        self._groups.append(replace(self._groups[-1]))

    def _close(self) -> None:
        place, self._to_skip = self._groups.pop().place, 0
        if place == "footnote" and self._groups[-1].place != place:
            self._texts["body"].append(self._notes.mark(self.taken(place)))
        elif place == "stylesheet" and (
            named := re.match(r"(?i)\s*(title|heading (\d));", self.taken(place))
        ):
            self._headings[self._style.pop("s", -1)] = int(named[2] or 1)

    def _control(self, word: str, number: int) -> None:
        group, was_optional, self._is_optional = self._groups[-1], self._is_optional, word == "*"
        if word in _KEPT or (word == "shptxt" and self._groups[-2].place == ""):
            group.place = word if word in _KEPT else "body"
        elif was_optional or _UNREAD.fullmatch(word):
            group.place = ""
        elif word == "u":
            self._write(chr(number % 65536))
            self._to_skip = group.stand_ins
        elif word in _SIGNS:
            self._write(_SIGNS[word])
        elif word in ("par", "\n", "\r", "sect", "page") and group.place != "body":
            self._write(" ")
        elif not self._set_type(group, word, number) and group.place in ("body", "stylesheet"):
            self._shape(word, number)

    def _set_type(self, group: _Group, word: str, number: int) -> bool:
        if word in ("f", "deff"):
            group.font = number
            self._usual_font = number if word == "deff" else self._usual_font
        elif word == "fcharset" and number in _CODE_PAGES:
            self._encodings[group.font] = _CODE_PAGES[number]
        elif word == "ansicpg" and _is_known(f"cp{number}"):
            self._usual_encoding = f"cp{number}"
        elif word == "uc":
            group.stand_ins = max(0, number)
        elif word in ("v", "deleted"):
            group.is_hidden = bool(number)
        elif word in ("strike", "striked"):
            group.is_struck = bool(number)
        elif word in ("super", "up", "sub", "nosupersub", "plain"):
            group.is_raised = word in ("super", "up") and number > 0
            if word == "plain":
                group.is_hidden, group.is_struck, group.font = False, False, self._usual_font
        else:
            return False
        return True

    def _shape(self, word: str, number: int) -> None:
        if word == "pard":
            self._style = {}
        elif word in ("s", "outlinelevel", "ilvl", "intbl"):
            self._style[word] = number
        elif word == "cell":
            self._rows[-1].append(paragraph(f"{self._label()} {self.taken('body')}"))
        elif word == "row":
            self._rows.append([])
        elif word in ("par", "\n", "\r", "sect", "page"):
            self._end_paragraph()

    def _label(self) -> str:
        return (self.taken("listtext") + self.taken("pntext")).strip()

    def _end_paragraph(self) -> None:
        if "intbl" in self._style:
            self._texts["body"].append(" ")
            return
        label, text, depth = self._label(), paragraph(self.taken("body")), self._style.get("ilvl", 0)
        label = label if re.search(r"[^\Wo]", label) else "-" * bool(label)
        level = self._headings.get(self._style.get("s", 0)) or (self._style.get("outlinelevel", 9) + 1) % 10
        self.blocks += [
            text_table(self._rows),
            text and labelled(text, label, depth, level),
            *self._notes.taken(),
        ]
        self._rows = [[]]

    def _write_bytes(self, escaped: bytes) -> None:
        if self._groups[-1].place:
            data = _ESCAPE.sub(
                lambda found: bytes.fromhex((found[1] or b"").decode()) + (found[2] or b""), escaped
            )
            encoding = self._encodings.get(self._groups[-1].font, self._usual_encoding)
            self._write(data[self._to_skip :].decode(encoding, "replace"))
            self._to_skip = max(0, self._to_skip - len(data))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.place and not group.is_hidden:
            text = from_symbol_font(text) if group.font in self._symbol_fonts else text
            self._texts[group.place].append(
                marked(text, is_raised=group.is_raised, is_struck=group.is_struck)
            )


def _is_known(encoding: str) -> bool:
    try:
        return bool(codecs.lookup(encoding))
    except LookupError:
        return False
