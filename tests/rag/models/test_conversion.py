"""The converted copy of a local model is derived, so damage to it is mended."""

import os

import numpy as np
import pytest

from rag.core.settings import Settings
from rag.models import encoder


@pytest.mark.slow
def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    def output():
        model = encoder.Encoder(Settings().embedding_model)
        return model.run([model.tokenizer.encode("The lift is inspected.")])[0]

    def zero_the_middle(file):
        with file.open("r+b") as opened:
            opened.seek(file.stat().st_size * 3 // 4)
            opened.write(bytes(100_000))

    monkeypatch.setattr(encoder, "user_cache_path", lambda *_, **__: tmp_path)
    expected = output()
    for name, harm in (
        ("model.bin", lambda file: os.truncate(file, 1000)),
        ("model.bin", zero_the_middle),
        (encoder.HEAD_FILE, lambda file: file.unlink()),
    ):
        harm(next(tmp_path.rglob(name)))
        assert np.array_equal(output(), expected)
    assert len(list(tmp_path.rglob("model.bin"))) == 1
