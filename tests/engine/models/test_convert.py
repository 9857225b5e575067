import gguf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.engine.errors import ModelError
from deepthink.engine.models.builtin import convert
from deepthink.engine.models.hub.safetensors import Safetensors
from tests.support.tiny_models import TEMPLATE, lay_out, safetensors, tiny_llama

VALUES = np.array([[1.5, -2, 0], [0.25, 64, -0.125]])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tensors") / "model.safetensors"


@pytest.mark.parametrize("kind", ["F32", "F16", "BF16"])
def test_tensors_are_read_as_float32(path, kind):
    path.write_bytes(safetensors({"first": VALUES, "second": VALUES.T}, kind))
    tensors = Safetensors(path)
    assert tensors.shapes == {"first": (2, 3), "second": (3, 2)}
    assert tensors["second"].dtype == np.float32
    assert (tensors["second"] == VALUES.T).all()


WHOLE = safetensors({"only": VALUES})


@given(content=st.binary() | st.integers(0, len(WHOLE) - 1).map(lambda end: WHOLE[:end]))
def test_a_cut_or_foreign_file_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(ModelError, match="not a whole safetensors file"):
        Safetensors(path)


@pytest.mark.parametrize(("large", "kind", "error"), [(False, "Q8_0", 0.003), (True, "Q4_0", 0.06)])
def test_a_gguf_has_the_weights_in_llama_cpps_order(tmp_path, monkeypatch, large, kind, error):
    if large:
        monkeypatch.setattr(convert, "_FOUR_BITS_FROM", 0)
    source = lay_out(tmp_path, tiny_llama())
    shares = list(convert.write_gguf(source, tmp_path / "model.gguf"))
    assert shares == sorted(shares) and shares[-1] == 1

    reader, original = gguf.GGUFReader(tmp_path / "model.gguf"), Safetensors(source / "model.safetensors")
    kinds = {each.name: each.tensor_type.name for each in reader.tensors}
    values = {each.name: gguf.dequantize(each.data, each.tensor_type) for each in reader.tensors}
    assert [kinds[f"{name}.weight"] for name in ("blk.0.attn_q", "token_embd", "output_norm")] == [
        kind,
        "Q8_0",
        "F32",
    ]
    assert reader.fields["tokenizer.chat_template"].contents() == TEMPLATE
    interleaved = np.arange(64).reshape(2, 32).T.ravel()
    for part, rows in (("q", interleaved), ("k", interleaved), ("v", np.arange(64))):
        expected = original[f"model.layers.0.self_attn.{part}_proj.weight"][rows]
        assert np.allclose(values[f"blk.0.attn_{part}.weight"], expected, atol=error)
