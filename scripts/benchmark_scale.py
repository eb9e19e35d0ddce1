"""Times retrieval as vaults grow, and measures Chroma's recall. Exact search is the baseline.

    python scripts/benchmark_scale.py timing FOLDER [--chunks 100000 1000000] [--vaults 500]
    python scripts/benchmark_scale.py recall VAULT QUESTIONS.jsonl
    python scripts/benchmark_scale.py across FOLDER [--vaults 5 200 1000]

`timing` fills FOLDER once with generated text and synthetic vectors, one for each chunk. Queries
get synthetic vectors too, but go through the real model as well, since that is part of their cost.
`recall` reads a vault of real documents.
`across` puts each question to all of so many one-file vaults, under 1,024 open files.
"""

import argparse
import json
import multiprocessing
import resource
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import insert, select

from rag import Library, Vault
from rag.access.scopes import Operator
from rag.core.settings import Settings
from rag.core.text.terms import ENGLISH
from rag.index.exact import ExactSearch, nearest
from rag.models.embedder import Embedder, normalized
from rag.models.registry import Models
from rag.readers import READER_VERSION
from rag.readers.base import Reading, Section
from rag.session import Session
from rag.store import documents, vaults, vectors
from rag.store.tables import ChunkRow, DocumentRow, SegmentRow, VersionRow
from rag.store.vectors import Vectors

WORDS_PER_CHUNK = 90
CHUNKS_PER_DOCUMENT = 100
QUERIES, FEW_QUERIES = 200, 30
SPLIT = {"chunk_size": 400, "chunk_overlap": 0}

random = np.random.default_rng(0)
SYLLABLES = [consonant + vowel for consonant in "bdfklmnprst" for vowel in "aeiou"]
VOCABULARY = np.array(["".join(random.choice(SYLLABLES, 3)) for _ in range(50_000)])
ZIPF = np.cumsum(1 / np.arange(10, len(VOCABULARY) + 10))
TOPICS = random.standard_normal((200, 384))


def words(count: int) -> str:
    return " ".join(VOCABULARY[np.searchsorted(ZIPF, random.random(count) * ZIPF[-1])])


def synthetic_vectors(texts: Sequence[str]) -> Any:
    seeds = [zlib.crc32(text.encode()) for text in texts]
    noise = [np.random.default_rng(seed).standard_normal(384) for seed in seeds]
    return normalized(np.float32(TOPICS[np.array(seeds) % len(TOPICS)] + 0.7 * np.array(noise)))


class SyntheticVectors:
    max_tokens, fingerprint = 256, "synthetic"
    embedded = 0

    def __init__(self, real: Embedder) -> None:
        self._real = real

    def embed_query(self, query: str) -> Any:
        self._real.embed_query(query)
        return synthetic_vectors([query])[0]

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(text.split()) for text in texts]

    def embed(self, texts: Sequence[str]) -> Any:
        SyntheticVectors.embedded += len(texts)
        return synthetic_vectors(texts)


_synthetic = cache(SyntheticVectors)  # what SyncBot works out for a model goes by its identity


class SyntheticModels(Models):
    def embedder(self, name: str) -> Embedder:
        return _synthetic(super().embedder(name))


class SyntheticLibrary(Library):
    def _models(self, settings: Settings) -> Models:
        return SyntheticModels(settings)


def open_library(folder: Path) -> Library:
    fixed = {f"rag_{name}": value for name, value in SPLIT.items()}
    return SyntheticLibrary(folder / "home", rerank_provider="none", **fixed)


def filled(library: Library, folder: Path, name: str, chunks: int) -> Vault:
    vault = library.vault(name, create=True)
    if not vault.documents():
        (docs := folder / name).mkdir(exist_ok=True)
        for first in range(0, chunks, CHUNKS_PER_DOCUMENT):
            count = min(CHUNKS_PER_DOCUMENT, chunks - first)
            sections = (f"## {words(2)}\n\n{words(WORDS_PER_CHUNK)}." for _ in range(count))
            (docs / f"{words(1)}{first}.md").write_text("\n\n".join(sections))
        vault.add(docs)
    return vault


def filled_quickly(library: Library, name: str, chunks: int) -> None:
    """Writes the rows that reading and embedding would. SyncBot makes its indexes from them."""
    vault, db = library.vault(name, create=True), library._engine.db
    row = vault._row()
    for first in range(CHUNKS_PER_DOCUMENT * len(vault.documents()), chunks, CHUNKS_PER_DOCUMENT):
        sections = [
            Section(f"{words(WORDS_PER_CHUNK)}.", heading=words(2))
            for _ in range(CHUNKS_PER_DOCUMENT)
        ]
        cut = [
            documents.Chunk(n, 0, len(section.text), 0, section.heading or "")
            for n, section in enumerate(sections)
        ]
        version = VersionRow(
            vault_id=row.id,
            content_hash=str(first),
            reader_version=READER_VERSION,
            language=ENGLISH,
            table_row_count=0,
            **SPLIT,
        )
        identity = documents.Identity(f"generated:{first}", f"{words(1)}{first}.md")
        documents.save(db, identity, version, b"", Reading(sections), cut)
    with db.read() as session:
        waiting = list(session.scalars(vectors.waiting(row.id, row.embedding_model)))
    for at in range(0, len(waiting), 200):
        some = waiting[at : at + 200]
        query = select(ChunkRow.id.label("chunk_id"), ChunkRow.version_id, ChunkRow.end)
        query = query.join(DocumentRow, DocumentRow.version_id == ChunkRow.version_id)
        with db.write() as session:
            found = session.execute(query.where(DocumentRow.id.in_(some))).all()
            hashes = [f"{chunk.chunk_id:032}" for chunk in found]
            vectors.save(session, row.embedding_model, hashes, synthetic_vectors(hashes))
            segments = [
                chunk._asdict() | {"model": row.embedding_model, "start": 0, "text_hash": hashed}
                for chunk, hashed in zip(found, hashes, strict=True)
            ]
            session.execute(insert(SegmentRow), segments)
            vaults.log_change(session, row.id, some, vectors_only=True)
    vault.index()


def timed(work: Callable[[int], object], times: int) -> str:
    def once(n: int) -> float:
        started = time.perf_counter()
        work(n)
        return 1000 * (time.perf_counter() - started)

    if times == 1:
        return f"{once(0):.0f} ms"
    return "median {:.0f} ms, p95 {:.0f} ms".format(
        *np.percentile([*map(once, range(times))], [50, 95])
    )


def peak() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024:,} MB"


def fill_one_vault(folder: Path, chunks: int) -> None:
    with open_library(folder) as library:
        filled_quickly(library, f"chunks-{chunks}", chunks)


def time_one_vault(folder: Path, chunks: int) -> None:
    queries, name = [words(6) for _ in range(QUERIES)], f"chunks-{chunks}"
    started = time.perf_counter()
    with open_library(folder) as library, library.vault(name).batch():
        vault = library.vault(name)
        vault.index()
        vault.search("a b")
        print(f"{chunks:,} chunks")
        print(f"  restart, to the first search: {time.perf_counter() - started:.1f} s")
        print("  texts embedded by the restart:", SyntheticVectors.embedded)
        print("  hybrid search:", timed(lambda n: vault.search(queries[n]), QUERIES))
        names = [document.name for document in vault.documents()]
        within = timed(lambda n: vault.search(queries[n], document=names[n]), FEW_QUERIES)
        print("  within one document:", within)
        notes = timed(lambda _: vault.annotate(words(30), author="Benchmark"), 10)
        print("  adding a note:", notes)
        with library._engine.db.write() as session:  # as if Chroma had yet to hear of it
            vaults.log_change(session, vault._id, [vault.document(names[0]).id], vectors_only=True)
        print("  the first search after a change:", timed(lambda n: vault.search(queries[n]), 1))
        vault.index()
        print("  most memory:", peak())
        with open_library(folder) as second:  # Chroma is taken, so this one searches exactly
            exact = second.vault(name)
            print("  without Chroma, the first search:", timed(lambda _: exact.search("a b"), 1))
            print("  and the next:", timed(lambda n: exact.search(queries[n]), FEW_QUERIES))
            print("  most memory with both:", peak())
            blocks = second._engine.vectors._exact.blocks(exact._row())
            rate = recall_of(vault, blocks, synthetic_vectors(queries[:100]), None)
            print(f"  recall@10: {rate:.3f}")


def recall_of(vault: Vault, blocks: list[Vectors], queries: Any, within: list[int] | None) -> float:
    """By score, because equal texts have equal vectors and either one is right."""
    index, row, found = vault._engine.vectors, vault._row(), 0
    for query in queries:
        tenth = nearest(blocks, query, within, 10)[-1][1]
        found += sum(cosine >= tenth - 1e-5 for _, cosine in index.search(row, query, within, 10))
    return found / (10 * len(queries))


def time_many_vaults(folder: Path, count: int) -> None:
    with open_library(folder) as library, library.vault("small-0", create=True).batch():
        vaults = [filled(library, folder, f"small-{n}", 20) for n in range(count)]
    with open_library(folder) as library, library.vault("small-0").batch():
        vaults = [library.vault(vault.name) for vault in vaults]
        vaults[0].search("a b")
        print(f"{count} vaults of 20 chunks")
        for turn in ("first", "second"):
            print(
                f"  each one's {turn} search:", timed(lambda n: vaults[n].search(words(6)), count)
            )


def usage() -> str:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    files, megabytes = len(list(Path("/proc/self/fd").iterdir())), int(status["VmRSS"][:-2]) // 1024
    return f"{megabytes} MB, {files} open files, {int(status['Threads'])} threads"


def time_across_vaults(folder: Path, count: int) -> None:
    """The vaults stay, so go from few to many."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, most))
    with SyntheticLibrary(folder / "home") as library, library._engine.vectors.hold():
        for n in range(len(library.vaults()), count):
            filled(library, folder, f"small-{n}", 5)
        print(f"{len(library.vaults())} vaults, filled: {usage()}")
    with SyntheticLibrary(folder / "home") as library, library._engine.vectors.hold():
        library._engine.warm_up()
        seconds = []
        for n in range(6):
            text = next((folder / f"small-{n % count}").iterdir()).read_text()
            question = f"what is {' '.join(text.split()[20:26])}?"
            started = time.process_time()
            Session(library._engine, Operator()).ask(question)
            seconds.append(time.process_time() - started)
        first, usual = seconds[0], np.median(seconds[1:])
        print(f"  CPU seconds: {first:.2f} for the first answer, then {usual:.2f}; {usage()}")


def recall(name: str, questions: Path) -> None:
    with Library() as library, library.vault(name).batch():
        engine, row = library._engine, library.vault(name)._row()
        library.vault(name).index()
        if engine.vectors.compare(row) is None:  # exact search would be held against itself
            raise SystemExit("Another process has Chroma open. Stop it, and try again.")
        blocks = ExactSearch(engine.db).blocks(row)
        sizes = Counter(id_ for block in blocks for id_ in block.document_ids.tolist())
        total = sum(sizes.values())
        small = min(sizes, key=lambda document: abs(sizes[document] - total / 100))
        lines = questions.read_text(encoding="utf-8").splitlines()
        embed = engine.embedder(row.embedding_model).embed_query
        queries = [embed(json.loads(line)["question"]) for line in lines]
        for within, share in ((None, 1.0), ([small], sizes[small] / total)):
            rate = recall_of(library.vault(name), blocks, queries, within)
            print(f"{share:.1%} of {total:,} vectors, {len(queries)} queries: recall@10 {rate:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    timing, recalling = commands.add_parser("timing"), commands.add_parser("recall")
    timing.add_argument("folder", type=Path)
    timing.add_argument("--chunks", type=int, nargs="*", default=[100_000])
    timing.add_argument("--vaults", type=int, default=0)
    recalling.add_argument("vault")
    recalling.add_argument("questions", type=Path)
    across = commands.add_parser("across")
    across.add_argument("folder", type=Path)
    across.add_argument("--vaults", type=int, nargs="*", default=[5, 200, 1000])
    arguments = parser.parse_args()
    if arguments.command == "across":
        for count in arguments.vaults:
            time_across_vaults(arguments.folder, count)
        return
    if arguments.command == "recall":
        recall(arguments.vault, arguments.questions)
        return
    for chunks in arguments.chunks:
        for step in (fill_one_vault, time_one_vault):  # apart, so that each starts cold
            child = multiprocessing.get_context("spawn").Process(
                target=step, args=(arguments.folder / str(chunks), chunks)
            )
            child.start()
            child.join()
            if child.exitcode:
                raise SystemExit(1)
    if arguments.vaults:
        time_many_vaults(arguments.folder, arguments.vaults)


if __name__ == "__main__":
    main()
