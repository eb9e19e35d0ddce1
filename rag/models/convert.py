"""Turns a BERT or RoBERTa checkpoint into a CTranslate2 encoder, without PyTorch."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from filelock import FileLock
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rag.errors import ModelError

Weights = dict[str, NDArray[np.float32]]

HEAD_FILE = "head.safetensors"
# RoBERTa keeps its first two position rows for padding.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}


def converted(source: Path, cache: Path) -> Path:
    """The folder of the converted model, made on first use."""
    weights = (source / "model.safetensors").resolve()
    stat = weights.stat()
    key = hashlib.sha256(f"{weights}:{stat.st_size}:{stat.st_mtime_ns}".encode()).hexdigest()
    target = cache / key[:24]
    if not target.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "convert.lock"):
            if not target.is_dir():
                staging = Path(tempfile.mkdtemp(dir=cache))
                try:
                    _convert(source, staging)
                    staging.rename(target)
                finally:
                    shutil.rmtree(staging, ignore_errors=True)
    return target


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") not in FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise ModelError(
            f"The model in {source} is of type {config.get('model_type')}. "
            f"Choose one of these types: {', '.join(FIRST_POSITION)}."
        )
    weights = {
        name.removeprefix("bert.").removeprefix("roberta."): value.astype(np.float32)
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
