"""The app's icon, in the forms that each system wants."""

import shutil
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from deepthink import resources

SIZES = (32, 48, 64, 128, 256, 512)


def draw_icons(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    drawing = Path(shutil.copy(resources.FOLDER / "icons" / "deepthink.svg", folder))
    for size in SIZES:
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(drawing)).render(painter)
        image.save(str(folder / f"{size}.png"))
    with Image.open(folder / f"{max(SIZES)}.png") as largest:
        for suffix in ("ico", "icns"):
            largest.save(folder / f"deepthink.{suffix}")
