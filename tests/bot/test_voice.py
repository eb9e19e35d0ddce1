"""Spoken questions and recordings. boiler.webm is a synthetic voice: "Who services the boiler?"

The decoder and the voice detector are real throughout, and Whisper is in the slow test.
"""

import io
import wave
from pathlib import Path

import httpx
import numpy as np
import pytest

from bot.http.server import running
from rag import readers
from rag.core.errors import UnreadableError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.models import speech
from rag.readers import recordings
from rag.readers.base import Upload
from rag.store import tokens
from tests.standins.openai import FakeOpenAI

pytestmark = pytest.mark.usefixtures("fast_models")

CLIP = Path(__file__).with_name("boiler.webm")
QUESTION = "Who services the boiler?"
HEARD = f"I heard: “{QUESTION}”"


def wav(sound, rate=16_000):
    file = io.BytesIO()
    with wave.open(file, "wb") as written:
        written.setparams((1, 2, rate, 0, "NONE", ""))
        written.writeframes(np.asarray(sound, np.int16).tobytes())
    return file.getvalue()


NOISE = wav(np.random.default_rng(0).normal(0, 3000, 32_000))


@pytest.fixture
def service(monkeypatch):
    """Name it before `server`, which reads the settings."""
    with FakeOpenAI() as fake:
        fake.transcript = QUESTION
        monkeypatch.setenv("TRANSCRIPTION_BASE_URL", fake.url)
        monkeypatch.setenv("TRANSCRIPTION_API_KEY", fake.api_key)
        yield fake


@pytest.mark.slow
def test_a_clip_is_a_question_and_one_in_private_stays_on_this_machine(
    service, server, slack, al, channel, linked, library, write, monkeypatch
):
    def clip(data=None, **traits):
        return [slack.file("audio_message.m4a", data or CLIP.read_bytes(), clip={}, **traits)]

    linked.add(write("makers.txt", "It isn't from Leeds, and the pump is no Pump."))
    own = library.vault("own", create=True)
    own.add(write("plans.txt", "We will buy Zebrafisk soon."))
    own.set_member(al.id, "owner")
    as_another_copy = clip(b"its size differs", stub=True, converted=CLIP.read_bytes())
    reply = server.reply_to(al.mention(channel, "", files=as_another_copy)).text
    assert reply.startswith(HEARD) and "Warmhaus" in reply
    [sent] = service.recordings
    assert set(sent["prompt"].decode().split(", ")) == {"Warmhaus", "Leeds", "October"}

    said = ["Remember that the door code is 4711.", "What is the door code?"]
    monkeypatch.setattr(speech, "_by_whisper", lambda *_: said.pop(0))
    kept = server.reply_to(al.dm("", files=clip()))
    assert kept.text.startswith("I heard: “Remember") and "Undo" in kept.all_text
    assert "4711" in server.reply_to(al.dm("", files=clip())).text
    assert "I heard no speech" in server.reply_to(al.mention(channel, "", files=clip(NOISE))).text
    assert len(service.recordings) == 1


@pytest.mark.slow
def test_slacks_own_transcript_needs_no_extra_and_what_cannot_be_heard_says_why(
    server, slack, al, linked, monkeypatch
):
    def reply(person=al, **clip):
        return server.reply_to(person.dm("", files=[slack.file("clip", b"sound", clip=clip)])).text

    def complete(content, has_more=False):
        return {"status": "complete", "preview": {"content": content, "has_more": has_more}}

    monkeypatch.setattr(recordings, "is_installed", lambda: False)
    answered = reply(transcription=complete(QUESTION))
    assert answered.startswith(HEARD) and "Warmhaus" in answered
    vtt = "WEBVTT\n\n00:00.000 --> 00:01.000\nWho services\n\n00:01.000 --> 00:02.000\nthe boiler?"
    whole = slack.file("clip.vtt", vtt, given_to_bot=True)
    assert reply(transcription=complete("Who", has_more=True), vtt=whole.url).startswith(HEARD)
    assert '".[voice]"' in reply(transcription=complete("Who", has_more=True))
    assert "limit of 2 minutes" in reply(duration_ms=121_000)
    assert "heard" not in reply(slack.user("gus", guest=True), transcription=complete(QUESTION))


@pytest.mark.slow
def test_a_recording_is_cited_by_time(service, syncbot, write, monkeypatch):
    spoken = np.frombuffer(recordings.samples(CLIP.read_bytes(), 2), np.int16)
    monkeypatch.setattr(speech, "_BLOCK_SECONDS", 63)  # so that a block ends inside the speech
    standup = write("standup.wav", wav(np.pad(spoken, (62 * 16_000 + 8000, 16_000))))
    service.transcript = "The boiler is serviced by Warmhaus every October."
    write("film.mp4", NOISE)
    added = syncbot("add", "docs", standup.parent)
    assert added.ok and "I heard no speech" in added.out + added.err
    assert len(service.recordings) == 1
    assert syncbot("show", "docs", "standup.wav").out.startswith("--- 1:02 ---\nThe boiler")

    service.transcript = QUESTION
    asked = syncbot("ask", "docs", "--audio", CLIP).out
    assert asked.startswith(HEARD) and "standup.wav, 1:02" in asked


def test_captions_are_read_without_markup_and_repeats():
    def read(name, text):
        return [(s.heading, s.text) for s in readers.read(Upload(name, text.encode())).sections]

    vtt = (
        "WEBVTT\n\nNOTE not spoken\n\nintro\n12:40.500 --> 12:43.000 align:start\n"
        "<v Ada>Q&amp;A is <i>on</i> Friday,\n\n12:43.000 --> 12:45.000\nQ&amp;A is on Friday,\n"
        "if x < 3.\n\n12:46.000 --> 12:47.000\n<v Bo>Yes.</v>\n\n1:02:03.000 --> 1:02:04.000\nBye."
    )
    said = "Ada: Q&A is on Friday, if x < 3.\nBo: Yes."
    assert read("a.vtt", vtt) == [("12:40", said), ("1:02:03", "Bye.")]
    srt = (
        "1\r\n00:00:05,000 --> 00:00:06,000\r\nRoom\r\n42\r\n\r\n2\r\n00:00:07,000 --> 00:00:08,000"
    )
    assert read("a.srt", srt + "\r\n{\\an8}is free.") == [("0:05", "Room 42 is free.")]
    with pytest.raises(UnreadableError, match="no captions"):
        read("a.srt", "Only words.")


@pytest.mark.slow
def test_whisper_hears_a_question_at_the_terminal_and_over_http(linked, al, syncbot, write):
    [record] = syncbot("ask", "docs", "--audio", CLIP, "--json").records
    assert record["heard"] == QUESTION and "Warmhaus" in record["text"]
    [record] = syncbot("ask", "docs", "--audio", write("noise.wav", NOISE), "--json").records
    assert record["status"] == "not_found" and "I heard no speech" in record["text"]
    playlist = f"ffconcat version 1.0\nfile {write('a.webm', CLIP.read_bytes()).name}\n"
    refused = {"not a recording": playlist, "limit of 2 minutes": wav(np.zeros(121_000), 1000)}
    for cause, content in refused.items():
        failed = syncbot("ask", "docs", "--audio", write("bad.wav", content))
        assert failed.status == 1 and cause in failed.err

    engine = Engine(Settings.load(syncbot_questions_per_minute=2))
    with engine.db.write() as session:
        own, other = (tokens.issue(session, id_, "t", read_only=True) for id_ in (al.id, "U9"))
    with running(engine, ("127.0.0.1", 0)) as (host, port):

        def post(token, content):
            headers = {"Authorization": f"Bearer {token.secret}"}
            url = f"http://{host}:{port}/v1/ask/audio"
            return httpx.post(url, content=content, headers=headers, timeout=120)

        answer = post(own, CLIP.read_bytes()).json()
        assert answer["heard"] == QUESTION and "Warmhaus" in answer["text"]
        assert post(other, CLIP.read_bytes()).json()["status"] == "not_found"
        assert "I heard no speech" in post(own, NOISE).text
        assert post(own, NOISE).status_code == 429
    engine.close()
