"""Reading a date in a goal, and giving it to a field or a calendar."""

import re
from datetime import date

from deepthink.agent.browsing.task.guided.attempt import Attempt
from deepthink.agent.browsing.task.guided.screen import Item, Option, Screen
from deepthink.agent.browsing.task.guided.vocabulary import Vocabulary

_FORMAT = re.compile(r"(?i)\b(?:dd|tt|mm|[yja]{4})([./-])(?:dd|tt|mm)\1(?:dd|tt|[yja]{4})\b")


def date_of(text: str, words: Vocabulary) -> date | None:
    """English with slashes has the month first, unless that cannot be."""
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    named = [word[:3] for word in re.findall(r"[^\W\d]{3,}", text.casefold())]
    months = [at for at, month in enumerate(words.months, 1) if month[:3] in named]
    if len(numbers) == 2 and len(months) == len(named) == 1:
        (day, year), month = numbers, months[0]
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        year, month, day = numbers
    elif re.fullmatch(r"\d\d?[./]\d\d?[./]\d{4}", text):
        day, month, year = numbers
        if words.language == "en" and "/" in text and day <= 12:
            day, month = month, day
    else:
        return None
    try:
        return date(year, month, day) if year > 999 else None
    except (ValueError, OverflowError):
        return None


def written_for(item: Item, day: date) -> str | None:
    """In the form that the field takes or that its label shows, if either tells."""
    if item.element.kind == "date":
        return day.isoformat()
    if not (shown := _FORMAT.search(item.label)):
        return None
    parts = {"d": f"{day.day:02}", "t": f"{day.day:02}", "m": f"{day.month:02}"}
    return shown[1].join(parts.get(part[0].lower(), str(day.year)) for part in shown[0].split(shown[1]))


def calendar_step(attempt: Attempt, screen: Screen, field: Item, day: date) -> Option | None:
    """Open the field's calendar, turn it to the month, and click the day. None once the field holds it."""
    if date_of(field.element.value or "", screen.words) == day:
        return None
    months, days = screen.words.months, [item for item in screen.pressable if item.label == str(day.day)]
    shown = re.search(rf"({'|'.join(months)})\s+(?:de )?(\d{{4}})\s*$", screen.text.casefold(), re.MULTILINE)
    if not shown or sum(item.label.isdigit() for item in screen.pressable) < 7:
        was_picked = any(each.option.label.isdigit() and each.step.ok for each in attempt.done)
        return None if was_picked and field.element.value else screen.option("click", field)
    ahead = 12 * (day.year - int(shown[2])) + day.month - 1 - months.index(shown[1])
    if not ahead and days:
        # The ends of the neighbouring months may show too.
        pick = screen.option("click", days[-1 if day.day > 15 else 0])
        return Option(pick.call, str(day.day), 1, pick.key, item=pick.item)
    way = "next" if ahead > 0 else "previous"
    turning = [
        item for item in screen.pressable if way in item.keys | item.hints and not item.element.submits
    ]
    if not turning:
        return screen.option("click", field)
    turn = screen.option("click", turning[-1])
    return Option(turn.call, turn.label, 1, f"{turn.key} {shown[0]}", item=turn.item)
