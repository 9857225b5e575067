"""A conversation's deep search: its options, and what it would take."""

import asyncio
from collections.abc import Sequence
from typing import Any

from deepthink.agent.chat.commands import command_in
from deepthink.agent.chat.conversations import Conversations
from deepthink.agent.chat.messages import Setup
from deepthink.agent.notebooks.wishes import wish_in
from deepthink.engine.core import Deepthink
from deepthink.engine.documents.attachments import Attachment
from deepthink.engine.reasoning.deep.options import GROUP_OF, GROUPS, unread_by
from deepthink.engine.reasoning.deep.planning import Estimate, planned
from deepthink.engine.reasoning.deep.profiles import Profile
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.strategies import roles_of

_BUDGET = ("max_calls", "max_cost", "max_total_tokens")
# What a profile may hold besides sizes and roles.
LIMITS = (*_BUDGET, "max_tokens", "concurrency", "temperature", "seed")


def is_ordinary(message: str) -> bool:
    """Only such a message goes to a search or to the agent. A command or a mode says where it goes."""
    return not (command_in(message) or wish_in(message))


def search_options(setup: Setup) -> dict[str, Any]:
    """Those of the setup's strategy. It also remembers what was chosen for the others."""
    group = GROUP_OF[setup.strategy or ""]
    names = {*GROUPS[group].model_fields, *LIMITS, *["code"] * (group == "branches")}
    names -= unread_by(setup.strategy).keys()
    roles = {
        name: each for name, each in setup.search.get("roles", {}).items() if name in roles_of(setup.strategy)
    }
    own = {name: value for name, value in setup.search.items() if name in names}
    return {"strategy": setup.strategy, "roles": roles, **own}


def budget_of(setup: Setup) -> dict[str, Any]:
    """For a search that is resumed, which may have ended at a limit that has been raised since."""
    return {name: setup.search.get(name) for name in _BUDGET}


def with_profile(setup: Setup, profile: Profile) -> Setup:
    """A saved profile says everything. A shipped one has only sizes, so a rubric and the roles stay."""
    group = GROUP_OF[profile.strategy]
    replaced = {*LIMITS, *(() if profile.is_shipped else ("roles", "code", *GROUPS[group].model_fields))}
    search = {name: value for name, value in setup.search.items() if name not in replaced}
    search |= {name: value for name, value in profile.options.items() if name in (*LIMITS, "roles", "code")}
    return setup.model_copy(
        update={"strategy": profile.strategy, "search": search | profile.options.get(group, {})}
    )


async def estimated(
    engine: Deepthink,
    id: str,
    setup: Setup,
    text: str | None,
    attachments: Sequence[Attachment] = (),
    instead_of: int | None = None,
) -> Estimate | None:
    """For a new message, or with no `text` for another version of the reply `instead_of`.

    None if no search would begin. It raises whatever the search would refuse.
    """
    conversations = Conversations(engine)
    earlier = await conversations.before(id, instead_of)
    question = earlier[-1].text if text is None else text
    if not await asyncio.to_thread(is_ordinary, question):
        return None
    # The conversation and its documents may be sent with every call.
    attached = await conversations.documents_of(earlier, attachments)
    sent = [
        setup.system,
        *(each.text for each in earlier),
        *(each.document.text for each in attached),
        text or "",
    ]
    options = ReasoningOptions.checked(**await asyncio.to_thread(search_options, setup))
    return await planned(
        engine, "\n\n".join(sent), options, engine.model_named(setup.model) if setup.model else None
    )
