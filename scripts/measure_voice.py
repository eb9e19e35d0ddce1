"""Compares the replies to spoken questions with the replies to the same ones typed.

    pip install piper-tts
    python scripts/measure_voice.py SET VAULT CLIPS [--count 40] [--seed 0]

SET is a question set with facts, and VAULT holds its documents. The voices are synthetic: clearer
than people, but they mispronounce names. CLIPS is a folder that keeps them between runs.

Nobody pronounces a typo or "tmrw". So spoken_forms.json says how such words of the team sets are
read aloud, and the questions are also typed in that form. `--literal` leaves them as they are.
"""

import argparse
import json
import os
import random
import re
import time
import wave
import zlib
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from huggingface_hub import hf_hub_download
from piper import PiperVoice

from rag import Library, Vault
from rag.labels.questions import Question, read_questions
from rag.labels.verdicts import Reply, verdict

VOICES = ("john", "ljspeech")
_SPOKEN_FORMS = json.loads(Path(__file__).with_name("spoken_forms.json").read_bytes())


@cache
def _voice(name: str) -> PiperVoice:
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))


def _as_said(typed: str) -> str:
    return re.sub(r"[\w@']+", lambda word: _SPOKEN_FORMS.get(word[0], word[0]), typed)


def _clip(folder: Path, voice: str, words: str) -> Path:
    path = folder / f"{zlib.crc32(words.encode()):08x}-{voice}.wav"
    if not path.exists():
        with wave.open(str(path), "wb") as file:
            _voice(voice).synthesize_wav(words, file)
    return path


def _judged(vault: Vault, question: Question, words: str) -> Reply | None:
    if not words:
        return Reply.DECLINED
    answer = vault.ask(words, history=question.history)
    return verdict(question, answer.text if answer.status == "answered" else None)


class Heard(NamedTuple):
    words: str
    length: float
    seconds: float
    cpu_seconds: float
    """Of all cores together, with the decoder's process. A busy machine hardly changes it."""

    def __str__(self) -> str:
        return f"{self.length:.1f} s heard in {self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU s"


def _heard(vault: Vault, clip: Path) -> Heard:
    with wave.open(str(clip)) as file:
        length = file.getnframes() / file.getframerate()
    began, used = time.perf_counter(), sum(os.times()[:4])
    words = vault.session().hear(clip.read_bytes())
    return Heard(words, length, time.perf_counter() - began, sum(os.times()[:4]) - used)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("vault")
    parser.add_argument("clips", type=Path)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--literal", action="store_true")
    given = parser.parse_args()
    given.clips.mkdir(parents=True, exist_ok=True)
    labelled = [each for each in read_questions(given.set / "questions.jsonl") if each.facts]
    questions = random.Random(given.seed).sample(labelled, given.count)
    with Library() as library, (vault := library.vault(given.vault)).batch():
        typed = [_judged(vault, each, each.question) for each in questions]
        print("typed:", dict(Counter(map(str, typed))), flush=True)
        said = [each.question if given.literal else _as_said(each.question) for each in questions]
        tidy = [_judged(vault, *pair) for pair in zip(questions, said, strict=True)]
        print("typed as said:", dict(Counter(map(str, tidy))), flush=True)
        for voice in VOICES:
            clips = [_clip(given.clips, voice, each) for each in said]
            _heard(vault, clips[0])  # loads the model
            heard = [_heard(vault, clip) for clip in clips]
            spoken = []
            for question, before, (words, *_) in zip(questions, typed, heard, strict=True):
                spoken.append(now := _judged(vault, question, words))
                if now != before:
                    print(f"  {before} -> {now}: {question.question!r} heard as {words!r}")
            ratio = spoken.count(Reply.USEFUL) / max(typed.count(Reply.USEFUL), 1)
            print(f"{voice}: {dict(Counter(map(str, spoken)))}; useful against typed {ratio:.2f}")
            print("  median:", Heard("", *map(median, list(zip(*heard, strict=True))[1:])))
            print("  nearest to 5 s:", min(heard, key=lambda each: abs(each.length - 5)))
            print("  dearest:", max(heard, key=lambda each: each.cpu_seconds), flush=True)


if __name__ == "__main__":
    main()
