"""In a case, «name» is to be renamed to `fresh`, «old→new» is any other change, and all else is to stay."""

import re
import subprocess
import sys

import pytest

from tests.support.benches import fill, tree

CASES = {
    "a Python function, through every kind of import": (
        {"name": "total", "path": "shop/cart.py", "line": 1},
        {
            "shop/__init__.py": 'from .cart import «total»\n__all__ = ["«total»"]\n',
            "shop/cart.py": """def «total»(items):
    "The total."
    return sum(items)  # total
def show(items, count=«total»):
    return f"total {«total»(items)}", dict(total=1), [total for total in «total»(items)]
def shadowed(total=«total»):
    return total
class Box:
    total = 1
    def sum(self):
        return «total»([self.total])
""",
            "a.py": "from shop import «total», cart\nimport shop.cart as c\n"
            "«total»(cart.«total»(c.«total»(x.total)))\n",
            "b.py": "from shop.cart import «total» as t\ntotal = t([])\n",
            "f.py": "import shop\nshop.cart.«total»([])\n",
            "c.py": "from shop.cart import *\n«total»([])\n",
            "d.py": "from money import total\ntotal()\n",
            "e.py": "def f():\n    from shop.cart import «total»\n    return «total»\n",
        },
    ),
    "a global": (
        {"name": "count"},
        {"a.py": "«count» = 0\ndef f():\n    global «count»\n    «count» += 1\ndef g():\n    count = 2\n"},
    ),
    "a parameter and its keywords": (
        {"name": "rate", "path": "a.py", "line": 1},
        {
            "a.py": "def tax(«rate»=1):\n    def f():\n        nonlocal «rate»\n        «rate» = 2\n"
            "    return «rate»\n",
            "b.py": "from a import tax\nrate = 1\ntax(«rate»=rate)\nother(rate=2)\n",
        },
    ),
    "a constructor's parameter, through heirs": (
        {"name": "rate", "path": "a.py", "line": 2},
        {
            "a.py": "class A:\n    def __init__(self, «rate»):\n        self.rate = «rate»\n"
            "    def copy(self): return type(self)(«rate»=1)\n",
            "b.py": """from a import A
class B(A):
    def __init__(self): super().__init__(«rate»=1), A.__init__(self, «rate»=1)
class C(A): pass
class D(C):
    def __init__(self, rate): super().__init__(«rate»=rate)
C(«rate»=2), D(rate=3), print(rate=4)
""",
        },
    ),
    "an attribute, and not the parameter that an heir is called with": (
        {"name": "A.rate"},
        {"a.py": "class A:\n    def __init__(self, rate): self.«rate» = rate\nclass C(A): pass\nC(rate=2)\n"},
    ),
    "a parameter of a function that is imported under another name": (
        {"name": "rate", "path": "a.py"},
        {"a.py": "def tax(«rate»): ...\n", "b.py": "from a import tax as t\nt(«rate»=1)\n"},
    ),
    "a global that a class reads before it binds the name": (
        {"name": "total", "line": 1},
        {
            "a.py": "«total» = 1\nclass A:\n    x = «total»\n    total = «total»\n    y = total\n"
            "class B:\n    total: int\n    x = «total»\n"
        },
    ),
    "a TypeScript parameter that is a property": (
        {"name": "total", "line": 2},
        {
            "a.ts": "class A {\n  constructor(private «total»: number) { log(«total») }\n"
            "  f(total: number) { return this.«total» + total }\n}\n"
            "class B { constructor(readonly total = 1) { this.total } }\n"
        },
    ),
    "an export that is taken from its module's object": (
        {"name": "total", "path": "a.js"},
        {
            "a.js": "exports.«total» = 1\n",
            "b.js": 'const a = require("./a")\nconst { «total→fresh: total» } = a\nlog(total)\n'
            "const { «total»: t } = a\nfunction f() { const { «total→fresh: total» = 2 } = a }\n",
        },
    ),
    "a class in quoted annotations": (
        {"name": "Cart", "unsure": "leave"},
        {
            "a.py": 'class «Cart»: ...\ndef f(a: "list[«Cart»]", b: Literal["Cart"]) ->'
            ' list["«Cart»"]:\n    return "Cart"\n'
        },
    ),
    "a method, with its overrides and declared receivers": (
        {"name": "Cart.total"},
        {
            "a.py": "class Cart:\n    def «total»(self): ...\nclass Bill:\n"
            "    def total(self): self.total()\n",
            "b.py": """from a import Bill, Cart
class Big(Cart):
    def «total»(self): return super().«total»()
class Till:
    def __init__(self, cart: "Cart | None", bill: Bill):
        self.cart, made = cart, Big()
        self._cart = cart
        big = Big()
        big.«total»(), cart.«total»(), bill.total(), Cart().«total»()
    def ring(self): return self._cart.«total»()
""",
        },
    ),
    "a dataclass's field": (
        {"name": "Item.price"},
        {
            "a.py": "class Item:\n    «price»: int\n"
            "    def f(self, price): return self.«price» + price\nItem(«price»=1)\n"
        },
    ),
    "a fallback for a library's name": (
        {"name": "cache"},
        {
            "a.py": "try:\n    from lib import «cache→cache as fresh»\nexcept ImportError:\n"
            "    «cache» = None\n«cache»\n"
        },
    ),
    "ES modules": (
        {"name": "total", "path": "src/cart.ts", "unsure": "leave"},
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]},}, // a comment\n}',
            "src/cart.ts": "export function «total»(a: number[]) { return a.total }\n"
            "const o = { «total→total: fresh» }\n",
            "src/index.ts": 'export { «total» } from "./cart.js"\nexport { «total» as sum } from "./cart"\n',
            "src/a.tsx": 'import { «total» } from "@/index"\nconst f = (total) => total\n'
            "const x = <p>{«total»([])}</p>\n",
            "src/b.js": 'import * as cart from "./cart"\n{ const total = 1 }\ncart.«total»(`total`)\n',
        },
    ),
    "CommonJS": (
        {"name": "total", "path": "cart.js"},
        {
            "cart.js": "const «total» = () => 1\nmodule.exports = { «total» }\n",
            "a.js": "const { «total» } = require('./cart')\n"
            "function f() { if (1) { var total } return total }\n«total»()\n",
            "b.js": "const cart = require('./cart')\nconst { «total»: t } = require('./cart')\n"
            "cart.«total»(require('./cart').«total»)\n",
        },
    ),
    "a default export, where it keeps its name": (
        {"name": "total", "path": "cart.js"},
        {
            "cart.js": "function «total»() {}\nmodule.exports = «total»\n",
            "a.js": "const «total» = require('./cart')\n«total»()\n",
            "b.mjs": "import «total» from './cart.js'\n«total»()\n",
            "c.js": "const total = require('./a')\ntotal()\n",
        },
    ),
    "a name taken from an object": (
        {"name": "size"},
        {"a.js": "function f(o) { const { «size→size: fresh» } = o; return «size» + o.size }\n"},
    ),
    "Go": (
        {"name": "Total", "path": "cart"},
        {
            "go.mod": "module example.test/shop\n",
            "cart/a.go": "package cart\nfunc «Total»() int { return 1 }\n",
            "cart/b.go": "package cart\nfunc f() int { Total := «Total»(); return Total }\n",
            "main.go": 'package main\nimport "example.test/shop/cart"\nfunc Total() {}\n'
            "func main() { cart.«Total»(); Total() }\n",
        },
    ),
    "a Go field": (
        {"name": "Cart.size"},
        {
            "a.go": "package a\ntype Cart struct{ «size» int }\n"
            "func (c *Cart) N() int { return c.«size» }\n"
            "func f(d *Cart, size int) { d.«size» = size; _ = Cart{«size»: size} }\n"
        },
    ),
    "Rust": (
        {"name": "total"},
        {
            "src/cart.rs": "pub fn «total»() -> i32 { 1 }\n",
            "src/main.rs": "mod cart;\nuse crate::cart::«total»;\n"
            'fn main() { println!("{}", «total»()); let total = cart::«total»() + «total»(); '
            "drop(total); }\n",
        },
    ),
    "a Java field": (
        {"name": "Cart.size"},
        {
            "Cart.java": "class Cart { int «size»; Cart(int size) { this.«size» = size; "
            "} int n(Cart c) { return «size» + c.«size»; } }\n"
        },
    ),
    "C": (
        {"name": "total", "path": "cart.c"},
        {
            "cart.h": "int «total»(int n);\nint other(int total);\n",
            "cart.c": '#include "cart.h"\nint «total»(int n) { return n; }\n',
            "main.c": '#include "cart.h"\nint main() { return «total»(1); }\n'
            "int f(int *total) { return *total; }\n",
            "own.c": "static int total(void) { return 0; }\nint g() { return total(); }\n",
        },
    ),
}


def _printed(script):
    return subprocess.check_output([sys.executable, "-B", script], text=True)


def _version(text, new):
    return re.sub("«(.*?)(?:→(.*?))?»", lambda match: (match[2] or "fresh") if new else match[1], text)


@pytest.mark.parametrize("case", CASES)
async def test_just_the_right_places_are_renamed(call, folder, case):
    arguments, files = CASES[case]
    fill(folder, {name: _version(text, new=False) for name, text in files.items()})
    await call.ok("rename_symbol", to="fresh", **arguments)
    assert {name: (folder / name).read_text() for name in files} == {
        name: _version(text, new=True) for name, text in files.items()
    }


async def test_it_is_one_change_that_keeps_encodings_runs_and_rolls_back(call, folder):
    first = "# coding: latin-1\r\n# café: total\r\ndef total(): return 'é'\r\n"
    fill(
        folder,
        {
            "a.py": first.encode("latin-1"),
            "b.py": "\ufefffrom a import total\nprint(len(total()))\n",
            "README.md": "Call total.\n",
        },
    )
    before = tree(folder)
    told = await call.ok("rename_symbol", name="total", to="amount")
    assert "in 3 places" in told and "README.md:1" in told and "a.py:2" in told and "+def amount" in told
    assert (folder / "a.py").read_bytes() == first.replace("def total", "def amount").encode("latin-1")
    assert _printed(folder / "b.py") == "1\n"
    assert len(call.changed) == 2 and len({each.change for each in call.changed}) == 1
    await call.ok("rollback")
    assert tree(folder) == before


async def test_a_java_class_takes_its_file_along(call, folder):
    fill(
        folder,
        {
            "Cart.java": "public class Cart { Cart() {} }\n",
            "Till.java": "class Till { Cart c = new Cart(); }\n",
        },
    )
    before = tree(folder)
    await call.ok("rename_symbol", name="Cart", to="Bag")
    assert {each.name: each.read_text() for each in folder.iterdir()} == {
        "Bag.java": "public class Bag { Bag() {} }\n",
        "Till.java": "class Till { Bag c = new Bag(); }\n",
    }
    await call.ok("rollback")
    assert tree(folder) == before


async def test_it_stops_where_it_is_unsure_until_it_is_told(call, folder):
    fill(
        folder,
        {"a.py": "class Cart:\n    def get(self): ...\ndef f(cart, row):\n    cart.get()\n    row.get(1)\n"},
    )
    told = await call.refused("rename_symbol", name="Cart.get", to="fetch")
    assert "a.py:4 cart.get()" in told and "a.py:5" in told and not call.changed
    await call.ok("rename_symbol", name="Cart.get", to="fetch", unsure="rename", skip=["a.py:5"])
    assert re.findall("get|fetch", (folder / "a.py").read_text()) == ["fetch", "fetch", "get"]


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ({"name": "total", "to": "sum_up"}, "2 things are called total"),
        ({"name": "total", "to": "class", "path": "a.py"}, "cannot be a name"),
        ({"name": "total", "to": "two words", "path": "a.py"}, "is not a name"),
        ({"name": "total", "to": "count", "path": "a.py"}, "in use there already"),
        ({"name": "total", "to": "len", "path": "a.py"}, "in use there already"),
        ({"name": "A.x", "to": "y"}, "in use there already"),
        ({"name": "len", "to": "size"}, "that the project defines"),
        ({"name": "total", "to": "x", "path": "../"}, "outside the granted folders"),
    ],
)
async def test_what_would_break_the_code_is_refused(call, folder, arguments, why):
    first = (
        "def total(): ...\ndef f(count): return len(total())\nclass A:\n    x = 1\nclass B(A):\n    y = 2\n"
    )
    fill(folder, {"a.py": first, "b.py": "total = 1\n"})
    assert why in await call.refused("rename_symbol", **arguments)
    assert not call.changed


async def test_one_file_that_cannot_be_written_stops_it_all(call, folder):
    fill(folder, {"a.py": "def total(): ...\n", "b.py": "from a import total\n"})
    (folder / "b.py").chmod(0o444)
    before = tree(folder)
    assert "read-only" in await call.refused("rename_symbol", name="total", to="amount")
    assert tree(folder) == before


@pytest.mark.parametrize(
    ("name", "files", "told"),
    [
        (
            "Cart.total",
            {"a.py": "class Cart:\n  def total(self): ...\ngetattr(x, 'total')"},
            "a.py:3 (the string",
        ),
        ("total", {"a.py": "def total(): ...", "b.py": "patch('a.total')"}, "b.py:1 (the string"),
        ("main", {"a.py": "def main(): ...", "pyproject.toml": "\nx = 'a:main'"}, "pyproject.toml:2 a:main"),
        (
            "A.do_GET",
            {"a.py": "class B(Handler): ...\nclass A(B):\n  def do_GET(self): ..."},
            "member of Handler",
        ),
        ("A.__len__", {"a.py": "class A:\n  def __len__(self): ..."}, "the language itself"),
        ("on_add", {"a.js": "function on_add() {}\nall[`on_${kind}`]();"}, "a.js:2 (names are made"),
        ("If", {"a.py": "class If: ...\ndef visit_If(): ...\nf'visit_{kind}'"}, "a.py:3 (names are made"),
        (
            "make",
            {"a.py": "def make(): ...", "b.py": "import a\nusual = a\nusual.make()"},
            "b.py:3 usual.make()",
        ),
        ("rate", {"a.py": "def tax(rate): ...\npartial(tax, rate=2)"}, "a.py:2 partial"),
        ("rate", {"a.py": "def tax(rate): ...\ndef f(**more): tax(**more)\nf(rate=2)"}, "a.py:3 f("),
        ("rate", {"a.py": "class A:\n  def __call__(self, rate): ...\nA()(rate=2)"}, "a.py:3 A()"),
        (
            "rate",
            {"a.py": "class A:\n  def __init__(self, rate): ...\nclass C(Other, A): ...\nC(rate=2)"},
            "a.py:4 C(",
        ),
        ("Item.price", {"a.py": "class Item:\n  price: int\nreplace(item, price=2)"}, "a.py:3 replace"),
        (
            "make",
            {"a.js": "exports.make = 1", "b.js": "const a = require('./a')\nf(a, ({ make: m }) => m)"},
            "b.js:2 f(a",
        ),
    ],
)
async def test_it_stops_at_a_name_that_may_be_reached_in_another_way(call, folder, name, files, told):
    fill(folder, files)
    assert told in await call.refused("rename_symbol", name=name, to="fresh") and not call.changed
    await call.ok("rename_symbol", name=name, to="fresh", unsure="leave")


async def test_a_keyword_of_an_unknown_function_is_listed(call, folder):
    fill(folder, {"a.py": "def tax(rate): ...\n", "b.py": "import lib\nlib.call('tax', rate=2)\n"})
    assert "b.py:2 lib.call" in await call.ok("rename_symbol", name="rate", to="fresh")


async def test_a_parameter_that_is_a_property_cannot_take_the_name_of_another(call, folder):
    fill(folder, {"a.ts": "class A { constructor(private total: number, count: number) {} }\n"})
    assert "in use there already" in await call.refused("rename_symbol", name="A.total", to="count")
