"""Plain text and Markdown, which stay as they were written."""

import re

from deepthink.engine.documents.document import Document
from deepthink.engine.documents.markdown import as_title
from deepthink.engine.documents.metadata import Metadata
from deepthink.engine.documents.source import Source

_FRONT_MATTER = re.compile(r"---\n(\w[\w -]*:.*?)\n---(\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"""^(title|author|date|doi): *\[?["']?([^\s>|].*?)["']?\]?$\n?""", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6}[ \t\xa0]+(\S.*)|^(\S.*)\n=+ *$", re.MULTILINE)
_MARKUP = re.compile(r"^(#{1,6} +\S.*\n\n|```|\|? ?:?-{3,}:? ?\|)", re.MULTILINE)


def recognises(source: Source) -> bool:
    return bool(source.text.strip()) and not source.text.startswith("%!PS") and not source.package.parts


def is_markdown(source: Source) -> bool:
    return source.claims(".md", ".markdown", "text/markdown") or bool(_MARKUP.search(source.text))


def read(source: Source) -> Document:
    text = source.text.replace("\f", "\n\n").lstrip("\n").rstrip()
    fields, others = {}, ""
    if (front := _FRONT_MATTER.match(text)) and text[front.end() :].strip():
        # The other fields stay, since one may be the abstract, or the whole no front matter at all.
        fields, others = dict(_FIELD.findall(front[1])), _FIELD.sub("", front[1]).strip()
        text = text[front.end() :].lstrip("\n")
    markdown = is_markdown(source)
    title = fields.get("title") or (markdown and _first_heading(text)) or _first_line(text) or source.stem
    kind = "markdown" if markdown else "text"
    said = Metadata.of("", [fields.get("author", "")], fields.get("date", ""), doi=fields.get("doi", ""))
    text = f"{others}\n\n{text}" if others else text
    return Document(as_title(title), text, kind, said.author, said.date, doi=said.doi)


def _first_heading(text: str) -> str:
    heading = _HEADING.search(text.partition("```")[0])
    return (heading[1] or heading[2]).rstrip(" #") if heading else ""


def _first_line(text: str) -> str:
    line = re.search(r"^.*[^\W_].*", text[:5000], re.MULTILINE)
    return line[0].lstrip("# ") if line else ""
