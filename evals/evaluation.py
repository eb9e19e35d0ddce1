"""From a path and options to a finished run."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal

from evals import runner
from evals.data.corpus import copy_of
from evals.data.questions import Split, select, within_own_documents
from evals.data.sets import questions_for, read_folder
from evals.records import Run, System
from evals.systems.product import live_product, product
from rag import Library, Vault
from rag.core.errors import SyncBotError
from rag.core.progress import Progress, silent


def evaluate(
    questions: str | Path,
    *,
    vault: str | None = None,
    system: Literal["product", "baseline"] = "product",
    settings: Mapping[str, Any] | None = None,
    split: str = "all",
    split_seed: int = 0,
    sample: int | None = None,
    seed: int = 0,
    within_document: bool = False,
    search_only: bool = False,
    qrels: str | None = None,
    cache: bool = True,
    rebuild: bool = False,
    rerank_price: float | None = None,
    progress: Progress = silent,
) -> Run:
    """Measures a system on a set's folder, or on `vault` with a file of questions.

    The arguments are the options of `syncbot-eval run`. A live vault is never changed: the
    baseline, other `settings` and `rebuild` work on a copy of its documents.
    """
    if system not in ("product", "baseline") or split not in tuple(Split):
        raise SyncBotError("The system is product or baseline; the split all, tune or held-out.")
    path, settings, corpus = Path(questions).expanduser(), dict(settings or {}), None
    if vault is None:
        dataset = read_folder(path, qrels)
        name, asked, notes, corpus = dataset.name, dataset.questions, dataset.notes, dataset.corpus
        search_only = search_only or dataset.search_only
    else:
        with Library() as library:
            live = library.vault(vault)
            name, (asked, notes) = live.name, questions_for(live, path)
            if settings or rebuild or system == "baseline":
                corpus, settings = copy_of(live, live.documents()), changed(live, settings)
    asked = select(asked, Split(split), sample, seed, split_seed)
    if within_document:
        asked = within_own_documents(asked)

    opening: AbstractContextManager[System]
    options: dict[str, Any] = {"search_only": search_only, "cache": cache}
    if corpus is None:
        opening = live_product(name, **options)
    elif system == "product":
        opening = product(corpus, settings, rebuild=rebuild, progress=progress, **options)
    else:
        from evals.systems.baseline import baseline

        opening = baseline(corpus, rebuild=rebuild, progress=progress, **options)
    selection = {"split": str(split), "split_seed": split_seed, "sample": sample, "seed": seed}
    selection |= {"within_document": within_document, **options}
    with opening as opened:
        return runner.run(
            opened,
            name,
            asked,
            selection=selection,
            notes=notes,
            rerank_price=rerank_price,
            progress=progress,
        )


def changed(vault: Vault, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for a copy of the vault: its own, under the changes."""
    own: dict[str, Any] = vault.settings.model_dump()
    own |= {"embedding_model": vault.embedding_model}
    if "chunk_size" in changes and own["chunk_overlap"] == own["chunk_size"] // 5:
        del own["chunk_overlap"]  # the default, which follows the size
    return own | dict(changes)
