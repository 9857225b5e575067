import csv
import json
import zipfile

import pytest
from lxml import etree, html
from markdown_it import MarkdownIt

from tests.support.benches import fill

TEXTS = [
    "=1+1",
    "{=A1}",
    "007",
    "1-2",
    "<r><t>&</r>",
    "<script>x</script>",
    'a|b, "c"',
    "*a* [b](c) `d` a\\|",
    "https://a.test",
    "茶",
]
ROWS = [["text", "number"], *([text, -1.5] for text in TEXTS)]


async def test_in_excel_each_cell_keeps_its_type(call, folder):
    sections = [
        {"heading": "a/b", "rows": [["id"], [10**17 + 1]], "text": "=Note"},
        {"heading": "A:B", "rows": [["x"]]},
    ]
    await call.ok("write_report", path="out.xlsx", rows=ROWS, sections=sections)
    with zipfile.ZipFile(folder / "out.xlsx") as book:
        sheet, strings, names = (
            etree.fromstring(book.read(f"xl/{name}.xml"))
            for name in ("worksheets/sheet1", "sharedStrings", "workbook")
        )
    assert {*TEXTS, str(10**17 + 1), "=Note"} <= {"".join(each.itertext()) for each in strings}
    assert [each.get("t") for each in sheet.iter("{*}c")][2:] == ["s", None] * len(TEXTS)
    assert not list(sheet.iter("{*}f", "{*}hyperlink"))
    assert [each.get("name") for each in names.iter("{*}sheet")] == ["Data", "a b", "A B 2", "Notes"]
    assert "| 007 | -1.5 |" in await call.ok("read_file", path="out.xlsx")
    await call.ok("rollback")
    assert not list(folder.iterdir())


@pytest.mark.parametrize("name", ["out.html", "out.md"])
async def test_on_a_page_text_shows_as_typed(call, folder, name):
    await call.ok("write_report", path=name, title="<b>", rows=ROWS, sections=[{"text": "# <i>\n- *a*\n- b"}])
    text = (folder / name).read_text()
    page = html.fromstring(
        MarkdownIt("commonmark").enable("table").render(text) if name == "out.md" else text
    )
    assert [each.text for each in page.iter("td")] == [cell for text in TEXTS for cell in (text, "-1.5")]
    assert [each.text for each in page.iter("h1", "p", "li")] == ["<b>", "# <i>", "*a*", "b"]
    assert not list(page.iter("script", "a", "b", "i"))


async def test_csv_defuses_formulas_and_json_keeps_all(call, folder):
    await call.ok("write_report", path="out.csv", rows=ROWS)
    rows = list(csv.reader((folder / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [["'=1+1", "-1.5"], *([text, "-1.5"] for text in TEXTS[1:])]
    await call.ok("write_report", path="out.json", rows=ROWS)
    assert json.loads((folder / "out.json").read_text()) == [{"text": text, "number": -1.5} for text in TEXTS]


async def test_a_source_is_text_but_for_the_columns_that_are_named(call, folder):
    fill(
        folder,
        {
            "a.csv": "zip;total\r\n01234;4.50\r\n99999;\r\n".encode("utf-16"),
            "a.jsonl": '{"a": [1]}\n{"b": true}\n',
        },
    )
    await call.ok("write_report", path="a.json", source="a.csv", numbers=["Total"])
    assert json.loads((folder / "a.json").read_text()) == [
        {"zip": "01234", "total": 4.5},
        {"zip": "99999", "total": None},
    ]
    await call.ok("write_report", path="b.csv", source="a.jsonl")
    assert (folder / "b.csv").read_text() == "a,b\n[1],\n,true\n"


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"path": "a.pdf", "rows": ROWS}, "chooses the format"),
        ({"path": "a.md"}, "nothing to write"),
        ({"path": "a.csv", "rows": ROWS, "sections": [{"rows": ROWS}]}, "one table"),
        ({"path": "a.csv", "rows": [["a"], [1, 2]]}, "Row 2 has more cells"),
        ({"path": "a.csv", "rows": [["a"], ["1,234"]], "numbers": ["a"]}, "no plain number"),
        ({"path": "a.csv", "rows": ROWS, "numbers": ["sum"]}, "No column"),
        ({"path": "a.json", "rows": [["a", "a"]]}, "Two columns"),
        ({"path": "a.xlsx", "rows": [["a"], ["x" * 40_000]]}, "longer than Excel allows"),
        ({"path": "../a.csv", "rows": ROWS}, "outside"),
        ({"path": "a.csv", "source": "../home/settings.toml"}, "outside"),
    ],
)
async def test_what_would_lose_data_is_refused(call, folder, arguments, why):
    assert why in await call.refused("write_report", **arguments)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("text", ["a;b\n1.234;x\n1.000;y\n", "sep=;\na\n1.234\n", "a\tb\n1.234\t4,5\n"])
async def test_a_point_that_may_mark_thousands_is_refused(call, folder, text):
    fill(folder, {"a.csv": text})
    told = await call.refused("write_report", path="a.json", source="a.csv", numbers=["a"])
    assert "“1.234”" in told and "write 1234" in told and "1.2340" in told


@pytest.mark.parametrize(
    ("text", "records"),
    [
        ("a,b\n1.234,x\n", [(1.234, "x")]),
        ("a;b\n1.234;1.000\n0.125;y\n", [(1.234, "1.000"), (0.125, "y")]),
        ("a,b\n1,  x\n,\n\n2, \n", [(1, "  x"), (None, ""), (2, " ")]),
        ('a\tb\n1\t "x\n2\t"y\n', [(1, ' "x'), (2, '"y')]),
        ("a\n1\n\n2\n", [(1,), (None,), (2,)]),
        ('a, b\n1, "x, y"\n,\n', [(1, "x, y"), (None, "")]),
    ],
)
async def test_a_source_keeps_its_spaces_its_empty_rows_and_its_sure_decimals(call, folder, text, records):
    fill(folder, {"a.csv": text})
    await call.ok("write_report", path="a.json", source="a.csv", numbers=["a"])
    assert [tuple(each.values()) for each in json.loads((folder / "a.json").read_text())] == records
