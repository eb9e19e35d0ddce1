"""Turns speech into text: by Whisper on CTranslate2, or by an OpenAI-compatible service.

Whisper invents words for silence and noise, so it is only given what a voice detector has passed.
"""

import io
import json
import logging
import re
import shutil
import threading
import wave
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from ctranslate2.specs import whisper_spec
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors.numpy import load_file
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from tokenizers import Tokenizer

from rag.core.errors import ModelError
from rag.core.progress import RUSH
from rag.core.settings import Settings
from rag.models import hub
from rag.models.chat.endpoint import OPENAI_URL, refuses_key
from rag.models.encoder import CORES, Weights, converted
from rag.readers.recordings import SAMPLE_RATE, Spoken
from rag.store.tables import DocumentRow, SectionRow, VaultRow

logging.getLogger("faster_whisper").setLevel(logging.WARNING)

Sound = NDArray[np.int16]

_WINDOW_SECONDS = 28  # Whisper hears 30 at a time
_LONGEST_PAUSE_SECONDS = 3
_BLOCK_SECONDS = 300
_LEAD_IN = SAMPLE_RATE // 2  # Whisper loses a word that begins with the first sample
# Whisper's own marks of a guess, and of a phrase that it repeats without end.
_LEAST_LOG_PROBABILITY, _MOST_COMPRESSION = -1.0, 2.4

_MOST_HINTS = 50
_SECTIONS_FOR_HINTS, _CHARACTERS_OF_EACH = 1000, 1500
# A whole word, not in an address or a path, and not where any word would have a capital.
_INNER_WORD = re.compile(r"(?<=[^\W_] |, )[^\W\d_][^\W_]{2,19}(?=[\s,;)]|[.:?!](?!\S))")

_loading = threading.Lock()


def listen(
    settings: Settings, samples: bytes, *, private: bool = False, hints: Sequence[str] = ()
) -> Iterator[Spoken]:
    """What is `private` stays on this machine, unless notes may leave it too."""
    may_leave = not private or settings.syncbot_notes_to_hosted_models
    transcribe = _by_service if settings.transcription_base_url and may_leave else _by_whisper
    sound = np.frombuffer(samples, np.int16)
    for start, end in _windows(sound):
        RUSH.sit_out()
        text = " ".join(transcribe(settings, sound[start:end], ", ".join(hints)).split())
        yield Spoken(start // SAMPLE_RATE, text if any(map(str.isalnum, text)) else "")


def _scaled(sound: Sound) -> NDArray[np.float32]:
    return np.divide(sound, 2**15, dtype=np.float32)


def _windows(sound: Sound) -> Iterator[tuple[int, int]]:
    """The stretches of speech, cut at pauses. Found block by block, to spare memory."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(
        min_speech_duration_ms=250,
        max_speech_duration_s=_WINDOW_SECONDS,
        min_silence_duration_ms=400,
    )
    at = 0
    while at < len(sound):
        end, found = at + _BLOCK_SECONDS * SAMPLE_RATE, list[tuple[int, int]]()
        for span in get_speech_timestamps(_scaled(sound[at:end]), options):
            first, last = at + span["start"], at + span["end"]
            if (
                found
                and first - found[-1][1] <= _LONGEST_PAUSE_SECONDS * SAMPLE_RATE
                and last - found[-1][0] <= _WINDOW_SECONDS * SAMPLE_RATE
            ):
                first = found.pop()[0]
            found.append((first, last))
        is_cut_off = end < len(sound) and found and found[-1][1] > end - SAMPLE_RATE
        at = found.pop()[0] if is_cut_off else end
        yield from found


def _by_service(settings: Settings, sound: Sound, hints: str) -> str:
    import openai

    url, key = settings.transcription_base_url or "", settings.transcription_api_key
    if not key and url.rstrip("/") == OPENAI_URL:
        key = settings.openai_api_key
    file = io.BytesIO()
    with wave.open(file, "wb") as written:
        written.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        written.writeframes(sound.tobytes())
    # Local servers want no key, but the SDK insists on one.
    secret = key.get_secret_value() if key else "none"
    try:
        with openai.OpenAI(api_key=secret, base_url=url, timeout=30) as client:
            heard = client.audio.transcriptions.create(
                model=settings.transcription_model,
                file=("speech.wav", file.getvalue()),
                prompt=hints or openai.omit,
            )
        return heard.text.strip()
    except Exception as error:  # its own message may repeat the key or the words
        if refuses_key(error):
            raise ModelError(
                "The transcription service refused the key. Check TRANSCRIPTION_API_KEY."
            ) from None
        raise ModelError(
            f"The transcription service did not answer ({type(error).__name__}). Try again, or "
            "check TRANSCRIPTION_BASE_URL and TRANSCRIPTION_MODEL."
        ) from None


def _by_whisper(settings: Settings, sound: Sound, hints: str) -> str:
    with _loading:
        model = _whisper(settings.whisper_model)
    segments, _ = model.transcribe(
        _scaled(np.pad(sound, (_LEAD_IN, 0))),
        # Together these detect the language without running the encoder a second time.
        language="en",
        multilingual=True,
        temperature=0,
        without_timestamps=True,
        max_new_tokens=200,
        hotwords=hints or None,
    )
    return " ".join(
        each.text
        for each in segments
        if each.avg_logprob > _LEAST_LOG_PROBABILITY and each.compression_ratio < _MOST_COMPRESSION
    )


@cache
def _whisper(name: str) -> Any:
    from faster_whisper import WhisperModel

    folder = hub.locate(name)
    try:
        ready = converted(folder, user_cache_path("syncbot", appauthor=False) / "models", _convert)
        return WhisperModel(str(ready), device="cpu", compute_type="auto", cpu_threads=CORES)
    except ModelError:
        raise
    except Exception as error:  # the libraries raise bare Exceptions for damaged files
        raise ModelError(
            f"The model {name} can't be loaded ({error}). Check WHISPER_MODEL, and {folder}."
        ) from error


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    if config.get("model_type") != "whisper":
        raise ModelError(f"The model in {source} is no Whisper model. Check WHISPER_MODEL.")
    weights = {
        name.removeprefix("model."): value.astype(np.float32, copy=False)
        for name, value in load_file(source / "model.safetensors").items()
    }
    spec = _spec(config, weights)
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizers leave out the tokens for times, which come last.
    tokens += [f"<|{n * 0.02:.2f}|>" for n in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    features = json.dumps({"feature_size": config["num_mel_bins"]})
    (target / "preprocessor_config.json").write_text(features, encoding="utf-8")


def _spec(config: dict[str, Any], weights: Weights) -> Any:
    def linear(spec: Any, at: str, *parts: str) -> None:
        names = [f"{at}.{part}" for part in parts]
        matrices = [weights[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(matrices[0]), np.float32)  # keys have none
        spec.weight = np.concatenate(matrices)
        spec.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, at: str, *projections: str) -> None:
        for each, fused in zip(spec.linear, [*projections, "out"], strict=True):
            linear(each, at, *(f"{part}_proj" for part in fused.split()))
        norm(spec.layer_norm, f"{at}_layer_norm")

    sides, sizes = ("encoder", "decoder"), ("layers", "attention_heads")
    spec = whisper_spec.WhisperSpec(*(config[f"{side}_{size}"] for side in sides for size in sizes))
    linear(spec.encoder.conv1, "encoder", "conv1")
    linear(spec.encoder.conv2, "encoder", "conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side in sides:
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for n, layer in enumerate(stack.layer):
            at = f"{side}.layers.{n}"
            attention(layer.self_attention, f"{at}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{at}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, at, "fc1")
            linear(layer.ffn.linear_1, at, "fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
    return spec


def hints_from(session: Session, vaults: Sequence[VaultRow]) -> list[str]:
    """The vaults' most used names and terms, which a listener could not know how to spell."""
    counts = sum(map(partial(_own_terms, session), vaults), Counter[str]())
    return [word for word, _ in counts.most_common(_MOST_HINTS)]


@cached(LRUCache(256), lambda _, vault: (vault.token, vault.revision), threading.Lock())
def _own_terms(session: Session, vault: VaultRow) -> Counter[str]:
    sections = (
        select(func.substr(SectionRow.text, 1, _CHARACTERS_OF_EACH))
        .join(DocumentRow, DocumentRow.version_id == SectionRow.version_id)
        .where(DocumentRow.vault_id == vault.id)
        .order_by(SectionRow.position, DocumentRow.id.desc())  # some of each document
        .limit(_SECTIONS_FOR_HINTS)
    )
    counts = Counter(
        w for text in session.scalars(sections) for w in dict.fromkeys(_INNER_WORD.findall(text))
    )

    def is_own(word: str) -> bool:
        if word.islower():
            return counts[word] > 1 and word not in _dictionary()
        return word.isupper() or word.lower() not in counts

    own = Counter({word: n for word, n in counts.items() if is_own(word)})
    return Counter(dict(own.most_common(_MOST_HINTS)))


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
