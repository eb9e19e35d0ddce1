"""A local transformer: token ids in, one vector for each token out."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

from rag.errors import ModelError
from rag.models import hub
from rag.models.convert import FIRST_POSITION, HEAD_FILE, converted
from rag.rush import RUSH

Array = NDArray[np.float32]

_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_AVAILABLE or 1, 8)


class Encoder:
    def __init__(self, name: str, *, precision: str = "int8", cores_per_text: int = 1) -> None:
        self.folder: Path = hub.locate(name)
        try:
            ready = converted(self.folder, user_cache_path("syncbot", appauthor=False) / "models")
            config = json.loads((self.folder / "config.json").read_text(encoding="utf-8"))
            self.tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        except ModelError:
            raise
        except Exception as error:  # the libraries raise bare Exceptions for damaged files
            raise ModelError(
                f"The model {name} can't be loaded ({error}). Check its files in {self.folder}."
            ) from error
        self.name = name
        self._head: dict[str, Array] = load_file(ready / HEAD_FILE)
        self._has_token_types = config.get("type_vocab_size", 1) > 1
        positions = config["max_position_embeddings"] - FIRST_POSITION[config["model_type"]]
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(positions)
        supported = precision in ctranslate2.get_supported_compute_types("cpu")
        cores_per_text = min(cores_per_text, CORES)
        # One short text on each core beats batches: nothing is padded, and it stays in the cache.
        self._model = ctranslate2.Encoder(
            str(ready),
            compute_type=precision if supported else "float32",
            inter_threads=CORES // cores_per_text,
            intra_threads=cores_per_text,
        )

    def run(self, encodings: Sequence[Encoding]) -> list[Array]:
        if len(encodings) < 2:
            return [self._run_one(encoding) for encoding in encodings]
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(self._run_one, encodings))

    def linear(self, layer: str, inputs: Array) -> Array:
        """Applies one of the small layers that sit on top of the transformer."""
        if f"{layer}.weight" not in self._head:
            raise ModelError(f"The model {self.name} has no {layer} layer: it is for another job.")
        # einsum stays off the BLAS threads, which would spin against the model's own.
        weighted = np.einsum("ni,oi->no", inputs, self._head[f"{layer}.weight"])
        result: Array = weighted + self._head[f"{layer}.bias"]
        return result

    def has_layer(self, layer: str) -> bool:
        return f"{layer}.weight" in self._head

    def _run_one(self, encoding: Encoding) -> Array:
        RUSH.sit_out()
        types = encoding.type_ids if self._has_token_types else [0] * len(encoding)
        output = self._model.forward_batch([encoding.ids], token_type_ids=[types])
        hidden: Array = np.array(output.last_hidden_state)[0]
        return hidden
