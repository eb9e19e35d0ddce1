"""A local BERT, ELECTRA or RoBERTa model, converted for CTranslate2 and run without PyTorch."""

import hashlib
import json
import logging
import os
import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load_file, save_file
from tokenizers import Encoding, Tokenizer

from rag.core.errors import ModelError
from rag.core.progress import RUSH
from rag.models import hub
from rag.store.folder import locked

log = logging.getLogger(__name__)

Weights = dict[str, NDArray[np.float32]]

HEAD_FILE = "head.safetensors"
_CHECKSUM_FILE = "checksum"
# RoBERTa keeps its first two position rows for padding.
FIRST_POSITION = {"bert": 0, "electra": 0, "roberta": 2, "xlm-roberta": 2}


def converted(
    source: Path, cache: Path, convert: Callable[[Path, Path], None] | None = None
) -> Path:
    """The folder of the converted model, made on first use and again if it is damaged."""
    weights = (source / "model.safetensors").resolve()
    stat = weights.stat()
    key = hashlib.sha256(f"{weights}:{stat.st_size}:{stat.st_mtime_ns}".encode()).hexdigest()
    target = cache / key[:24]
    if _is_whole(target):
        return target
    cache.mkdir(parents=True, exist_ok=True)
    with locked(cache / "convert.lock"):
        if not _is_whole(target):
            if (target / _CHECKSUM_FILE).exists():
                log.warning("The converted model in %s is damaged, and is made again.", target)
            staging = cache / "staging"
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            (convert or _convert)(source, staging)
            (staging / _CHECKSUM_FILE).write_bytes(_checksum(staging))
            shutil.rmtree(target, ignore_errors=True)
            staging.rename(target)
    return target


def _is_whole(folder: Path) -> bool:
    """Weights with wrong bytes in them would load, and give wrong scores."""
    try:
        return (folder / _CHECKSUM_FILE).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    crc = 0
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUM_FILE}):
        with path.open("rb") as file:
            while block := file.read(2**18):
                crc = zlib.crc32(block, crc)
    return b"%08x" % crc


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise ModelError(
            f"The model in {source} is of type {config.get('model_type')}. "
            f"Choose one of these types: {', '.join(FIRST_POSITION)}."
        )
    weights = {
        re.sub(r"^(?:bert|electra|roberta)\.", "", name): value.astype(np.float32)
        for name, value in load_file(source / "model.safetensors").items()
    }
    spec = transformer_spec.TransformerEncoderModelSpec(_encoder(config, weights))
    # Callers pass token ids, so the vocabulary only has to be of the right size.
    spec.register_vocabulary([str(n) for n in range(spec.get_vocabulary_size())])
    spec.config.unk_token = spec.config.bos_token = spec.config.eos_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    head = {k: v for k, v in weights.items() if not k.startswith(("embeddings.", "encoder."))}
    save_file(head, target / HEAD_FILE)


def _encoder(config: dict[str, Any], weights: Weights) -> Any:
    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[FIRST_POSITION[config["model_type"]] :]
    norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for n, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{n}"
        attention = layer.self_attention
        projections = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(attention.linear[0], *projections)
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    return encoder


Array = NDArray[np.float32]

_AVAILABLE = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_AVAILABLE or 1, 8)


class Encoder:
    def __init__(self, name: str, *, precision: str = "int8") -> None:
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
        self.name, self.family = name, config["model_type"]
        self._head: dict[str, Array] = load_file(ready / HEAD_FILE)
        self._has_token_types = config.get("type_vocab_size", 1) > 1
        positions = config["max_position_embeddings"] - FIRST_POSITION[config["model_type"]]
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(positions)
        supported = precision in ctranslate2.get_supported_compute_types("cpu")
        # One short text on each core beats batches: nothing is padded, and it stays in the cache.
        self._model = ctranslate2.Encoder(
            str(ready),
            compute_type=precision if supported else "float32",
            inter_threads=CORES,
            intra_threads=1,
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
