import json
import subprocess
import sys

import numpy as np
import psutil
import pytest

from deepthink.engine.models.encoders import Encoders
from deepthink.engine.models.hub import Hub
from tests.support.loop import wait
from tests.support.real_models import MODEL_CACHE
from tests.support.site import Response, Site
from tests.support.tiny_models import lay_out

PREMISE = "In 1911 Amundsen beat Scott to the South Pole with 52 dogs."


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def prepared(site):
    others = set(psutil.Process().children())
    encoders = Encoders(Hub(MODEL_CACHE, site.url))
    assert wait(encoders.prepare(False)) == [], "Run: python -m tests.support.real_models"
    assert site.requests == []
    (worker,) = set(psutil.Process().children()) - others
    yield encoders, worker
    wait(encoders.close())


@pytest.fixture
def encoders(prepared):
    return prepared[0]


async def test_vectors_are_unit_rows_that_follow_meaning(encoders):
    vectors = await encoders.embed(["A cat is asleep.", "The kitten naps.", "Taxes rose sharply."])
    assert (vectors.shape, vectors.dtype) == ((3, 384), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.5 > 0.2 > vectors[0] @ vectors[2]


async def test_many_texts_come_back_in_their_order(encoders):
    texts = ["The river floods the valley every spring.", "Cats.", "Taxes rose sharply."]
    alone, many = (
        await encoders.embed(texts),
        await encoders.embed([f"{text} {n}" for n in range(100) for text in texts]),
    )
    assert (many @ alone.T).argmax(axis=1).tolist() == [0, 1, 2] * 100


async def test_a_text_seen_before_keeps_its_vector(encoders):
    first = await encoders.embed(["Next page", "Index", "Next page"])
    second = await encoders.embed(["A much longer text shares the batch this time.", "Next page"])
    assert (first[0] == first[2]).all() and (first[0] == second[1]).all()


async def test_odd_text_is_survived(encoders):
    odd = ["", " ", "word " * 100_000, "half \ud83d a pair", "\0", "日本語"]
    assert np.isfinite(await encoders.embed(odd)).all()
    assert np.isfinite(await encoders.rerank(odd[2], odd)).all()
    assert np.isfinite(await encoders.entail([(text, text) for text in odd])).all()
    assert (await encoders.embed([])).shape == (0, 384)
    assert await encoders.rerank("Why?", []) == await encoders.entail([]) == []


async def test_the_reranker_gives_the_scores_on_its_model_card(encoders):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = await encoders.rerank("How many people live in Berlin?", passages)
    assert scores == pytest.approx([8.607, -4.320], abs=0.5)


async def test_entailment_sees_swapped_names_negations_and_numbers(encoders):
    claims = {
        "Amundsen beat Scott to the Pole in 1911.": True,
        "Amundsen had dogs.": True,
        "In 1911 Scott beat Amundsen to the South Pole.": False,
        "Amundsen did not beat Scott to the South Pole.": False,
        "Amundsen had 25 dogs.": False,
        "Amundsen was born in Norway.": False,
    }
    shares = await encoders.entail([(PREMISE, claim) for claim in claims])
    assert {claim: share > 0.5 for claim, share in zip(claims, shares, strict=True)} == claims


async def test_work_goes_on_after_the_worker_died(prepared):
    encoders, worker = prepared
    worker.kill()
    assert (await encoders.embed(["Still here."])).shape == (1, 384)


async def test_a_hub_that_is_down_is_asked_once_and_what_is_there_is_used(home):
    (home.cache / "models").mkdir(parents=True)
    (home.cache / "models/reranker").symlink_to(MODEL_CACHE / "models/reranker")
    with Site({"/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model_quantized.onnx": Response("", 503)}) as site:
        encoders = Encoders(Hub(home.cache, site.url))
        assert await encoders.rerank("Why?", ["Because."]) is None
        notices = await encoders.prepare(True)
    assert len(site.requests) == 1
    assert len(notices) == 3 and "by its words alone" in notices[0] and "by rules alone" in notices[2]
    assert [each.name for each in encoders.status() if each.downloaded] == ["reranker"]
    assert await encoders.embed(["Text"]) is await encoders.embed(["Text"], True) is None
    assert await encoders.entail([("A", "B")]) is None
    assert len(await encoders.rerank("Why?", ["Because."])) == 1
    await encoders.close()


async def test_a_damaged_model_gets_a_notice(home):
    lay_out(home.cache, {"models/embedding/model.onnx": b"damaged"})
    encoders = Encoders(Hub(home.cache, str(home.cache / "empty")))
    assert "does not load; delete" in (await encoders.prepare(False))[0]
    assert await encoders.embed(["Text"]) is None
    await encoders.close()


def test_the_app_imports_none_of_the_heavy_libraries():
    program = (
        "import json, sys, deepthink.engine.models.encoders, deepthink.engine.models.builtin.model;"
        "print(json.dumps(list(sys.modules)))"
    )
    modules = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"onnx", "onnxruntime", "tokenizers", "xllamacpp", "gguf", "numpy"} & set(modules)
