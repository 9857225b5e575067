"""Schedules, runs and their times, in a few words."""

from datetime import UTC, datetime

from deepthink.agent.schedule.firings import Ending
from deepthink.agent.schedule.order import Kind

KINDS: dict[Kind, str] = {
    "explore": "Exploration",
    "research": "Report",
    "routine": "Routine",
    "watch": "Watch",
    "digest": "Digest",
}
# The words for an ending, and its colour token.
ENDINGS: dict[Ending, tuple[str, str]] = {
    "queued": ("Waiting", "accent"),
    "running": ("Running", "accent"),
    "paused": ("Paused", "muted"),
    "needs_approval": ("Needs approval", "warning"),
    "done": ("Done", "success"),
    "changed": ("Changed", "success"),
    "unchanged": ("No news", "muted"),
    "stopped": ("Stopped", "muted"),
    "skipped": ("Skipped", "warning"),
    "interrupted": ("Interrupted", "warning"),
    "failed": ("Failed", "error"),
}


def when_in_words(moment: datetime, now: datetime | None = None) -> str:
    """By this computer's clock."""
    moment, now = moment.astimezone(), now or datetime.now(UTC)
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((moment.date() - now.astimezone().date()).days)
    return f"{near or f'{moment:%a} {moment.day} {moment:%b}'} {moment:%H:%M}"
