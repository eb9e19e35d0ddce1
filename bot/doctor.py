"""Checks a set-up, and says how to mend what is wrong. It downloads no model."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from bot.slack.app.server import NO_APP_TOKEN
from bot.slack.client.api import Client, SlackRefused, header
from bot.slack.client.manifest import SCOPES
from bot.slack.ops.trial import Trial
from rag.citations import checker
from rag.connectors import sync
from rag.core.errors import SyncBotError
from rag.core.settings import Settings
from rag.engine import Engine
from rag.ingest import indexer
from rag.ingest.files import without_login
from rag.jobs.workers import RetryLater
from rag.models import hub
from rag.models.chat.messages import Chat, End, Reply, Round, ToolSpec
from rag.models.chat.model import NO_TOOLS, LanguageModel
from rag.operations import checkup
from rag.operations.checkup import Health
from rag.operations.egress import destinations, hosted_models, local_models
from rag.store import connections, membership, sources, vaults
from rag.tools import registry

__all__ = ["Finding", "Health", "examine"]

_NAME_AN_OPERATOR = "Set SYNCBOT_OPERATOR to a member ID (U...), from a profile's menu."
_OLLAMAS_CONTEXT = (
    "Ollama cuts a long prompt without a word, by default at 4,096 tokens. Passages take up to "
    "{:,} (LLM_PASSAGE_TOKENS). Keep OLLAMA_CONTEXT_LENGTH at twice that or more."
)
_TOOL = ToolSpec("ping", "Checks the connection.", {"type": "object", "properties": {}})


class Finding(NamedTuple):
    health: Health
    subject: str
    detail: str


def examine(live_channel: str | None = None) -> Iterator[Finding]:
    """Only with a channel does it write anything to Slack."""
    with closing(Engine(Settings.load())) as engine:
        yield from _findings(engine, live_channel)


def _findings(engine: Engine, live_channel: str | None = None) -> Iterator[Finding]:
    checks: dict[str, Callable[[Engine], Iterator[tuple[Health, str]]]] = {
        "Data folder": checkup.data_folder,
        "Database": checkup.database,
        "Indexes": checkup.indexes,
        "Jobs": checkup.jobs,
        "Backups": checkup.backup,
        "Running bot": checkup.running_bot,
        "Vaults": _vaults,
        "Sources": _sources,
        "Connections": _connections,
        "Models": _models,
        "Embeddings": _hosted_embeddings,
        "Cohere": _cohere,
        "Language model": _language_model,
        "Tools": _tools,
        "Slack": _slack,
        "Slack connection": _slack_connection,
        "Operator": _operator,
        "Privacy": lambda engine: ((Health.OK, line) for line in destinations(engine)),
    }
    if live_channel:
        checks["Live model"] = _use_of_a_tool
        checks["Live Slack"] = lambda engine: Trial(Client(engine.settings), live_channel).run()
    is_damaged = False
    for subject, check in checks.items():
        if is_damaged and check is checkup.indexes:  # mending them would write to it
            continue
        try:
            for health, detail in check(engine):
                is_damaged |= check is checkup.database and health is Health.PROBLEM
                yield Finding(health, subject, detail)
        except SyncBotError as error:
            yield Finding(Health.PROBLEM, subject, str(error))
        except DBAPIError as error:
            yield Finding(Health.PROBLEM, subject, f"Not checked: {connections.reason(error)}.")
        except RetryLater:
            yield Finding(Health.NOTE, subject, "Slack is limiting calls. Try again in a minute.")


def _vaults(engine: Engine) -> Iterator[tuple[Health, str]]:
    with engine.db.read() as session:
        found = vaults.visible(session)
    yield Health.OK, f"{len(found)}." if found else "None yet. `syncbot add VAULT PATH` makes one."
    default = engine.models.default_embedding_model()
    for vault in found:
        if waiting := len(engine.catalog(vault).without_vectors):
            remedy = "The running bot adds them, or run `syncbot index VAULT`."
            yield Health.NOTE, f"{vault.name} has {waiting} documents without vectors. {remedy}"
        if note := indexer.explain_choice(vault):
            yield Health.OK, f"{vault.name} uses {vault.embedding_model}. {note}"
        elif vault.embedding_model != default:
            remedy = f"`syncbot configure VAULT embedding_model={default}` changes that."
            yield (
                Health.NOTE,
                f"{vault.name} keeps its own model, {vault.embedding_model}. {remedy}",
            )


def _sources(engine: Engine) -> Iterator[tuple[Health, str]]:
    with engine.db.read() as session:
        for vault in vaults.visible(session):
            for source in sources.of_vault(session, vault.id):
                if source.failure:
                    yield Health.NOTE, f"{source.location} in {vault.name}: {source.failure}"


def _connections(engine: Engine) -> Iterator[tuple[Health, str]]:
    """Tries what is followed or on offer."""
    settings = engine.settings
    with engine.db.read() as session:
        every = [
            s for vault in vaults.visible(session) for s in sources.of_vault(session, vault.id)
        ]
    followed = [source.location for source in every if source.kind in sync.REMOTE]
    for given in dict.fromkeys([*settings.syncbot_connections, *followed]):
        try:
            if not (connector := sync.REMOTE.get(sync.connector_for(given).kind)):
                starts = ", ".join(each.prefix for each in sync.REMOTE.values())
                raise SyncBotError(f"what SYNCBOT_CONNECTIONS lists begins with one of {starts}")
            location = connector.location(given)
            if given in settings.syncbot_connections and not connector.may_be_offered(location):
                raise SyncBotError("only the terminal adds it. Take it out of SYNCBOT_CONNECTIONS.")
            connector.check(settings, location)
            yield Health.OK, f"{location} can be read."
        except SyncBotError as error:
            yield Health.PROBLEM, f"{without_login(given)}: {error}"
        except RetryLater:
            yield Health.NOTE, f"{given} is limiting requests. Try again in a minute."
    if offered := sync.offered(settings):
        warning = "Any full member can make a vault, and so can read all that is on offer"
        yield Health.NOTE, f"{warning}: {', '.join(offered)}."


def _hosted_embeddings(engine: Engine) -> Iterator[tuple[Health, str]]:
    hosted = hosted_models(engine)
    for name in hosted:
        vector = engine.embedder(str(name)).embed_query("test")
        yield Health.OK, f"{name} works, with {len(vector)} dimensions."
    if engine.settings.embedding_dimensions and not hosted:
        yield Health.NOTE, "EMBEDDING_DIMENSIONS has no effect on a local model. Unset it."


def _models(engine: Engine) -> Iterator[tuple[Health, str]]:
    names, multilingual = local_models(engine), engine.settings.multilingual_rerank_model
    missing = [name for name in names if not hub.find_local(name)]
    for name in missing:
        yield Health.NOTE, f"{name} is not on this machine. It is downloaded on first use."
    if not missing:
        engine.warm_up()
        if engine.settings.writes_answers:
            checker.warm_up()
        if multilingual in names and not engine.models.multilingual_cross_encoder():
            yield Health.NOTE, f"{multilingual} does not load. Check MULTILINGUAL_RERANK_MODEL."
        else:
            yield Health.OK, f"{', '.join(names)} load and run."


def _cohere(engine: Engine) -> Iterator[tuple[Health, str]]:
    if engine.settings.co_api_key or engine.settings.rerank_provider == "cohere":
        engine.models.cohere().score("test", ["test"])
        yield Health.OK, f"The key works with {engine.settings.co_rerank_model}."
    else:
        yield Health.OK, "No CO_API_KEY, so the local reranker is used."


def _language_model(engine: Engine) -> Iterator[tuple[Health, str]]:
    settings = engine.settings
    if not settings.writes_answers:
        yield Health.OK, "None, so answers are quoted. Set LLM_MODEL to have them written."
        return
    model = LanguageModel(settings.model_copy(update={"llm_max_tokens": 256}))
    model.complete(Chat("Reply with one word.", "Ready?", tools=[_TOOL]))
    judge = "that model" if settings.llm_checker == "llm" else "a local model"
    name = f"{model.endpoint.model} ({model.endpoint.provider})"
    yield Health.OK, f"{name} answers. Its sentences are checked by {judge}."
    if not model.takes_tools:
        yield Health.NOTE, NO_TOOLS.format(model.endpoint.model)
    if model.endpoint.provider == "ollama":
        yield Health.NOTE, _OLLAMAS_CONTEXT.format(settings.llm_passage_tokens)
    if (settings.llm_input_price is None) != (settings.llm_output_price is None):
        yield Health.NOTE, "No cost is recorded. Set both LLM_INPUT_PRICE and LLM_OUTPUT_PRICE."


def _use_of_a_tool(engine: Engine) -> Iterator[tuple[Health, str]]:
    """The whole round: some providers take the call, and refuse its result."""
    if not engine.settings.writes_answers:
        return
    model, word = LanguageModel(engine.settings), secrets.token_hex(3)
    name = model.endpoint.model
    chat = Chat("Call the tool ping, then repeat what it gives.", "Ready?", tools=[_TOOL])
    *_, end = model.stream(chat)
    if not (calls := end.calls if isinstance(end, End) else ()):
        unused = f"{name} did not call the tool that it was told to. Try a larger LLM_MODEL."
        yield Health.PROBLEM, unused if model.takes_tools else NO_TOOLS.format(name)
        return
    chat.rounds.append(Round("", [Reply(call, f"The word is {word}.") for call in calls]))
    if word in model.complete(chat):
        yield Health.OK, f"{name} calls a tool and uses its result."
    else:
        yield (
            Health.PROBLEM,
            f"{name} calls a tool, but ignores its result. Try a larger LLM_MODEL.",
        )


def _tools(engine: Engine) -> Iterator[tuple[Health, str]]:
    with engine.db.read() as session:
        found = vaults.visible(session)
    for vault in found:
        if enabled := engine.retrieval_settings(vault).tools:
            try:
                registry.check_installed(enabled)
                yield Health.OK, f"{vault.name} has: {enabled}."
            except SyncBotError as error:
                yield Health.PROBLEM, f"{vault.name}: {error}"


def _slack(engine: Engine) -> Iterator[tuple[Health, str]]:
    auth = Client(engine.settings).auth_test()
    if not auth.get("bot_id"):
        raise SyncBotError("SLACK_BOT_TOKEN is a person's token. Use the bot's (xoxb-...).")
    with engine.db.read() as session:
        membership.check_workspace(session, auth["team_id"])
    yield Health.OK, f"The bot token works for the workspace {auth.get('team')}."
    if (granted := header(auth, "x-oauth-scopes")) is None:
        yield Health.NOTE, "Slack did not list the token's scopes, so they were not checked."
        return
    missing = sorted(SCOPES.keys() - {scope.strip() for scope in granted.split(",")})
    for scope in missing:
        remedy = "Add it under OAuth & Permissions, and reinstall the app."
        yield Health.PROBLEM, f"Without the scope {scope}, the bot can't {SCOPES[scope]}. {remedy}"
    if not missing:
        yield Health.OK, "It has every scope that it needs."


def _slack_connection(engine: Engine) -> Iterator[tuple[Health, str]]:
    settings = engine.settings
    if settings.slack_app_token and settings.slack_bot_token:
        try:
            Client(settings).apps_connections_open(
                app_token=settings.slack_app_token.get_secret_value()
            )
        except SyncBotError as error:
            raise SyncBotError(f"SLACK_APP_TOKEN does not work. {error}") from None
        yield Health.OK, "The app-level token works for Socket Mode."
    elif settings.slack_signing_secret:
        yield Health.OK, "There is a signing secret, for `syncbot serve --http`."
    elif not settings.slack_app_token:
        yield Health.PROBLEM, NO_APP_TOKEN


def _operator(engine: Engine) -> Iterator[tuple[Health, str]]:
    if not (operator := engine.settings.syncbot_operator):
        yield Health.NOTE, f"Nobody is told of incidents. {_NAME_AN_OPERATOR}"
    elif engine.settings.slack_bot_token:
        try:
            user = Client(engine.settings).users_info(user=operator)["user"]
        except SlackRefused as refusal:
            if refusal.code != "user_not_found":
                raise
            user = None
        if not user or user.get("deleted") or user.get("is_bot"):
            raise SyncBotError(f"{operator} is no active person in Slack. {_NAME_AN_OPERATOR}")
        yield Health.OK, f"{user.get('real_name') or user['name']} is told of incidents."
