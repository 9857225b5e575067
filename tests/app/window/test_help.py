from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage

from deepthink.app.window.help.pane import HelpPane
from deepthink.app.window.state import WindowState


def test_f1_shows_the_manual(window):
    window.press(Qt.Key.Key_F1)
    pane = window.shell.panes["help"]
    assert pane.isVisible() and pane.contents.findItems("The window", Qt.MatchFlag.MatchExactly)


def test_links_and_pictures(qtbot, theme, tmp_path, opened_outside):
    (tmp_path / "index.md").write_text("# Manual\n\n[Zebras](zebras.md#far-down) ![](wide.png)")
    (tmp_path / "ants.md").write_text("# Ants")
    (tmp_path / "zebras.md").write_text("# Zebras\n\n" + "Stripes.\n\n" * 200 + "## Far down\n\nHere.")
    image = QImage(1440, 100, QImage.Format.Format_RGB32)
    image.fill(0)
    image.save(str(tmp_path / "wide.png"))
    qtbot.addWidget(pane := HelpPane(WindowState(), tmp_path))
    pane.setFixedSize(1200, 700)
    pane.show()
    assert [pane.contents.item(row).text() for row in range(3)] == ["Manual", "Zebras", "Ants"]
    assert pane.page.loadResource(2, QUrl("wide.png")).width() == 720

    pane.page.anchorClicked.emit(QUrl("zebras.md#far-down"))
    assert pane.contents.currentRow() == 1 and pane.page.verticalScrollBar().value() > 1000
    pane.back.click()
    assert pane.contents.currentRow() == 0 and not pane.back.isEnabled()
    pane.page.anchorClicked.emit(QUrl("https://example.org/"))
    assert opened_outside == [QUrl("https://example.org/")]

    pane.search.setText("here ZEBRAS")
    assert [pane.contents.isRowHidden(row) for row in range(3)] == [True, False, True]
    marks = pane.page.extraSelections()
    assert [mark.cursor.selectedText() for mark in marks] == ["Here", "Zebras"]
    assert pane.page.verticalScrollBar().value() > 1000
    pane.search.setText("giraffes")
    assert pane.nothing.isVisible()
