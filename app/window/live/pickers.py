"""A field's list, calendar or clock. Chromium draws its own outside the page, where no frame shows them."""

from PySide6.QtCore import QDate, QRect, QSize, Qt, QTime, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCharFormat, QWheelEvent
from PySide6.QtWidgets import (
    QCalendarWidget,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QTimeEdit,
    QToolButton,
    QWidget,
)

from deepthink.app.window.theme import CAPTION, font, tokens
from deepthink.app.window.widgets.basics import Item, button, column, row, styled
from deepthink.app.window.widgets.icons import icon
from deepthink.browser.live import Picker

_VALUE = Qt.ItemDataRole.UserRole
_ISO = Qt.DateFormat.ISODate
_MOST_ROWS, _ROW_HEIGHT = 12, 26
_EDGE = 4


class Popover(QFrame):
    """It lies over the page, and keeps the mouse, wheel and keys from it."""

    picked = Signal(str)
    dismissed = Signal()

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        styled(self, "popover").setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def show_at(self, field: QRect, room: QSize) -> None:
        """Under the field, or else above it, and never outside the page."""
        self.ensurePolished()
        size = self._size_for(field).boundedTo(room - QSize(2 * _EDGE, 2 * _EDGE))
        lowest = room.height() - size.height() - _EDGE
        top = field.bottom() + 2 if field.bottom() + 2 <= lowest else field.top() - size.height() - 2
        left = min(field.left(), room.width() - size.width() - _EDGE)
        self.setGeometry(max(_EDGE, left), max(_EDGE, min(top, lowest)), size.width(), size.height())
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        pass

    def wheelEvent(self, _event: QWheelEvent) -> None:
        pass

    def _size_for(self, _field: QRect) -> QSize:
        return self.sizeHint()


class Options(Popover):
    def __init__(self, page: QWidget, picker: Picker) -> None:
        super().__init__(page)
        self.list = styled(QListWidget(), "options")
        self.list.setAccessibleName("Options")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        group = ""
        for option in picker.options:
            if option.group not in ("", group):
                self._add(option.group, None).setFont(font(CAPTION, bold=True))
            group = option.group
            item = self._add(option.label, option.value if option.enabled else None)
            if option.value == picker.value:
                self.list.setCurrentItem(item)
        self.list.itemClicked.connect(self._pick)
        self.setLayout(column(self.list, margins=4))
        self.setFocusProxy(self.list)

    def showEvent(self, _event: object) -> None:
        self.list.scrollTo(self.list.currentIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.list.currentItem())
        super().keyPressEvent(event)

    def _add(self, text: str, value: str | None) -> QListWidgetItem:
        item = QListWidgetItem(text, self.list)
        item.setData(_VALUE, value)
        item.setSizeHint(QSize(0, _ROW_HEIGHT))
        if value is None:
            item.setFlags(Qt.ItemFlag.NoItemFlags)
        return item

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and (value := item.data(_VALUE)) is not None:
            self.picked.emit(value)

    def _size_for(self, field: QRect) -> QSize:
        texts = (self.list.item(index).text() for index in range(self.list.count()))
        width = self.list.fontMetrics().horizontalAdvance(max(texts, key=len, default="")) + 56
        rows = max(1, min(self.list.count(), _MOST_ROWS))
        return QSize(max(field.width(), min(width, 480)), rows * _ROW_HEIGHT + 10)


class Moment(Popover):
    """For a date, a month, a week, a time, or a date with a time."""

    def __init__(self, page: QWidget, picker: Picker) -> None:
        super().__init__(page)
        self._kind = picker.kind
        self.calendar = None if picker.kind == "time" else _calendar(picker)
        self.clock = _clock(picker.value) if "time" in picker.kind else None
        self.set = button("Set", self._pick, "primary")
        self.clear = button("Clear", lambda: self.picked.emit(""))
        last: list[Item] = [*filter(None, [self.clock]), None, self.clear, self.set]
        self.setLayout(column(*filter(None, [self.calendar]), row(*last), margins=8))
        self.setFocusProxy(self.calendar or self.clock or self.set)
        if self.calendar:
            self.calendar.activated.connect(self._pick)
            if not self.clock:
                self.calendar.clicked.connect(self._pick)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        super().keyPressEvent(event)

    def _pick(self) -> None:
        parts = [written(self.calendar.selectedDate(), self._kind)] if self.calendar else []
        if self.clock:
            time = self.clock.time()
            parts.append(time.toString("HH:mm:ss" if time.second() else "HH:mm"))
        self.picked.emit("T".join(parts))


def day_of(value: str) -> QDate:
    """The first day of a date, month or week as HTML writes it. Anything else gives an invalid one."""
    year, is_week, week = value.partition("-W")
    if not is_week:
        return QDate.fromString(f"{value}-01"[:10], _ISO)
    # The fourth of January is always in the first week.
    fourth = QDate.fromString(f"{year}-01-04", _ISO)
    is_number = len(week) == 2 and week.isdecimal()
    return fourth.addDays(7 * int(week) - 6 - fourth.dayOfWeek()) if is_number else QDate()


def written(day: QDate, kind: str) -> str:
    if kind != "week":
        return day.toString(_ISO)[: 7 if kind == "month" else 10]
    # A week belongs to the year of its Thursday.
    thursday = day.addDays(4 - day.dayOfWeek())
    return f"{thursday.year():04}-W{(thursday.dayOfYear() + 6) // 7:02}"


def _calendar(picker: Picker) -> QCalendarWidget:
    calendar, header = QCalendarWidget(), QCalendarWidget.VerticalHeaderFormat
    calendar.setAccessibleName("Calendar")
    calendar.setVerticalHeaderFormat(
        header.ISOWeekNumbers if picker.kind == "week" else header.NoVerticalHeader
    )
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
    for name, drawing in (("prev", "back"), ("next", "forward")):
        if arrow := calendar.findChild(QToolButton, f"qt_calendar_{name}month"):
            arrow.setIcon(icon(drawing, tokens().text))
    if picker.kind == "week":
        calendar.setFirstDayOfWeek(Qt.DayOfWeek.Monday)
    # Each of these passes over an invalid date.
    calendar.setMinimumDate(day_of(picker.least))
    calendar.setMaximumDate(day_of(picker.most))
    calendar.setSelectedDate(day_of(picker.value))
    return calendar


def _clock(value: str) -> QTimeEdit:
    time, now = QTime.fromString(value.rpartition("T")[2], _ISO), QTime.currentTime()
    clock = QTimeEdit(time if time.isValid() else QTime(now.hour(), now.minute()))
    clock.setAccessibleName("Time")
    clock.setButtonSymbols(QTimeEdit.ButtonSymbols.NoButtons)
    clock.setDisplayFormat("HH:mm:ss" if time.second() > 0 else "HH:mm")
    clock.setMinimumWidth(76)
    return clock
