"""The product's real pipeline, on a live vault or on an index of the kit's own."""

import inspect
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from filelock import FileLock

from evals.data.corpus import Corpus
from evals.files import cache_folder, write_text
from evals.fingerprints import digest, source_digest
from evals.records import DEPTH, WARM_UP, Build, Cited, Hit, Outcome, System
from evals.systems.scores import MeteredLibrary, weights_key
from rag import Answer, Citation, Passage, RetrievalSettings, Vault
from rag.core.errors import SyncBotError
from rag.core.progress import Progress, silent
from rag.core.text.units import LINK_ADDRESS
from rag.labels.questions import Question
from rag.models.registry import Models

MODEL_SETTINGS = (
    "embedding_model",
    "rerank_model",
    "multilingual_rerank_model",
    "reader_model",
    "judge_model",
    "co_rerank_model",
)

# The kit's indexes must never land in the bot's own database or Chroma server.
APART: dict[str, Any] = {
    "syncbot_database_url": None,
    "syncbot_chroma_url": None,
    "syncbot_backup_folder": None,
}


@contextmanager
def live_product(
    name: str, *, search_only: bool = False, cache: bool = True, **settings: Any
) -> Iterator[System]:
    """It only asks: the vault is left as it is."""
    with MeteredLibrary(**settings) as library:
        vault = library.vault(name)
        with vault.batch():
            yield _system(library, vault, Build(), search_only, cache)


@contextmanager
def product(
    corpus: Corpus,
    settings: Mapping[str, Any],
    *,
    search_only: bool = False,
    cache: bool = True,
    rebuild: bool = False,
    progress: Progress = silent,
) -> Iterator[System]:
    check_settings(settings)
    models = {name: value for name, value in settings.items() if name in MODEL_SETTINGS}
    # The folder's SQL keeps vectors by model and text, which makes it the embedding cache.
    embedding = source_digest("rag.models.embedder", following="rag.models")
    home = cache_folder("product") / digest(corpus.fingerprint, embedding)
    with FileLock(home.with_suffix(".lock")):
        if rebuild:
            shutil.rmtree(home, ignore_errors=True)
        with MeteredLibrary(home, **models, **APART) as library:
            own = dict.fromkeys(RetrievalSettings.model_fields)
            own |= {name: value for name, value in settings.items() if name in own}
            vault = library.vault(_index_name(library, own), create=True)
            vault.configure(**own)
            build = _built(library, vault, corpus, progress)
            with vault.batch():
                yield _system(library, vault, build, search_only, cache)


def check_settings(settings: Mapping[str, Any]) -> None:
    known = [*RetrievalSettings.model_fields, *MODEL_SETTINGS]
    if unknown := settings.keys() - set(known):
        raise SyncBotError(f"There is no setting {min(unknown)}. Use one of: {', '.join(known)}.")


def _index_name(library: MeteredLibrary, settings: dict[str, Any]) -> str:
    """Documents are read again when any code or setting that shapes the index has changed."""
    empty = library.vault("settings", create=True)  # resolves the defaults as the product does
    empty.configure(**settings)
    code = source_digest("rag.ingest", "rag.readers", "rag.index", following="rag")
    chunking = empty.settings.chunk_size, empty.settings.chunk_overlap
    model = Models(library.settings).default_embedding_model()
    return f"index-{digest(code, source_digest('rag.vault'), chunking, model)}"


def _built(library: MeteredLibrary, vault: Vault, corpus: Corpus, progress: Progress) -> Build:
    home = library.settings.syncbot_home
    record, used = home / f"{vault.name}.json", home / "used.txt"
    if record.is_file():
        vault.index(progress=progress)
        return Build.model_validate_json(record.read_bytes())
    nothing_read, nothing_embedded = not vault.documents(), not used.exists()
    # As for the baseline, loading the libraries and the model is not in the time.
    write_text(used, WARM_UP)
    library.vault(f"warm-{vault.name}", create=True).add(used)
    started = time.perf_counter()
    additions = vault.add(corpus.path, wait=False, progress=progress)
    searchable = time.perf_counter()
    vault.index(progress=progress)
    build = Build(
        keyword_seconds=searchable - started if nothing_read else None,
        full_seconds=time.perf_counter() - started if nothing_embedded else None,
        notes=[
            f"{each.name} was not read: {each.message}"
            for each in additions
            if not each.document_id
        ],
    )
    write_text(record, build.model_dump_json())
    return build


def _system(
    library: MeteredLibrary, vault: Vault, build: Build, search_only: bool, cache: bool
) -> System:
    settings = vault.settings.model_dump()
    settings |= {name: getattr(library.settings, name) for name in MODEL_SETTINGS}
    settings |= {"embedding_model": vault.embedding_model, "code": source_digest("rag")}
    documents = vault.documents()
    (vault.search if search_only else vault.ask)(WARM_UP)
    return System(
        name="product",
        settings=settings,
        fingerprint=digest(
            settings,
            library.settings.model_dump(),  # a secret counts only as set or not
            [weights_key(settings[name]) for name in MODEL_SETTINGS],
            [document.model_dump() for document in documents],
            (search_only, cache),
        ),
        build=build,
        respond=partial(respond, library, vault, search_only, cache),
        original=lambda name: [vault.original(each.id) for each in documents if each.name == name],
    )


def respond(
    library: MeteredLibrary, vault: Vault, search_only: bool, cache: bool, question: Question
) -> Outcome:
    text = question.question
    search = partial(vault.search, text, top_k=DEPTH, **_context(vault.search, question))
    ask = partial(vault.ask, text, **_context(vault.ask, question))
    with library.scores.call(reading=cache) as usage:
        result = search() if search_only else ask()
    passages = list(result.passages)
    if not search_only and len(passages) < DEPTH:
        # `ask` stops at the vault's top_k. The ranks below it come from a search, untimed.
        with library.scores.call(reading=True):
            further = search().passages
        passages += [each for each in further if not any(_same(each, p) for p in result.passages)]
    rankings = result.stages | {"reranked": passages}
    outcome = Outcome(
        question=question,
        status="searched",
        stages={stage: list(map(_hit, hits[:DEPTH])) for stage, hits in rankings.items()},
        timings_ms={} if usage.cached else result.timings_ms,
        rerank_calls=usage.rerank_calls,
        notices=result.notices,
    )
    if isinstance(result, Answer):
        outcome.status, outcome.text = result.status, result.text
        outcome.confidence, outcome.usage = result.confidence, result.usage
        outcome.citations = list(map(_cited, result.citations))
        outcome.withheld = next(map(_cited, result.closest), None)
        outcome.closest = [each.quote for each in result.closest]
    return outcome


def _context(method: Callable[..., Any], question: Question) -> dict[str, Any]:
    context: dict[str, Any] = {"document": question.document}
    if question.history and "history" in inspect.signature(method).parameters:
        context["history"] = question.history
    return context


def _same(a: Passage, b: Passage) -> bool:
    return (a.document_id, a.section, a.start) == (b.document_id, b.section, b.start)


def _hit(passage: Passage) -> Hit:
    return Hit(document=passage.document, page=passage.page, text=passage.text, score=passage.score)


def _cited(citation: Citation) -> Cited:
    paragraph = LINK_ADDRESS.sub("", citation.before + citation.quote + citation.after)
    return Cited(
        document=citation.document,
        page=citation.page,
        text=citation.quote,
        table_header=citation.table_header or "",
        context=f"{citation.path}\n{paragraph}" if citation.path else paragraph,
        computed=bool(citation.rows),
    )
