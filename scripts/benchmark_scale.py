"""Times retrieval as vaults grow, and measures Chroma's recall. Exact search is the baseline.

    python scripts/benchmark_scale.py timing FOLDER [--chunks 10000 100000] [--vaults 500]
    python scripts/benchmark_scale.py recall VAULT QUESTIONS.jsonl
    python scripts/benchmark_scale.py across FOLDER [--vaults 5 200 1000]

`timing` fills FOLDER once with generated text and synthetic vectors; the queries go through the
real model, since that is part of their cost. `recall` reads a vault of real documents.
`across` puts each question to all of so many one-file vaults, under 1,024 open files.
"""

import argparse
import json
import resource
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rag import Library, Vault
from rag.access.scopes import Operator
from rag.core.settings import Settings
from rag.models.embedder import Embedder, normalized
from rag.models.registry import Models
from rag.session import Session
from rag.store import vectors

WORDS_PER_CHUNK = 90
CHUNKS_PER_DOCUMENT = 100
QUERIES = 200

random = np.random.default_rng(0)
SYLLABLES = [consonant + vowel for consonant in "bdfklmnprst" for vowel in "aeiou"]
VOCABULARY = np.array(["".join(random.choice(SYLLABLES, 3)) for _ in range(50_000)])
ZIPF = np.cumsum(1 / np.arange(10, len(VOCABULARY) + 10))
TOPICS = random.standard_normal((200, 384))


def words(count: int) -> str:
    return " ".join(VOCABULARY[np.searchsorted(ZIPF, random.random(count) * ZIPF[-1])])


class SyntheticVectors:
    max_tokens, fingerprint = 256, "synthetic"
    embedded = 0

    def __init__(self, real: Embedder) -> None:
        self.embed_query = real.embed_query

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(text.split()) for text in texts]

    def embed(self, texts: Sequence[str]) -> Any:
        SyntheticVectors.embedded += len(texts)
        seeds = [zlib.crc32(text.encode()) for text in texts]
        noise = [np.random.default_rng(seed).standard_normal(384) for seed in seeds]
        return normalized(np.float32(TOPICS[np.array(seeds) % len(TOPICS)] + 0.7 * np.array(noise)))


class SyntheticModels(Models):
    def embedder(self, name: str) -> Embedder:
        return SyntheticVectors(super().embedder(name))


class SyntheticLibrary(Library):
    def _models(self, settings: Settings) -> Models:
        return SyntheticModels(settings)


def open_library(folder: Path) -> Library:
    fixed = {"rag_chunk_size": 400, "rag_chunk_overlap": 0, "rerank_provider": "none"}
    return SyntheticLibrary(folder / "home", **fixed)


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


def timed(work: Callable[[int], object], times: int) -> str:
    def once(n: int) -> float:
        started = time.perf_counter()
        work(n)
        return 1000 * (time.perf_counter() - started)

    return "median {:.0f} ms, p95 {:.0f} ms".format(
        *np.percentile([*map(once, range(times))], [50, 95])
    )


def time_one_vault(folder: Path, chunks: int) -> None:
    queries, name = [words(6) for _ in range(QUERIES)], f"chunks-{chunks}"
    with open_library(folder) as library:
        filled(library, folder, name, chunks)
    before = SyntheticVectors.embedded
    with open_library(folder) as library, library.vault(name).batch():
        vault = library.vault(name)
        print(f"{sum(document.chunks for document in vault.documents()):,} chunks")
        print(
            "  restart, to the first search:",
            timed(lambda _: (vault.index(), vault.search("a b")), 1),
        )
        print("  texts embedded by the restart:", SyntheticVectors.embedded - before)
        print("  hybrid search:", timed(lambda n: vault.search(queries[n]), QUERIES))
        with open_library(folder) as second:  # Chroma is taken, so this one searches exactly
            exact = second.vault(name)
            exact.search("a b")
            print("  with exact vectors:", timed(lambda n: exact.search(queries[n]), QUERIES))
        print(
            "  adding a note:", timed(lambda _: vault.annotate(words(30), author="Benchmark"), 20)
        )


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
        if engine.vectors.held(row) is None:  # exact search would be held against itself
            raise SystemExit("Another process has Chroma open. Stop it, and try again.")
        with engine.db.read() as session:
            sizes = Counter(
                vectors.load(session, row.id, row.embedding_model).document_ids.tolist()
            )
        total = sum(sizes.values())
        small = min(sizes, key=lambda document: abs(sizes[document] - total / 100))
        lines = questions.read_text(encoding="utf-8").splitlines()
        embed = engine.embedder(row.embedding_model).embed_query
        queries = [embed(json.loads(line)["question"]) for line in lines]
        for within, share in ((None, 1.0), ([small], sizes[small] / total)):
            found = []
            for query in queries:
                tenth = engine.vectors._search_exactly(row, query, within, 10)[-1][1]
                # By score, because equal texts have equal vectors and either one is right.
                found += [
                    c >= tenth - 1e-5 for _, c in engine.vectors.search(row, query, within, 10)
                ]
            rate = sum(found) / (10 * len(queries))
            print(f"{share:.1%} of {total:,} vectors, {len(queries)} queries: recall@10 {rate:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    timing, recalling = commands.add_parser("timing"), commands.add_parser("recall")
    timing.add_argument("folder", type=Path)
    timing.add_argument("--chunks", type=int, nargs="*", default=[10_000, 100_000])
    timing.add_argument("--vaults", type=int, default=500)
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
        time_one_vault(arguments.folder, chunks)
    if arguments.vaults:
        time_many_vaults(arguments.folder, arguments.vaults)


if __name__ == "__main__":
    main()
