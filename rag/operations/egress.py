"""Says what leaves this machine, for start-up and `doctor`."""

from urllib.parse import urlsplit

from sqlalchemy import select

from rag.citations import checker, multilingual
from rag.connectors import sync
from rag.core.text.terms import ENGLISH
from rag.engine import Engine
from rag.ingest.files import without_login
from rag.models import hub
from rag.models.chat.endpoint import url_of
from rag.models.hosted import HostedName
from rag.notes import pieces
from rag.readers import recordings
from rag.store import vaults
from rag.store.tables import SourceRow, VaultRow, VersionRow
from rag.store.tables.notes import PieceRow
from rag.tools.registry import plugin_names

_MOST_HOSTS = 10


def _embedders(engine: Engine) -> list[str]:
    with engine.db.read() as session:
        used = session.execute(select(VaultRow.embedding_model, VaultRow.next_embedding_model))
        names = [name for pair in used for name in pair if name]
    return list(dict.fromkeys([engine.models.default_embedding_model(), *names]))


def hosted_models(engine: Engine) -> list[HostedName]:
    return [hosted for name in _embedders(engine) if (hosted := HostedName.parse(name))]


def local_models(engine: Engine) -> list[str]:
    """The names of the models that these settings and vaults run on this machine."""
    settings = engine.settings
    names = [name for name in _embedders(engine) if not HostedName.parse(name)]
    names.append(pieces.model_name(engine))  # for notes, whatever embeds the vaults
    names += [settings.rerank_model, settings.reader_model]
    if _holds_other_languages(engine):
        names.append(settings.multilingual_rerank_model)
    if settings.writes_answers:
        names.append(checker.ENTAILMENT_MODEL)
    return list(dict.fromkeys(names))


def _holds_other_languages(engine: Engine) -> bool:
    with engine.db.read() as session:
        return any(
            session.scalar(select(table.id).where(table.language != ENGLISH).limit(1))
            for table in (VersionRow, PieceRow)
        )


def _of_speech(engine: Engine) -> list[str]:
    settings, lines = engine.settings, list[str]()
    if not recordings.is_installed():
        return lines
    if url := settings.transcription_base_url:
        lines.append(
            f"Speech in clips and recordings goes to {without_login(url)}, with the vaults' most "
            "used names."
        )
        lines.append(
            "Speech in private goes there too (SYNCBOT_NOTES_TO_HOSTED_MODELS)."
            if settings.syncbot_notes_to_hosted_models
            else "Speech in private doesn't go there."
        )
    if not hub.find_local(model := settings.whisper_model):
        lines.append(f"Downloaded once from Hugging Face, for the first recording: {model}.")
    return lines


def destinations(engine: Engine) -> list[str]:
    settings = engine.settings
    with engine.db.read() as session:
        own = [vault.settings for vault in vaults.visible(session)]
        followed = select(SourceRow.kind, SourceRow.location).where(SourceRow.kind != "folder")
        found = {
            sync.REMOTE[kind].host(settings, at) if kind in sync.REMOTE else urlsplit(at).netloc
            for kind, at in session.execute(followed)
        }
        hosts = sorted(filter(None, found))
    providers = {settings.retrieval(overrides).rerank_provider for overrides in [{}, *own]}
    lines = []
    if settings.slack_bot_token:
        lines.append(f"Replies, with their quotes, go to Slack ({settings.slack_api_url}).")
    if settings.co_api_key and providers & {"auto", "cohere"}:
        lines.append(f"Questions and candidate passages go to Cohere ({settings.co_api_url}).")
    for model in hosted_models(engine):
        where = without_login(model.url(settings))
        lines.append(f"Documents' text and questions go to {where}, to be embedded by {model}.")
    if settings.writes_answers:
        lines.append(
            "Questions, recent messages of their thread, passages and tools' results go to the "
            f"language model at {without_login(url_of(settings))}."
        )
        lines.append(
            "Private notes and shares go to that model too (SYNCBOT_NOTES_TO_HOSTED_MODELS)."
            if settings.syncbot_notes_to_hosted_models
            else "Private notes and shares don't go to that model."
        )
        if not hub.find_local(multilingual.MODEL):
            lines.append(
                "Downloaded once from Hugging Face, to check text that is not English: "
                f"{multilingual.MODEL}."
            )
    lines += _of_speech(engine)
    tools = [plugin_names(settings.retrieval(overrides).tools) for overrides in [{}, *own]]
    if plugins := sorted({name for names in tools for name in names}):
        lines.append(f"Plug-in tools run their own code, which may call out: {', '.join(plugins)}.")
    if hosts:
        more = f" and {len(hosts) - _MOST_HOSTS} more" if len(hosts) > _MOST_HOSTS else ""
        lines.append(f"Sources are fetched from {', '.join(hosts[:_MOST_HOSTS])}{more}.")
    if settings.syncbot_chroma_url:
        lines.append("Vectors and ids, without text, go to the server at SYNCBOT_CHROMA_URL.")
    if missing := [name for name in local_models(engine) if not hub.find_local(name)]:
        lines.append(f"Downloaded once from Hugging Face: {', '.join(missing)}.")
    return [
        *lines,
        "Nothing else leaves this machine." if lines else "Nothing leaves this machine.",
    ]
