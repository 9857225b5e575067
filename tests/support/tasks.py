"""Scripts for a model that does tasks by the open policy. They see only what a model would."""

import re

from deepthink.agent.browsing.task.options import TaskOptions
from deepthink.agent.browsing.task.task import Task
from tests.support.model import last_words


def ref_in(screen, name):
    """The ref of the last element on screen whose name begins so."""
    return int(re.findall(rf"\[(\d+) \w+: {re.escape(name)}", screen)[-1])


def playing(*turns):
    """A script for `ScriptedModel(do=...)` that gives one turn a call, and then repeats the last.

    A turn is an action or a list of them. A `ref` or `to` that is text names an element on screen.
    """
    left = list(turns)

    def answer(request):
        turn, screen = left.pop(0) if len(left) > 1 else left[0], last_words(request)
        screen = screen if isinstance(screen, str) else screen[0]["text"]
        actions = [
            {
                key: ref_in(screen, value) if key in ("ref", "to") and isinstance(value, str) else value
                for key, value in action.items()
            }
            for action in (turn if isinstance(turn, list) else [turn])
        ]
        return {"reason": "", "actions": actions}

    return answer


def click(name):
    return {"action": "click", "ref": name}


def typing(name, text, **more):
    return {"action": "type", "ref": name, "text": text, **more}


def done(answer="Done.", achieved=True):
    return {"action": "done", "answer": answer, "achieved": achieved}


def task_for(engine, goal, *starts, attended=False, **options):
    usual = {"policy": "open", "pace": "instant", "language": "en", "seed": 1}
    return Task(engine, TaskOptions(goal=goal, starts=starts, **usual | options), attended=attended)
