import json
import os

import pytest

from tests.support.benches import fill
from tests.support.site import Response, Site

SHOP = {
    "README.md": "# Shop\n\n![badge](b.svg)\n\nIt sells tea.\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["httpx"]\n'
    'scripts = {shop = "shop.cli:main"}\n',
    "src/shop/__init__.py": "",
    "src/shop/money.py": "import decimal\ndef f():\n    from shop import cli\n",
    "src/shop/cart.py": "from . import money\nfrom .tax import rate\nfrom .gone import x\n",
    "src/shop/tax.py": "import shop.cart\nimport httpx\n",
    "src/shop/cli.py": "def main(a):\n    if a:\n        for b in a:\n            pass\n"
    "from shop.cart import total\n",
    "tests/test_cart.py": "from shop.cart import total\n",
    "tests/test_other.py": "import shop.old\n",
}


async def test_the_overview(call, folder):
    assert "0 files" in await call.ok("code_report")
    fill(folder, SHOP)
    told = await call.ok("code_report")
    for fact in (
        "It sells tea.",
        "Python (15 lines in 7 files)",
        "Needs: httpx",
        "shop.cli:main",
        "src/shop/cart.py (2)",
    ):
        assert fact in told


async def test_imports_cycles_impact_coupling_and_complexity(call, folder):
    fill(folder, SHOP)
    told = (await call.ok("code_report", operation="imports")).replace("src/shop/", "")
    assert "Cycles at load time:\n  cart.py → tax.py → cart.py\nImports of what" in told
    assert "cli.py:5 total of shop.cart" in told and "test_other.py:1 shop.old" in told
    assert "cart.py:3 .gone" in told and "each: httpx (1)." in told
    told = await call.ok("code_report", operation="impact", path="src/shop/money.py")
    assert "Directly:\n  src/shop/cart.py:1\n" in told and "test_other" not in told
    assert "tests/test_cart.py (through src/shop/cart.py)" in told
    told = await call.ok("code_report", operation="coupling")
    assert "src/shop/cart.py: in 2, out 2, instability 0.50" in told and "cart.py ⇄ src/shop/tax.py" in told
    told = await call.ok("code_report", operation="complexity")
    assert "Most complex:\n  src/shop/cli.py:1 main: complexity 3, nesting 2, 4 lines" in told
    assert "no code that can be parsed" in await call.refused(
        "code_report", operation="impact", path="README.md"
    )


@pytest.mark.parametrize(
    "files",
    [
        {"lib/index.js": "", "a.js": "const a = require('./lib')"},
        {"p/src/index.ts": "", "a.ts": "import '@x/p'", "p/package.json": '{"name": "@x/p"}'},
        {
            "u/u.go": "package u\nfunc F() {}",
            "a.go": 'package a\nimport "m/u"\nvar x = u.F',
            "go.mod": "module m",
        },
        {"u.go": "package a\nfunc F() {}", "a.go": "package a\nvar x = F"},
        {"src/u/v.rs": "", "src/a.rs": "use crate::u::{v::F, w};", "src/lib.rs": ""},
        {"j/p/U.java": "package p; class U {}", "j/q/A.java": "package q; import static p.U.f; class A {}"},
        {"include/p/u.h": "", "src/a.c": "#include <p/u.h>\n"},
    ],
)
async def test_each_languages_imports_are_followed(call, folder, files):
    fill(folder, files)
    used, user, *_ = files
    assert f"Directly:\n  {user}:" in await call.ok("code_report", operation="impact", path=used)


async def test_duplicates_are_found_with_other_names(call, folder):
    code = """def report(rows, limit):
    found = []
    for row in rows:
        if row.total > limit and not row.paid:
            found.append({"id": row.id, "due": row.total * 2})
    found.sort(key=lambda each: each["due"])
    return found[:10]
"""
    fill(folder, {"a.py": code, "table.py": "T = [\n" + "    (1, 'a'),\n" * 80 + "]\n"})
    assert "No stretch" in await call.ok("code_report", operation="duplication")
    fill(folder, {"b.py": "import os\n" + code.replace("found", "late").replace("10", "5")})
    assert "7 lines, alike but for names or values: a.py:1-7, b.py:2-8" in await call.ok(
        "code_report", operation="duplication"
    )


HITS = {1: 1, 2: 1, 3: 0, 4: 0}
ISTANBUL = {"statementMap": {n: {"start": {"line": n}} for n in HITS}, "s": HITS}
REPORTS = {
    "coverage/lcov.info": "SF:C:\\ci\\src\\shop\\cli.py\r\n"
    + "".join(f"DA:{n},{hit}\r\n" for n, hit in HITS.items()),
    "coverage.xml": '<coverage><sources><source>/ci/src</source></sources><class filename="shop/cli.py">'
    "<lines>"
    + "".join(f'<line number="{n}" hits="{hit}"/>' for n, hit in HITS.items())
    + "</lines></class></coverage>",
    "target/site/jacoco/jacoco.xml": '<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">'
    '<report><package name="shop"><sourcefile name="cli.py">'
    + "".join(f'<line nr="{n}" ci="{hit}"/>' for n, hit in HITS.items())
    + "</sourcefile></package></report>",
    "coverage.json": json.dumps(
        {"files": {"src/shop/cli.py": {"executed_lines": [1, 2], "missing_lines": [3, 4]}}}
    ),
    "coverage/coverage-final.json": json.dumps({"/ci/src/shop/cli.py": ISTANBUL}),
    "coverage.out": "mode: set\nm/shop/cli.py:1.1,2.9 2 1\nm/shop/cli.py:3.1,4.9 2 0\n",
}


@pytest.mark.parametrize("name", REPORTS)
async def test_coverage_comes_from_a_report(call, folder, name):
    fill(folder, SHOP | {".gitignore": "coverage*\ntarget\n"} | {name: REPORTS[name]})
    told = await call.ok("code_report", operation="coverage")
    assert told.startswith("50% of 4 lines") and "src/shop/cli.py (50% run): 3-4" in told
    assert (
        "main: 2 lines not run" in told and "at all:\n  src/shop/money.py" in told and "Changed" not in told
    )
    os.utime(folder / name, (1e9, 1e9))
    assert "measure again: src/shop/cli.py" in await call.ok("code_report", operation="coverage")


@pytest.mark.parametrize("own", ["src/utils.py", "utils.py"])
async def test_a_file_has_the_coverage_of_the_entry_that_is_most_like_it(call, folder, own):
    entry = "SF:/ci/app/{}\nDA:1,{}\nend_of_record\n"
    fill(folder, {own: "x = 1\n", "lcov.info": entry.format("gen/utils.py", 1) + entry.format(own, 0)})
    told = await call.ok("code_report", operation="coverage")
    assert told.startswith("0% of") and "not here: /ci/app/gen/utils.py" in told


async def test_coverage_is_never_guessed(call, folder):
    fill(folder, SHOP)
    assert "no coverage report" in await call.refused("code_report", operation="coverage")
    assert "known format" in await call.refused("code_report", operation="coverage", report="README.md")


async def test_links_to_files_and_anchors(call, folder):
    page = """# The `plan` & more
## Über
## Über
[a](#the-plan--more) [b](#über-1) [c](docs/my%20page.html#here) [d](/docs/) [e](mailto:a@b.test)
`[f](code.md)`
[g](#nowhere) ![h](Logo.PNG)
<img src="gone.png"> [i][ref] [j](../outside.md)

[ref]: docs/my%20page.html#there
"""
    fill(folder, {"a.md": page, "docs/my page.html": '<p id="here">\n<a href="b.html">', "logo.png": b"\0"})
    assert (await call.ok("code_report", operation="links")).splitlines()[1:] == [
        "  a.md:6 #nowhere: no such heading or anchor",
        "  a.md:6 Logo.PNG: no such file; there is logo.png",
        "  a.md:7 gone.png: no such file",
        "  a.md:7 docs/my page.html#there: no such heading or anchor",
        "  a.md:7 ../outside.md: it leads out of the granted folders, and was not checked",
        "  docs/my page.html:2 b.html: no such file",
    ]


async def test_web_links_are_visited_only_with_approval_and_under_the_address_policy(call, folder):
    with Site({"/ok": "Hello"}) as site, Site() as unnamed:
        site.pages["/old"] = Response("", 301, {"Location": unnamed.url})
        call.bench.named = (site.url,)
        fill(folder, {"a.md": f"<{site.url}/ok> <{site.url}/old> <{site.url}/gone> <{unnamed.url}/>"})
        assert "not checked (4)" in await call.ok("code_report", operation="links")
        await call.refused("code_report", operation="links", online=True)
        assert not site.requests and f"{site.url}/gone" in call.asked[0].values[site.url]
        call.approves = True
        told = await call.ok("code_report", operation="links", online=True)
    assert "answer: 1 of 4" in told and "/gone: HTTP 404" in told and f"/old: {unnamed.url}" in told
    assert not unnamed.requests
