import os

import pytest

from deepthink.agent.code import searching
from deepthink.agent.code.languages import language_of
from deepthink.agent.code.surveying import facts_of
from tests.support.benches import fill
from tests.support.engines import Borrowed

PROJECT = {
    "auth.py": "def verify_password(user, password):\n    return hash_of(password) == user.stored_hash\n",
    "net.js": "// Waits longer after each failure.\n"
    "function retryWithBackoff(request) { sleep(delay * 2) }\n",
    "shop.py": "class Cart:\n    def total(self):\n        return sum(item.price for item in self.items)\n",
    "use.py": "from shop import Cart\n# Cart\ndef f(any):\n    return Cart().total() + any.total\n",
}


async def test_meaning_finds_code_that_shares_no_word(call, folder, engine, real_encoders):
    engine.encoders = Borrowed(real_encoders)
    fill(folder, PROJECT)
    assert (await call.ok("code_search", query="login credentials")).startswith(
        "auth.py:1-2 def verify_password"
    )
    assert (await call.ok("code_search", query="cost of the shopping basket")).startswith("shop.py")


async def test_a_large_project_is_embedded_over_several_searches(
    call, folder, engine, real_encoders, monkeypatch
):
    engine.encoders = Borrowed(real_encoders)
    monkeypatch.setattr(searching, "EMBEDDING_SECONDS", 0)
    monkeypatch.setattr(searching, "_AT_ONCE", 3)
    fill(folder, PROJECT)
    first = await call.ok("code_search", query="backoff")
    assert first.startswith("net.js:1-2") and "% is indexed by meaning" in first
    assert "indexed by meaning" not in await call.ok("code_search", query="backoff")


async def test_the_index_follows_edits_and_survives_damage(call, folder, engine):
    fill(folder, PROJECT)
    os.utime(folder / "net.js", (1, 1))
    told = await call.ok("code_search", query='retry "backoff* OR')
    assert told.startswith("net.js:1-2") and "by its words alone" in told
    fill(folder, {"net.js": PROJECT["net.js"].replace("Backoff", "Jitters")})
    os.utime(folder / "net.js", (1, 1))
    (folder / "auth.py").unlink()
    assert "retryWithJitters" in await call.ok("code_search", query="jitter")
    assert "Nothing fits" in await call.ok("code_search", query="password backoff")
    next((engine.home.data / "code-index").glob("*.db")).write_bytes(b"damaged" * 1000)
    assert "retryWithJitters" in await call.ok("code_search", query="jitter")
    assert "Nothing fits" in await call.ok("code_search", query="jitter", path="shop.py")


async def test_nothing_ignored_or_outside_is_read(call, folder, tmp_path):
    fill(tmp_path, {"outside.py": "def hidden(): ...\n"})
    fill(folder, {".gitignore": "build/\n", "build/a.py": "def hidden(): ...\n", "a.py": "x = 1\n"})
    (folder / "link.py").symlink_to(tmp_path / "outside.py")
    assert "Nothing defines" in await call.ok("code_search", operation="definitions", query="hidden")
    assert "build/a.py:1" in await call.ok(
        "code_search", operation="definitions", query="hidden", path="build"
    )
    assert "outside" in await call.refused("code_search", operation="outline", path="link.py")


async def test_definitions_references_and_outline(call, folder):
    fill(folder, PROJECT | {"broken.py": "def (:\n", "min.js": "var a=1;" * 1000})
    told = await call.ok("code_search", operation="definitions", query="Cart.total")
    assert "shop.py:2-3 method Cart.total: def total(self)" in told
    assert "broken.py:1" in told and "minified or binary: min.js" in told
    assert "verify_password" in await call.ok("code_search", operation="definitions", query="verify_pasword")
    told = await call.ok("code_search", operation="references", query="Cart")
    assert "2 references" in told and "use.py:1 (import)" in told and "use.py:4 (call)" in told
    sure, _, unsure = (await call.ok("code_search", operation="references", query="total")).partition(
        "These may"
    )
    assert "use.py:4 (call)" in sure and "use.py:4 (use)" in unsure
    assert (
        await call.ok("code_search", operation="outline", path="shop.py")
        == "1-3 class Cart\n  2-3 def total(self)"
    )


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        (
            "a.py",
            "N = 1\nclass A:\n  def f(s):\n    x = [i for i in s if i and s]\n    def g(): ...",
            "N:0 A:0 A.f:4 A.f.g:1",
        ),
        (
            "a.js",
            "const f = a => a ?? (b ? 1 : 2); "
            "A.prototype.g = function () { switch (a) { case 1: default: } }",
            "f:3 A.g:2",
        ),
        (
            "a.ts",
            "interface I { m(): void }\nclass A { p = 1; n = () => { try {} catch {} } }",
            "I:0 I.m:0 A:0 A.p:0 A.n:2",
        ),
        ("a.go", "package a\ntype T struct{}\nfunc (t *T) M() { for { if a && b {} } }", "T:0 T.M:4"),
        ("a.rs", "struct S; impl S { fn m() { match a { A => 1, B => 2, _ => 3 }; } }", "S:0 S:0 S.m:3"),
        ("A.java", "class A { int x; void m() { while (a || b) {} } }", "A:0 A.x:0 A.m:3"),
        ("a.c", "#define N 1\nint *f(int a) { if (a) {} else if (b) {} }", "N:0 f:3"),
        ("a.cpp", "struct S { void m(); }; void S::m() { for (auto a : b) {} }", "S:0 S.m:0 S.m:2"),
    ],
)
def test_each_language_gives_its_symbols_and_their_complexity(tmp_path, name, code, expected):
    facts = facts_of(language_of(tmp_path / name), code.encode())
    assert " ".join(f"{each.title}:{each.complexity}" for each in facts.symbols) == expected


def test_deep_nesting_is_no_error(tmp_path):
    code = b"function f() { return " + b"[" * 5000 + b"]" * 5000 + b" }"
    assert facts_of(language_of(tmp_path / "a.js"), code).symbols[0].name == "f"


async def test_a_file_with_stray_bytes_is_searched(call, folder):
    fill(folder, {"notes.md": "\ufeff# Kettle ".encode() + b"\xff\nIt boils the water for the tea.\n"})
    assert "notes.md:1" in await call.ok("code_search", query="kettle")
