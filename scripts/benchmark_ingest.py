"""Measures how soon a PDF can be asked about, and whether memory stays flat over a long import.

    python scripts/benchmark_ingest.py --pdf report.pdf --folder pdfs/ --small-files 3000
    python scripts/benchmark_ingest.py --log-mb 64 --columns 1000 10000 --replies 1000

Each measurement runs in a process of its own, on a data folder that is thrown away.
"""

import argparse
import multiprocessing
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from rag import Library
from rag.connectors.threads import Post, Thread, save_thread
from rag.sample import SAMPLE_DOCS

_QUARTERS = (0.25, 0.5, 0.75, 1.0)


def time_to_first_answer(pdf: Path, question: str) -> None:
    import pypdfium2

    with tempfile.TemporaryDirectory() as home, Library(home) as library:
        # A running bot has its models loaded when a file arrives.
        warm = library.vault("warm", create=True)
        warm.add(SAMPLE_DOCS / "it-guide.md")
        warm.ask("What should I do if my laptop is stolen?")

        started = time.perf_counter()
        with pypdfium2.PdfDocument(pdf) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
        baseline = time.perf_counter() - started

        vault = library.vault("report", create=True)
        started = time.perf_counter()
        [added] = vault.add(pdf, wait=False)
        if added.status == "failed":
            raise SystemExit(f"{added.name}: {added.message}")
        searchable = time.perf_counter() - started
        status = vault.ask(question).status
        answered = time.perf_counter() - started
    print(f"{pdf.name}, {len(pages)} pages")
    print(f"  plain text extraction  {baseline:6.1f} s")
    print(f"  can be asked about     {searchable:6.1f} s ({searchable / baseline:.1f} times that)")
    print(f"  first reply            {answered:6.1f} s ({status})")


def memory_over(folder: Path, label: str, embed: bool) -> None:
    """Readers run in child processes that end with each file, so it is this one that could grow."""
    process = psutil.Process()
    samples: dict[str, list[tuple[float, int]]] = {}

    def sample(stage: str, done: int, total: int) -> None:
        if done and total:
            samples.setdefault(stage, []).append((done / total, process.memory_info().rss))

    with tempfile.TemporaryDirectory() as home, Library(home) as library:
        started = time.perf_counter()
        results = library.vault("bulk", create=True).add(folder, wait=embed, progress=sample)
        seconds = time.perf_counter() - started
    failed = sum(result.status == "failed" for result in results)
    print(f"{label}: {len(results):,} files, {failed} failed, {seconds:.0f} s")
    for stage, taken in samples.items():
        peaks = [
            max((rss for share, rss in taken if end - 0.25 < share <= end), default=0)
            for end in _QUARTERS
        ]
        shown = ", ".join(f"{peak / 2**20:.0f}" if peak else "-" for peak in peaks)
        print(f"  {stage}, most resident MB in each quarter: {shown}")


def cost_of(name: str, lines: Callable[[int], Iterator[str]], size: int) -> None:
    """Until it can be found by keyword. The reader's own process is not counted."""
    with tempfile.TemporaryDirectory() as home, Library(home) as library:
        with (file := Path(home, name)).open("w") as out:
            out.writelines(lines(size))
        vault = library.vault("large", create=True)
        vault.add(SAMPLE_DOCS / "it-guide.md", wait=False)
        before, started = psutil.Process().memory_info().rss, time.process_time()
        [added] = vault.add(file, wait=False)
        seconds = time.process_time() - started
        grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10 - before / 2**20
    print(f"{name}, {size:,}: {added.status}, {seconds:.1f} CPU s, at most {grown:.0f} MB more")


def log_lines(megabytes: int) -> Iterator[str]:
    for n in range(megabytes * 2**20 // 100):
        line = f"2026-03-01 12:{n % 60:02}:07 worker {n % 16} served /orders/{n * 7919} "
        yield f"{line}in {n % 900} ms for the customer at the front desk".ljust(99)[:99] + "\n"


def order_rows(megabytes: int) -> Iterator[str]:
    yield "order,date,city,quantity,price,customer,comment\n"
    for n in range(megabytes * 2**20 // 100):
        row = f"{n},2026-03-{n % 28 + 1:02},City {n % 40},{n % 20},{n * 7919 % 10**5 / 100},"
        yield f"{row}Customer {n * 31 % 9000},left at the front desk".ljust(99, ".") + "\n"


def wide_rows(columns: int) -> Iterator[str]:
    yield ",".join(f"measure {n}" for n in range(columns)) + "\n"
    for row in range(10):
        yield ",".join(str((row + 3) * n % 997) for n in range(columns)) + "\n"


def cost_of_a_reply(replies: int) -> None:
    thread = Thread("T", "https://example.slack.com", "C", "ops", "1.0")
    posts = [
        Post(f"{n + 1}.0", "1.0", "U", "Ann", f"Host {n} is up.", (), False, False)
        for n in range(replies + 2)
    ]
    with tempfile.TemporaryDirectory() as home, Library(home) as library:
        vault = library.vault("chat", create=True)
        with vault.batch():
            for count in (replies, replies + 1, replies + 2):
                started = time.process_time()
                save_thread(library._engine, vault._id, thread, posts[:count], automatic=False)
                vault.index()
    print(f"One more reply after {replies:,}: {time.process_time() - started:.2f} CPU s")


def write_small_files(folder: Path, count: int) -> None:
    words = (SAMPLE_DOCS / "it-guide.md").read_text(encoding="utf-8").split()
    chance = random.Random(0)
    for n in range(count):
        sentences = (" ".join(chance.choices(words, k=12)) for _ in range(8))
        (folder / f"note-{n:05}.txt").write_text(". ".join(sentences), encoding="utf-8")


def apart(measure: Callable[..., None], *arguments: object) -> None:
    child = multiprocessing.get_context("spawn").Process(target=measure, args=arguments)
    child.start()
    child.join()
    if child.exitcode:
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pdf", type=Path, help="the PDF to time")
    parser.add_argument("--question", default="What was the total revenue?")
    parser.add_argument("--folder", type=Path, help="a folder of PDFs to watch memory over")
    parser.add_argument("--small-files", type=int, default=3000, help="0 leaves this out")
    parser.add_argument("--embed", action="store_true", help="watch memory while embedding too")
    parser.add_argument("--log-mb", type=int, nargs="*", default=[], help="sizes of a log")
    parser.add_argument("--columns", type=int, nargs="*", default=[], help="widths of a CSV file")
    parser.add_argument("--replies", type=int, nargs="*", default=[], help="lengths of a thread")
    options = parser.parse_args()
    for megabytes in options.log_mb:
        apart(cost_of, "megabytes.log", log_lines, megabytes)
    for columns in options.columns:
        apart(cost_of, "columns.csv", wide_rows, columns)
    for replies in options.replies:
        apart(cost_of_a_reply, replies)
    if options.pdf:
        apart(time_to_first_answer, options.pdf, options.question)
    if options.folder:
        apart(memory_over, options.folder, options.folder.name, options.embed)
    if options.small_files:
        with tempfile.TemporaryDirectory() as folder:
            write_small_files(Path(folder), options.small_files)
            apart(memory_over, Path(folder), "Small files", options.embed)


if __name__ == "__main__":
    main()
