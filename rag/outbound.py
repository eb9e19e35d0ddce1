"""Says what leaves this machine, for start-up and `doctor`."""

from rag.engine import Engine
from rag.models import hub
from rag.store import vaults


def local_models(engine: Engine) -> list[str]:
    """The names of the models that these settings and vaults use."""
    settings = engine.settings
    with engine.db.read() as session:
        embedders = [vault.embedding_model for vault in vaults.visible(session)]
    names = [engine.models.default_embedding_model(), *embedders]
    return list(dict.fromkeys([*names, settings.rerank_model, settings.reader_model]))


def destinations(engine: Engine) -> list[str]:
    settings = engine.settings
    with engine.db.read() as session:
        own = [vault.settings for vault in vaults.visible(session)]
    providers = {settings.retrieval(overrides).rerank_provider for overrides in [{}, *own]}
    lines = []
    if settings.slack_bot_token:
        lines.append(f"Replies, with their quotes, go to Slack ({settings.slack_api_url}).")
    if settings.co_api_key and providers & {"auto", "cohere"}:
        lines.append(f"Questions and candidate passages go to Cohere ({settings.co_api_url}).")
    if settings.syncbot_chroma_url:
        lines.append("Vectors and ids, without text, go to the server at SYNCBOT_CHROMA_URL.")
    if missing := [name for name in local_models(engine) if not hub.find_local(name)]:
        lines.append(f"Downloaded once from Hugging Face: {', '.join(missing)}.")
    return [
        *lines,
        "Nothing else leaves this machine." if lines else "Nothing leaves this machine.",
    ]
