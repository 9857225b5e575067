import pytest


@pytest.mark.parametrize(
    ("source", "output"),
    [
        (
            "console.log(0.1 + 0.2, 2n ** 64n, -0, NaN, null)",
            "0.30000000000000004 18446744073709551616n -0 NaN null\n",
        ),
        (
            "console.log([1, 'a', []], {b: {'c d': undefined}})",
            "[ 1, 'a', [] ] { b: { 'c d': undefined } }\n",
        ),
        ("console.log(new Map([[1, new Set([2])]]))", "Map(1) { 1 => Set(1) { 2 } }\n"),
        ("const a = {}; a.a = a; console.error(a)", "{ a: [Circular] }\n"),
        ("console.log('%s is %d%%', 'é 😀', 5, 6)", "é 😀 is 5% 6\n"),
        ("total = 3; console.log(total)", "3\n"),
        ("Promise.resolve(2).then(console.log); console.log(1)", "1\n2\n"),
        ("console.log(await new Promise((done) => setTimeout(done, 60000, 7)))", "7\n"),
        ("setTimeout(() => console.log(2), 9); setTimeout(() => console.log(1), 3)", "1\n2\n"),
        (
            "if (require.main === module) process.stdout.write('main'); process.exit(0); console.log(1)",
            "main",
        ),
        pytest.param("for (let i = 0; i < 601; i++) console.log(1)", "1\n" * 601, id="batches"),
        ("for (let i = 0; i < 120000; i++) await 0; console.log('end')", "end\n"),
        ("console.log(1); return", "1\n"),
        ("const depth = (n) => n && 1 + depth(n - 1); console.log(depth(3000))", "3000\n"),
    ],
)
async def test_programs_print(real_sandbox, source, output):
    result = await real_sandbox.run(source, "javascript")
    assert (result.ok, result.output, result.error) == (True, output, None)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("let a = 1;\nnull.x", "TypeError: cannot read property 'x' of null (line 2: null.x)"),
        ("await 1;\nnull.x", "(line 2: null.x)"),
        ("let a = 1;\nlet b = ;", "(line 2: let b = ;)"),
        ("throw 5", "Uncaught 5"),
        ("queueMicrotask(() => null.x)", "TypeError"),
        ("async function main() { await 1; throw new Error('late') }\nmain();", "Error: late"),
        ("await new Promise(() => {})", "never settles"),
        ("require('fs')", "Cannot find module 'fs'"),
        ("fetch", "ReferenceError"),
        ("process.exit(2)", "code 2"),
        ("function f() { f() } f()", "Maximum call stack"),
        ("new Uint8Array(40e6)", "32 MB"),
        ("var all = []; for (;;) all.push({ all })", "32 MB"),
        ("for (;;) console.log(1)", "printed more"),
    ],
)
async def test_failures_are_results(real_sandbox, source, words):
    result = await real_sandbox.run(source, "js")
    assert not result.ok and words in result.error


async def test_nothing_carries_over(real_sandbox):
    source = "console.log(typeof kept, Math.random()); globalThis.kept = 1"
    first, second = [(await real_sandbox.run(source, "js")).output.split() for _ in range(2)]
    assert first[0] == second[0] == "undefined" and first[1] != second[1]
