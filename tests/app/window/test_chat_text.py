"""How a model's text is shown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from deepthink.app.window.tasks import Tasks
from deepthink.app.window.theme import DARK, LIGHT
from deepthink.app.window.widgets.blocks import Blocks
from deepthink.app.window.widgets.markdown import Markdown
from deepthink.app.window.widgets.typesetting import Typesetter
from tests.app.window.driver import click
from tests.support.loop import until, wait

MIXED = r"""## Roots

The roots of $ax^2 + bx + c$ are, with \(a \ne 0\):

$$
x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}
$$

1. Work out the **discriminant** in `roots`:
   ```python
   d = b * b - 4 * a * c  # 🙂 may be negative
   ```
2. Look it up:

| Sign | Roots |
|---|---|
| positive | two<br>real |
| zero | $-\frac{b}{2a}$ |

```js
function roots(a, b, c) {

  return "<b>" + 2;
}
```

> That costs $5 and $10.

---

### More

- one
- two

The end."""


@pytest.fixture(scope="module")
def typesetter(loop):
    yield (made := Typesetter())
    wait(made.close())


@pytest.fixture
def make(qtbot, theme, typesetter):
    def one(text):
        qtbot.addWidget(made := Markdown("Reply", typesetter, tasks))
        made.resize(600, 900)
        made.show()
        made.show_text(text)
        return made

    tasks = Tasks()
    yield one
    wait(tasks.close())
    theme.choose("light")


def formulas(text):
    return [formula.tex for block in Blocks().of(text) for formula, _ in block.formulas]


def looks(text):
    """Each line, with where it stands."""
    document = text.document()
    lines = map(document.findBlockByNumber, range(document.blockCount()))
    return [(each.text(), document.documentLayout().blockBoundingRect(each)) for each in lines if each.text()]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It costs $5 and $10.", []),
        ("From $5-$10, or 5 $ and 10 $ in Quebec, US$3 or US$4", []),
        ("Set $HOME and $PATH, $A/$B or `$x$`", []),
        (r"A note \[1\] and \$x\$", []),
        ("$x$, $2 + 2$ and $ y = 1 $", ["x", "2 + 2", "y = 1"]),
        (r"Pay $5 for $n_1 * n_2$ of \(\alpha\), so \[a^2\]", ["n_1 * n_2", r"\alpha", "a^2"]),
        (r"That is $\$5$.", [r"\$5"]),
        ("So:\n$$\na\n- b\n$$\nand\n\\[\nc\n\\]", ["a\n- b", "c"]),
        ("$$\nnever closed\n\ntext", []),
    ],
)
def test_maths_is_told_from_money(text, found):
    assert formulas(text) == found


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*"\n\n\n$`|>-#a ", "1. ", "```", "$$", "\n\n", "\\[", "|-|", "\r", "    "]),
        max_size=40,
    ),
    st.integers(1, 5),
)
def test_text_that_grows_is_parsed_as_if_it_came_whole(parts, step):
    text, growing = "".join(parts), Blocks()
    for end in range(0, len(text), step):
        growing.of(text[:end])
    assert growing.of(text) == Blocks().of(text)


async def test_a_streamed_reply_looks_like_a_stored_one(make):
    whole, streamed = make(MIXED), make("")
    await until(lambda: whole.document().toRawText().count("\ufffc") == 4)
    for end in range(len(MIXED) + 1):
        streamed.show_text(MIXED[:end])
    assert looks(streamed) == looks(whole)
    assert "That costs $5 and $10." in whole.toPlainText()


async def test_code_is_coloured_in_both_themes_and_copied(make, theme):
    def colours():
        line = text.document().find("return").block()
        return [each.format.foreground().color().name().upper() for each in line.layout().formats()]

    text = make(MIXED)
    await until(lambda: colours() == [LIGHT.accent, LIGHT.success, LIGHT.warning])
    theme.choose("dark")
    await until(lambda: colours() == [DARK.accent, DARK.success, DARK.warning])
    click(text.listings[0].copy)
    assert QApplication.clipboard().text() == "d = b * b - 4 * a * c  # 🙂 may be negative"


async def test_bad_tex_stays_text_and_a_formula_is_copied_as_tex(make):
    source = r"Good $x^2$, bad $\frac{$, unknown $\nonesuch x$."
    text = make(source)
    await until(lambda: "\ufffc" in text.toPlainText())
    assert text.toPlainText() == source.replace("$x^2$", "\ufffc")
    text.selectAll()
    text.copy()
    assert QApplication.clipboard().text() == source


def test_html_stays_text_and_no_picture_is_loaded(make, tmp_path):
    QImage(40, 40, QImage.Format.Format_RGB32).save(str(path := tmp_path / "secret.png"))
    tags = f'List<String> <img src="{path}"> <formula> <b>bold</b>'
    text = make(f"{tags} ![mine]({path.as_uri()})")
    assert text.toPlainText() == f"{tags} [mine]"
    assert not make('[a link](https://a.test "<img src=x>")').document().find("link").charFormat().toolTip()
    assert text.loadResource(2, QUrl.fromLocalFile(path)).width() == 1


def test_a_function_with_no_fence_keeps_its_indentation_however_it_arrives():
    code = "def f(a_b_c):\n    if a_b_c:\n        return 2 * 3 * 4\n\n    return 0"
    text, growing = f"Like this:\n{code}\n\nThat is all.\n\nclass sizes:\nsmall", Blocks()
    for end in range(len(text) + 1):
        blocks = growing.of(text[:end])
    assert blocks == Blocks().of(text)
    assert [block.codes for block in blocks] == [(), (("python", code),), (), ()]
