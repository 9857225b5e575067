"""Looking at all that a home holds, in the same way when it is recorded and when it is opened again."""

import json
from pathlib import Path

from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.export import exported

FOLDER = Path(__file__).parent
QUESTION = "Which is the largest planet?"
TOPIC_DRAFT = "how glaciers move"
CHAT_DRAFT = "One more thing"


def looks_at(run):
    """The commands that show what is stored, and change nothing."""
    for group, field, key, showing in [
        ("journal", "entries", "id", "show"),
        ("runs", "runs", "run", "show"),
        ("notebook", "notebooks", "run", "show"),
        ("memory", "memories", "key", "get"),
        ("routine", "routines", "name", "show"),
        ("schedule", "schedules", "id", "show"),
        ("profiles", "profiles", "name", "show"),
        ("prompts", "prompts", "name", "show"),
    ]:
        own = [each for each in run(group, "list")[field] if not each.get("shipped")]
        assert own, f"The home has nothing in `{group} list`."
        yield from ([group, showing, each[key]] for each in own)
    for entry in run("journal", "list")["entries"]:
        if entry["kind"] in ("explore", "research"):
            yield ["journal", "source", entry["id"], "1"]
    yield from (["journal", "list"], ["runs", "list"], ["browser", "list"], ["secrets", "list"])
    yield from (["skills", "show", "packing"], ["tools", "show", "shout"], ["tools", "servers", "list"])


async def conversations_in(engine):
    conversations = Conversations(engine)
    return {
        each.id: json.loads(await exported(conversations, each.id, "json"))
        for each in await conversations.all()
    }


def lacking(then, now, place=""):
    """What `then` had and `now` has not. Fields may have been added."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from (
                lacking(value, now[key], f"{place}.{key}") if key in now else [f"{place}.{key} is gone"]
            )
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from lacking(*pair, f"{place}[{index}]")
    elif then != now:
        yield f"{place} was {then!r:.200}, and is {now!r:.200}"
