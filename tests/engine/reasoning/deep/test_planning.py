from itertools import count

import pytest

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.deep.planning import planned
from deepthink.engine.reasoning.deep.profiles import Profiles
from deepthink.engine.reasoning.deep.settling import settle
from deepthink.engine.reasoning.options import ReasoningOptions
from deepthink.engine.reasoning.strategies import roles_of

QUESTION = "How many legs have 21 birds?"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "deep"},
        *({"strategy": each} for each in ("consistency", "debate", "plan", "tools", "reflexion", "mixture")),
        {"strategy": "analytical", "rounds": 1},
        {"strategy": "cognitive", "rounds": 1},
    ],
    ids=str,
)
async def test_a_plan_bounds_a_model_that_takes_every_step_and_every_second_try(engine, scripted, options):
    numbers = count()

    def at_second_try(answer):
        return lambda request: answer() if request["messages"][-2:][0]["role"] == "assistant" else "Hmm."

    scripted.script |= {
        "chat": at_second_try(lambda: f"Answer: {next(numbers)}"),
        "check": at_second_try(lambda: {"reason": "No.", "passed": False}),
        "formal": at_second_try(lambda: {"computable": True, "statement": "Find 2 * 21."}),
        "steps": at_second_try(lambda: {"steps": list("abcdefgh")}),
        "split": at_second_try(lambda: {"parts": list("abcdefgh")}),
        "follow_up": "Hmm.",
    }
    plan = await planned(engine, QUESTION, ReasoningOptions(type="integer", **options))
    await engine.generate(QUESTION, type=int, **options)
    assert 1 < len(scripted.calls) <= plan.calls and 0 < plan.rounds <= plan.calls


async def test_each_role_is_priced_by_its_own_model_with_no_key(open_engine, scripted):
    engine = await open_engine(**scripted.choice)

    async def cost(**models):
        roles = {role: {"model": model} for role, model in models.items()}
        return (await planned(engine, QUESTION, ReasoningOptions(profile="quick", roles=roles))).cost

    cheap, dear = await cost(judge="openai:gpt-4o-mini"), await cost(judge="openai:gpt-4o")
    # Eight verdicts, which each read two texts of 4,096 tokens at $2.50 a million and write 1,024 at $10.
    assert dear == pytest.approx(8 * (2 * 4096 * 2.5 + 1024 * 10) / 1e6, rel=0.05)
    assert await cost() == 0 < cheap < dear
    assert await cost(judge="openai:no-such-model") is None and not scripted.calls


async def test_a_plan_under_a_limit_prices_only_the_calls_that_it_allows(engine):
    options = {"profile": "quick", "roles": {"judge": {"model": "openai:gpt-4o"}}}
    whole = await planned(engine, QUESTION, ReasoningOptions(**options))
    cut = await planned(engine, QUESTION, ReasoningOptions(max_calls=6, **options))
    assert (cut.calls, cut.cost) == (6, pytest.approx(whole.cost * 6 / 8, rel=1e-4))
    assert "At most 6 model calls" in cut.sentence and "whole search can take 15" in cut.sentence


def test_passes_imply_the_strategy_that_has_them(home):
    assert settle(ReasoningOptions(passes=2), home, is_small=False).strategy == "adaptive"
    assert settle(ReasoningOptions(pool=2), home, is_small=False).strategy == "branches"


async def test_a_plan_says_when_concurrency_holds_it_back(engine):
    assert "a concurrency of 100" in (await planned(engine, "", ReasoningOptions(profile="paper"))).sentence
    assert (
        "concurrency"
        not in (await planned(engine, "", ReasoningOptions(profile="paper", concurrency=100))).sentence
    )


@pytest.mark.parametrize(
    ("options", "is_small", "sizes"),
    [
        ({"strategy": "tournament"}, False, (8, 3, 2, 4)),
        ({"strategy": "tournament"}, True, (4, 2, 1, 2)),
        ({"n": 3}, False, (3, 2, 2, 2)),
        ({"n": 5}, False, (5, 4, 2, 4)),
        ({"profile": "Paper", "t": 1}, True, (20, 4, 1, 10)),
    ],
)
def test_sizes_that_are_not_given_fit_those_that_are(home, options, is_small, sizes):
    settled = settle(ReasoningOptions(**options), home, is_small=is_small)
    assert (settled.strategy, tuple(getattr(settled.tournament, name) for name in "nktm")) == (
        "tournament",
        sizes,
    )


def test_a_saved_profile_gives_its_options_and_yields_to_those_given(home):
    roles = {"critic": {"model": "wise", "instructions": "Be harsh.\nBe brief."}}
    Profiles(home).save(
        "Mine", ReasoningOptions(strategy="branches", pool=2, code=True, max_cost=2, roles=roles)
    )
    asked = ReasoningOptions(
        profile="mine", strategy="adaptive", passes=1, roles={"critic": {"model": "new"}}
    )
    settled = settle(asked, home, is_small=False)
    assert (settled.strategy, settled.code, settled.max_cost) == ("adaptive", True, 2)
    assert (settled.branches.pool, settled.branches.passes) == (2, 1)
    assert dict(settled.roles["critic"]) == {"model": "new", "instructions": "Be harsh.\nBe brief."}


@pytest.mark.parametrize("name", ["quick", "../up", "", "con", "mine"])
def test_a_profile_needs_a_free_and_plain_name(home, name):
    Profiles(home).save("mine", ReasoningOptions(strategy="evolve"))
    with pytest.raises(InputError):
        Profiles(home).save(name, ReasoningOptions(strategy="tournament"))
    assert Profiles(home).get("mine").strategy == "evolve"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("=", "cannot be used"),
        ("format = 2", "newer"),
        ("n = 3", "needs"),
        ('strategy = "evolve"\ndepth = 2', "no depth"),
    ],
)
def test_a_damaged_profile_is_named_and_can_be_deleted(home, text, said):
    profiles = Profiles(home)
    profiles.save("mine", ReasoningOptions(strategy="evolve"))
    (home.config / "profiles" / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=said):
        profiles.get("mine")
    assert [each.name for each in profiles.list()] == ["quick", "balanced", "paper"]
    profiles.delete("mine")
    assert "mine" not in profiles.names()


@pytest.mark.parametrize(
    "options",
    [
        {"profile": "paper", "polish": True},
        {"strategy": "branches", "code": True},
        {"strategy": "adaptive", "code": True},
        {"strategy": "evolve"},
    ],
    ids=str,
)
async def test_a_plan_goes_by_the_models_of_the_roles_and_not_the_main_one(engine, options):
    roles = {role: {"model": "openai:gpt-4o"} for role in roles_of(options.get("strategy", "tournament"))}
    asked, small = ReasoningOptions(roles=roles, **options), engine.model_named("builtin:")
    assert small.is_small
    plan = await planned(engine, QUESTION, asked, small)
    assert plan == await planned(engine, QUESTION, asked) and "built-in" not in plan.sentence


@pytest.mark.parametrize(
    ("strategy", "option"),
    [("branches", "passes"), ("adaptive", "iterations"), ("adaptive", "refresh_every")],
)
def test_an_option_of_the_sister_strategy_is_refused_but_not_in_what_was_stored(home, strategy, option):
    options = ReasoningOptions(strategy=strategy, **{option: 5})
    with pytest.raises(InputError, match=f"option {option} is for the strategy"):
        settle(options, home, is_small=False)
    Profiles(home).save("old", options)
    settled = settle(ReasoningOptions(profile="old"), home, is_small=False)
    stored = ReasoningOptions.model_validate_json(settled.model_dump_json())
    assert settle(stored, home, is_small=False).strategy == strategy
