from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.evidence.ranking import Query, Ranker, bm25

PHRASES = st.lists(st.sampled_from(["owl", "owls", "hunt", "night", "the", "ice", "猫头鹰"])).map(" ".join)


@given(PHRASES, st.lists(PHRASES, max_size=8))
def test_scores_are_bounded_and_do_not_depend_on_order(query, texts):
    (scores,), (backwards,) = bm25([query], texts, "en"), bm25([query], texts[::-1], "en")
    assert all(0 <= score <= 1 for score in scores)
    assert scores == backwards[::-1]


def test_a_rare_word_counts_for_more_than_a_common_one():
    texts = ["Owls hunting", "Birds singing", "Birds nesting", "Birds flying", "The sea"]
    (scores,) = bm25(["the birds that hunt"], texts, "en")
    assert scores[0] > scores[1] > scores[4] == 0


async def test_meaning_finds_what_words_miss_and_is_none_with_no_encoder(engine, real_encoders):
    query, texts = Query("why the tide comes in"), ["Baking a cake", "The moon's pull on the oceans"]
    ranker = Ranker(real_encoders, engine.parser)
    assert (await ranker.by_words(query, texts, "en")).tolist() == [0, 0]
    assert (await ranker.by_meaning(query, texts)).argmax() == 1
    assert (await ranker.by_words(Query(query.text, ("moon",)), texts, "en")).argmax() == 1
    assert await Ranker(engine.encoders, engine.parser).by_meaning(query, texts) is None
