import asyncio
import json
import os
from functools import partial
from pathlib import Path

import pytest

from deepthink.engine.documents import ocr
from deepthink.engine.documents import reader as reading
from deepthink.engine.documents.limits import LARGEST_DOCUMENT
from deepthink.engine.documents.reader import Reader
from deepthink.engine.documents.vision import looking_alone
from deepthink.engine.errors import DocumentError
from tests.support.documents import SCAN, parse_or_misbehave, photographed, put, typeset
from tests.support.loop import wait
from tests.support.model import refusal
from tests.support.pdf import make_pdf


@pytest.fixture(scope="module")
def reader():
    yield (reader := Reader())
    wait(reader.close())


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("paper.html", make_pdf(["Tides rise."]), "pdf"),
        ("page.pdf", b"<!-- saved -->\n<!DOCTYPE html><p>Tides rise.", "html"),
        ("notes.html", b"Tides rise. A PDF starts with %PDF-1.4.", "text"),
        ("README", b'<p align="center">Logo</p>\n\n# Sea\n\nTides rise.', "markdown"),
        ("export.dat", b"a;b\n1;Tides rise.\n2;x\n", "csv"),
    ],
    ids=["pdf", "html", "text", "markdown", "csv"],
)
async def test_the_content_decides_the_kind(reader, tmp_path, name, data, kind):
    (tmp_path / name).write_bytes(data)
    document = await reader.read_file(tmp_path / name)
    assert document.kind == kind
    assert "Tides rise." in document.text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"PK\x03\x04\x14\0\0\0\x08\0" + bytes(range(256)), "damaged"),
        (bytes(range(256)), "format"),
        (b"<html><script>go()</script></html>", "no text"),
    ],
    ids=["empty", "blank", "zip", "binary", "script"],
)
async def test_what_cannot_be_read_is_named_with_its_cause(reader, data, cause):
    with pytest.raises(DocumentError, match=f"^thing .*{cause}"):
        await reader.read_bytes(data, name="thing")


async def test_a_path_that_is_no_readable_file_is_explained(reader, tmp_path):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(LARGEST_DOCUMENT + 1)
    causes = {tmp_path: "folder", tmp_path / "gone": "not exist", tmp_path / "large": "larger than 100 MB"}
    for path, cause in {**causes, Path(os.devnull): "device"}.items():
        with pytest.raises(DocumentError, match=cause):
            await reader.read_file(path)


async def test_text_is_read_in_the_charset_that_its_server_names(reader):
    document = await reader.read_bytes(
        "Żółw".encode("iso-8859-2"), content_type="text/plain; charset=ISO-8859-2"
    )
    assert document.text == "Żółw"


async def test_a_file_that_hangs_or_crashes_its_process_costs_no_other(monkeypatch, request):
    root = {"PYTHONPATH": str(Path(__file__).parents[3])}
    monkeypatch.setattr(reading, "Worker", partial(reading.Worker, environment=root))
    reader = Reader()
    request.addfinalizer(lambda: wait(reader.close()))
    monkeypatch.setattr(reading, "parse_unless_scanned", parse_or_misbehave)
    hanging = asyncio.ensure_future(reader.read_bytes(b"Hang"))
    reads = [reader.read_bytes(data, name="thing") for data in (b"One", b"Crash", b"Two", b"Three")]
    one, crashed, two, three = await asyncio.gather(*reads, return_exceptions=True)
    assert [each.text for each in (one, two, three)] == ["One", "Two", "Three"]
    assert "thing made the reader fail" in str(crashed) and not hanging.done()
    hanging.cancel()
    await asyncio.wait([hanging])
    assert (await reader.read_bytes(b"Again")).text == "Again"


async def test_a_picture_on_its_side_is_read_by_ocr(reader):
    document = await reader.read_bytes(photographed("The tide at Brest rose by\nabout 7.1 metres.", "PNG"))
    assert document.text == "The tide at Brest rose by about 7.1 metres." and "OCR" in document.notices[0]


async def test_without_ocr_a_model_that_sees_reads_a_scan(reader, engine, scripted, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    scripted.script["chat"] = "```markdown\nHigh water.\n```"
    scan, look = typeset([SCAN, SCAN]), looking_alone(engine, "scan")
    with pytest.raises(DocumentError, match="role “vision”"):
        await reader.read_bytes(scan, look=look)
    await engine.change_settings({"roles.vision": engine.model.label})
    document = await reader.read_bytes(scan, look=look, most_scans=1)
    assert document.text == "High water." and "Page 2 was scanned, and not read" in document.notices[1]
    assert "data:image/jpeg" in json.dumps(scripted.calls[0])
    assert [(run.kind, run.usage.calls) for run in await engine.runs.listings()] == [("read", 1)]
    scripted.script["chat"] = refusal(400, "No.")
    document = await reader.read_bytes(typeset([put("Typed.", 60, 700), SCAN]), look=look)
    assert document.text == "Typed." and "the model failed" in document.notices[0]


async def test_an_unmarked_article_loses_what_surrounds_it(reader):
    story = [
        f"On day {day} the survey ship measured the tide, and found it higher than before. " * 3
        for day in "ABCDEF"
    ]
    links = "".join(f'<div><a href="/{name}">{name}</a></div>' for name in ("Weather", "Sport", "Puzzles"))
    page = f"<html><body>{links}<div><h1>Tides</h1><p>{'</p><p>'.join(story)}</p></div>{links}</body></html>"
    document = await reader.read_bytes(page.encode())
    assert document.text.split("\n\n") == ["# Tides", *map(str.strip, story)]
