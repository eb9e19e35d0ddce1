"""Recordings and their captions. A section's heading is the time at which it begins."""

import html
import io
import re
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

from rag.core.errors import UnreadableError
from rag.core.text.encoding import clean, decode
from rag.readers import isolation
from rag.readers.base import NoTextError, Reading, Section, Upload

SUFFIXES = (".m4a", ".mp3", ".wav", ".webm", ".mp4", ".ogg", ".flac")
HOW_TO_INSTALL = 'To hear speech, run `pip install ".[voice]"` in the SyncBot checkout.'
SAMPLE_RATE = 16_000
MAX_MINUTES, MAX_MINUTES_OF_A_QUESTION = 120, 2

# FFmpeg would also take a playlist, and fetch what that names.
_ONLY_THESE = {"format_whitelist": "mov,matroska,mp3,wav,ogg,flac,aac", "protocol_whitelist": "-"}
_TIMING = re.compile(r"\s*((?:\d+:)?\d+:\d+)(?:[.,]\d+)?\s*-->")
_SPEAKER = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.I)
_SHORTEST_SECTION_SECONDS, _LONGEST_SECTION_SECONDS = 20, 45


class Spoken(NamedTuple):
    second: int
    text: str
    """Empty for speech that could not be made out."""


Listener = Callable[[bytes], Iterable[Spoken]]
"""Takes what `samples` gives."""


def is_installed() -> bool:
    return all(find_spec(package) for package in ("av", "faster_whisper"))


def clock(second: int) -> str:
    minutes, hours = second // 60 % 60, second // 3600
    return f"{hours}:{minutes:02}:{second % 60:02}" if hours else f"{minutes}:{second % 60:02}"


def too_long(most_minutes: int) -> UnreadableError:
    return UnreadableError(f"it is longer than the limit of {most_minutes} minutes. Shorten it.")


def samples(data: bytes, most_minutes: int) -> bytes:
    """The sound, as 16-bit mono at `SAMPLE_RATE`. The bytes decide the format, not the name."""
    if not is_installed():
        raise NoTextError(f"the extra `voice` is missing. {HOW_TO_INSTALL}")
    request, seconds = {"most_minutes": most_minutes}, isolation.TIME_LIMIT_SECONDS
    return isolation.call_in_child(f"{__name__}:_decode", request, data, seconds)[1]


def _decode(request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes]:
    import av

    most, sound = request["most_minutes"], bytearray()
    resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
    try:
        with av.open(io.BytesIO(data), "r", options=_ONLY_THESE, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise NoTextError("it has no sound. Check that it is the right file.")
            if (file.duration or 0) > most * 60 * av.time_base:
                raise too_long(most)
            for frame in file.decode(audio=0):
                for piece in resampler.resample(frame):
                    sound += bytes(piece.planes[0])[: 2 * piece.samples]
                if len(sound) > most * 60 * 2 * SAMPLE_RATE:  # a browser's WebM states no length
                    raise too_long(most)
    except (av.FFmpegError, ValueError, OSError):
        raise UnreadableError(
            "it is damaged, or not a recording. Save it again as .m4a, .mp3 or .wav."
        ) from None
    return {}, bytes(sound)


def read_speech(upload: Upload, listen: Listener | None) -> Reading:
    if not listen:
        raise NoTextError("it is a recording. Download it, and add the file on its own.")
    parts = list(listen(samples(upload.data, MAX_MINUTES)))
    sections = [_section(second, clean(text)) for second, text in parts if text]
    if not sections:
        raise NoTextError("I heard no speech in it. Check that it is the right file.")
    warnings = ["A model wrote down its words, so names and numbers may be misheard."]
    if unclear := [clock(second) for second, text in parts if not text]:
        times = ", ".join(unclear[:10]) + "…" * (len(unclear) > 10)
        warnings.append(f"What is said at {times} could not be made out.")
    return Reading(sections, warnings=warnings)


def read(upload: Upload) -> Reading:
    """Captions, as WebVTT or SubRip."""
    groups: list[list[Spoken]] = []
    for cue in _cues(decode(upload.data, upload.encoding)):
        if not groups or _is_complete(groups[-1], cue.second):
            groups.append([])
        groups[-1].append(cue)
    if not groups:
        raise NoTextError("it holds no captions with times. Export them again as .vtt or .srt.")
    return Reading([_section(g[0].second, "".join(cue.text for cue in g)) for g in groups])


def _section(second: int, text: str) -> Section:
    return Section(text.strip(), heading=clock(second), unit="time")


def _is_complete(group: list[Spoken], next_second: int) -> bool:
    ends_a_sentence = group[-1].text.endswith((".", "?", "!", "。"))
    enough = _SHORTEST_SECTION_SECONDS if ends_a_sentence else _LONGEST_SECTION_SECONDS
    return abs(next_second - group[0].second) >= enough


def _cues(captions: str) -> Iterator[Spoken]:
    """Each line of speech, led by a space, or by a line break and the name of a new speaker."""
    second, last, speaker = None, "", ""
    for line in captions.splitlines():
        if timing := _TIMING.match(line):
            second = sum(int(n) * 60**at for at, n in enumerate(reversed(timing[1].split(":"))))
        elif not line:
            second = None  # what comes before the next time is a number, a note or a style
        elif second is not None:
            named = _SPEAKER.search(line)
            text = " ".join(clean(html.unescape(_MARKUP.sub("", line))).split())
            if named and named[1] != speaker:
                speaker = named[1]
                yield Spoken(second, f"\n{clean(html.unescape(speaker)).strip()}: {text}")
            elif text and text != last:  # rolling captions repeat each line
                yield Spoken(second, f" {text}")
            last = text or last
