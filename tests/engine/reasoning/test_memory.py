"""Lasting memory, long conversations and confidence."""

import pytest

from deepthink.engine.errors import InputError
from deepthink.engine.reasoning.history import size_of
from tests.support.model import last_words

FACTS = {"pet": "My dog is called Biscuit.", "diet": "I never eat meat.", "home": "I live in Lisbon."}


def conversation(turns):
    said = [f"Message {number}. " + "Some words. " * 30 for number in range(2 * turns + 1)]
    talk = [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(said)]
    return [{"role": "system", "content": "Be brief."}, *talk]


def numbers_shown(call):
    return [int(each["content"].split()[1][:-1]) for each in call["messages"][1:]]


async def test_a_memory_is_found_by_key_and_by_meaning_and_can_be_deleted(engine, real_encoders):
    engine.memory._encoders = real_encoders
    for key, text in FACTS.items():
        await engine.memory.set(key, text)
    assert (await engine.memory.get("pet")).text == FACTS["pet"]
    assert [each.key for each in await engine.memory.search("Suggest some vegetarian food")] == ["diet"]
    assert await engine.memory.search("How do transistors work?") == []
    assert [await engine.memory.delete("diet") for _ in range(2)] == [True, False]
    assert [each.key for each in await engine.memory.all()] == ["home", "pet"]
    with pytest.raises(InputError):
        await engine.memory.set(" ", "Nothing")


async def test_memories_reach_the_model_only_when_asked_for_and_with_no_encoder_by_words(engine, scripted):
    await engine.memory.set("pet", FACTS["pet"])
    for memory in (False, True):
        await engine.generate("What is my dog called?", preset="quick", memory=memory)
    assert ["Biscuit" in last_words(call) for call in scripted.calls] == [False, True]


async def test_a_long_conversation_keeps_head_and_tail_and_pays_for_its_summary_once(engine, scripted):
    scripted.script["chat"] = lambda call: "THE GIST" if "Summarise all" in last_words(call) else "Fine."
    first = await engine.generate(conversation(12), preset="quick")
    shown = numbers_shown(sent := scripted.calls[-1])
    assert shown[:2] == [0, 1] and shown[2] > 2 and shown[2:] == list(range(shown[2], 25))
    assert (
        sent["messages"][0]["content"].startswith("Be brief.")
        and "THE GIST" in sent["messages"][0]["content"]
    )
    summarised = " ".join(map(last_words, scripted.calls[:-1]))
    assert all(f"Message {number}." in summarised for number in range(2, shown[2]))
    assert size_of(sent["messages"]) <= 2048 and not first.notices
    assert (await engine.generate(conversation(13), preset="quick")).usage.calls == 1
    assert scripted.calls[-1]["messages"][:-2] == sent["messages"]


async def test_a_very_long_one_costs_a_bounded_number_of_calls_and_says_what_was_left_out(engine):
    result = await engine.generate(conversation(1000), preset="quick")
    assert result.usage.calls == 4 and "did not fit" in result.notices[0]


async def test_a_sliding_window_keeps_the_system_prompt_and_the_end(engine, scripted):
    await engine.change_settings({"chat.history": "window"})
    await engine.generate(conversation(12), preset="quick")
    (sent,) = scripted.calls
    shown = numbers_shown(sent)
    assert (
        sent["messages"][0]["content"] == "Be brief." and shown[0] > 2 and shown == list(range(shown[0], 25))
    )


async def test_confidence_follows_the_ratings_of_its_own_kind_and_is_shrunk_while_they_are_few(engine):
    async def confidence(question):
        return (await engine.generate(question, preset="quick")).confidence

    for _ in range(2):
        await engine.calibration.rate("one run", "mathematics", True)
    assert await confidence("What is 3 + 4?") == 0.6
    for number in range(95):
        await engine.calibration.rate(str(number), "mathematics", number < 87)
    assert (await confidence("What is 3 + 4?"), await confidence("Write a poem.")) == (0.9, 0.5)
