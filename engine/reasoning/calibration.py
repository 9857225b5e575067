"""How often answers to each kind of question have been right, by the user's own word."""

import re

from deepthink.engine.reasoning.events import Topic
from deepthink.engine.reasoning.options import TypeName
from deepthink.engine.store.database import Database

# As if each topic began with this many ratings, half of them wins.
_PRIOR_RATINGS = 4
_SIGNS: dict[Topic, str] = {
    "programming": r"```|\b(python|javascript|typescript|java|rust|sql|regex|bash"
    r"|bug|compil\w+|traceback|api)\b",
    "writing": r"^\W*(please )?(write|rewrite|draft|translate|summari[sz]e|compose"
    r"|schreib|übersetz|escrib|traduc)",
    "logic": r"\b(riddle|puzzle|deduce|syllogism|logic\w*|liars?|follows? that|premises?|rätsel|acertijo)\b",
    "mathematics": r"\d\s*[-+*/^×÷=%]|\b(integral|derivative|equation|prime|probability"
    r"|factorial|calculate)\b"
    r"|\d.*\b(how (many|much|long|far|old)|wie ?viele?|cuánt[oa]s?)\b",
}


def topic_of(question: str, type: TypeName | None) -> Topic:
    if type in ("integer", "double") and re.search(r"\d", question):
        return "mathematics"
    signs = (
        topic for topic, sign in _SIGNS.items() if re.search(sign, question[:2000], re.IGNORECASE | re.DOTALL)
    )
    return next(signs, "general")


class Calibration:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def confidence(self, topic: Topic) -> float:
        ((wins, ratings),) = await self._database.read(
            "SELECT total(won), count(*) FROM ratings WHERE topic = ?", topic
        )
        return float(wins + _PRIOR_RATINGS / 2) / int(ratings + _PRIOR_RATINGS)

    async def rate(self, run: str, topic: Topic, won: bool | None) -> None:
        """A run counts once, however often it is rated. None takes its rating back."""
        if won is None:
            await self._database.write("DELETE FROM ratings WHERE run = ?", run)
        else:
            await self._database.write("INSERT OR REPLACE INTO ratings VALUES (?, ?, ?)", run, topic, won)
