"""Times a sum over a long sheet beside an ordinary answer from the same vault.

Run `python -m evals.benchmarks.tables [ROWS]`. The sheet is indexed by keyword only: a computed
answer uses no vectors, and making them would take most of an hour.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import rag
from rag.sample import SAMPLE_DOCS

_COUNTRIES = ["Sweden", "Norway", "Peru", "Kenya", "Japan", "Canada"]
_ORDINARY = [
    "How many days of holiday do I get?",
    "How do I connect to the VPN?",
    "When is the office open?",
    "Who approves a release?",
    "How do I claim expenses?",
    "What happens when I am sick?",
]


def _write_sheet(path: Path, rows: int) -> dict[str, str]:
    """Gives a question for each country, with its answer."""
    chance, cents = random.Random(0), dict.fromkeys(_COUNTRIES, 0)
    lines = ["Order No,Customer,Country,Shipped,Quantity,Freight"]
    for n in range(rows):
        country, freight = chance.choice(_COUNTRIES), chance.randrange(100, 90_000)
        day = date(2020, 1, 1) + timedelta(chance.randrange(1800))
        customer = f"Customer {chance.randrange(5000)}"
        lines.append(f"{10_000 + n},{customer},{country},{day},{n % 40 + 1},{freight / 100:.2f}")
        cents[country] += freight
    path.write_text("\n".join(lines))
    return {f"total freight for {name}": f"{cents[name] / 100:,.2f}" for name in _COUNTRIES}


def _seconds_warm(vault: rag.Vault, questions: list[str]) -> float:
    """The first question loads what the others need, as in a running bot."""
    spent = []
    for question in questions:
        start = time.process_time()
        vault.ask(question)
        spent.append(time.process_time() - start)
    return median(spent[1:])


def _seconds_cold(home: Path, question: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    script = "import rag, sys; rag.Library(sys.argv[1]).vault('team').ask(sys.argv[2])"
    start = used()
    subprocess.run([sys.executable, "-c", script, home, question], check=True)
    return used() - start


def measure(folder: Path, rows: int) -> dict[str, object]:
    sums = _write_sheet(folder / "orders.csv", rows)
    with rag.Library(folder / "home") as library:
        vault = library.vault("team", create=True)
        vault.add(SAMPLE_DOCS)
        vault.add(folder / "orders.csv", wait=False)
        warm = _seconds_warm(vault, list(sums)), _seconds_warm(vault, _ORDINARY)
        right = sum(figure.removesuffix(".00") in vault.ask(q).text for q, figure in sums.items())
    cold = [_seconds_cold(folder / "home", each) for each in (min(sums), _ORDINARY[0])]
    return {"rows": rows, "right": f"{right} of {len(sums)}"} | {
        f"cpu_seconds_{name}": {"sum": round(a, 2), "ordinary": round(b, 2)}
        for name, (a, b) in {"running": warm, "new_process": cold}.items()
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        count = int(sys.argv[1]) if sys.argv[1:] else 100_000
        print(json.dumps(measure(Path(temporary), count), indent=2))
