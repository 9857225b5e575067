"""How an exploration stands, in a few words."""

from deepthink.agent.browsing.explore.record import Record
from deepthink.app.window.widgets.basics import counted
from deepthink.engine.runs.budget import Budget, Usage


def headline(topic: str | None) -> str:
    if not topic:
        return "Free exploration"
    # A first word such as iPhone or os.path stays as it is.
    first_word = topic.split()[0]
    return topic[0].upper() + topic[1:] if first_word.isalpha() and first_word.islower() else topic


def duration(seconds: float) -> str:
    minutes = int(seconds // 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min" if minutes else f"{int(seconds)} s"


def standing(record: Record, budget: Budget, usage: Usage) -> str:
    step = len(record.steps) + (record.status == "running")
    steps = f"Step {min(step, budget.steps)} of {budget.steps}" if budget.steps else f"Step {step}"
    tokens = counted(usage.tokens, "token") if usage.tokens < 1000 else f"{usage.tokens / 1000:,.1f}k tokens"
    return " · ".join((steps, counted(len(record.pages), "page"), tokens, _cost(usage.cost)))


def outcome(record: Record) -> str:
    ending = {"done": "Finished", "stopped": "Stopped"}.get(record.status, "Failed")
    found = counted(len(record.discoveries), "discovery", "discoveries")
    return f"{ending} · {counted(len(record.pages), 'page')} · {found}"


def _cost(dollars: float | None) -> str:
    if dollars is None:
        return "cost unknown"
    return "under $0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"
