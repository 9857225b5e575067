"""How a reply and a conversation stand, in a few words."""

from deepthink.agent.chat.messages import Outcome, Setup
from deepthink.app.window.live.wording import duration, spent
from deepthink.app.window.settings.wording import PRESETS
from deepthink.engine.core import Deepthink
from deepthink.engine.errors import DeepthinkError
from deepthink.engine.reasoning.events import Checked

ABOUT_PRESETS = {
    "quick": "One call, and no checks",
    "think": "Works it out with programs where it can",
    "deep": "Takes the most time and calls",
}
STRATEGIES = {
    "": "As the preset has it",
    "consistency": "Consistency: several answers vote",
    "debate": "Debate: two sides and a judge",
    "plan": "Plan: steps, reflection, synthesis",
    "tools": "Tools: runs code until it is done",
    "reflexion": "Reflexion: learns from failed tries",
    "mixture": "Mixture: several models, merged",
    "analytical": "Analytical: independent parts",
    "cognitive": "Cognitive: verifies, and reframes",
    "tournament": "Tournament: answers compete",
    "branches": "Branches: approaches in parallel",
    "adaptive": "Adaptive: orchestrated branches",
    "evolve": "Evolve: breeds a system prompt",
}
# A badge's words, and its colour token.
BADGES: dict[Checked, tuple[str, str]] = {
    "verified": ("✓ Verified", "success"),
    "checked": ("✓ Checked", "success"),
    "agreed": ("Agreed", "accent"),
    "disputed": ("Disputed", "warning"),
}
ENDINGS = {
    "stopped": "Stopped before it was finished.",
    "interrupted": "Deepthink closed before this was finished.",
    "needs_approval": "This waited for an approval.",
}


def facts(outcome: Outcome) -> str:
    is_answer = outcome.status == "done" and bool(outcome.how)
    parts = [
        "Not checked" * (is_answer and outcome.checked == "unchecked"),
        f"confidence {outcome.confidence:.0%}" if is_answer and outcome.confidence is not None else "",
        model_name(outcome.model) * bool(outcome.usage.calls),
        spent(outcome.usage) * bool(outcome.usage.tokens),
        duration(outcome.seconds) * (outcome.seconds >= 1),
    ]
    text = " · ".join(filter(None, parts))
    return text[:1].upper() + text[1:] if is_answer else text


def about_model(engine: Deepthink, label: str | None) -> tuple[str, str]:
    """The name of a conversation's model, and where its messages go, unless that goes without saying."""
    try:
        model = engine.model_named(label) if label else engine.model
    except DeepthinkError as error:
        return "No usable model", str(error)
    place = (
        "runs on this computer"
        if model.is_local
        else f"is sent the messages, at {model.choice.provider.title}"
    )
    name = model.builtin.entry.title if model.builtin else model_name(model.label)
    return name, f"Chat: {name} {place}" if label or not model.is_local else ""


def model_name(label: str) -> str:
    return label.partition(":")[2] or label


def way_of(setup: Setup) -> str:
    if setup.agent:
        return "Agent"
    return str(setup.strategy).title() if setup.searches else PRESETS[setup.preset]


def extras(setup: Setup) -> list[str]:
    """What is set that the presets do not show."""
    strategy = "" if setup.agent else setup.strategy
    parts = (strategy, "thinking" * setup.think, "system prompt" * bool(setup.system.strip()))
    return [part for part in parts if part]
