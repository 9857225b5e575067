import pytest

from deepthink.engine.models import catalog
from deepthink.engine.models.catalog import Machine


@pytest.mark.parametrize(
    ("machine", "names"),
    [
        (Machine(cores=8, memory=16), ["qwen3-4b", "smollm2-1.7b"]),
        (Machine(cores=2, memory=64), ["smollm2-1.7b"]),
        (Machine(cores=16, memory=8), ["smollm2-1.7b"]),
        (Machine(cores=1, memory=2), ["smollm2-1.7b"]),
    ],
)
def test_the_large_model_needs_both_cores_and_memory(machine, names):
    assert [entry.name for entry in catalog.suited_to(machine)] == names


def test_this_machine_has_a_choice():
    assert catalog.suited_to(Machine.find())


def test_every_entry_has_its_own_name_and_sources_that_can_be_used():
    everything = catalog.entries() + catalog.encoders()
    assert len({entry.name for entry in everything}) == len(everything)
    assert all("en" in entry.languages for entry in catalog.entries())
    for entry in everything:
        assert entry.sources and entry.size > 0 and entry.licence == "Apache-2.0"
        for source in entry.sources:
            weights, *companions = source.files
            assert weights.endswith((".gguf", ".onnx")) or "config.json" in companions
            assert weights.endswith(".gguf") or "tokenizer.json" in companions
