"""Keys for everything that is kept between runs, so that nothing stale is ever used."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import rag

ROOT = Path(rag.__file__).parent.parent

# These decide no result, and nearly everything imports them.
_INERT = ("rag", "rag.core.errors", "rag.core.progress")


def digest(*parts: object) -> str:
    encoded = json.dumps(parts, sort_keys=True, default=str).encode()
    return hashlib.sha256(encoded).hexdigest()[:20]


def files_digest(files: Iterable[Path], root: Path) -> str:
    contents = {}
    for file in files:
        with file.open("rb") as opened:
            contents[file.relative_to(root).as_posix()] = hashlib.file_digest(opened, "sha256")
    return digest({name: content.hexdigest() for name, content in contents.items()})


def source_digest(*modules: str, following: str | None = None) -> str:
    """Of whole modules or packages, and of all that they import from the package `following`."""
    if missing := [module for module in modules if not _files(module, "**/*.py")]:
        raise ModuleNotFoundError(f"There is no module {missing[0]} to take a fingerprint of.")
    waiting = [file for module in modules for file in _files(module, "**/*.py")]
    seen: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) not in seen:
            seen.add(file)
            for name in _imports(file) if following else ():
                if name.startswith(f"{following}.") and name not in _INERT:
                    waiting += _files(name, "__init__.py")
    return files_digest(seen, ROOT)


def _files(module: str, in_package: str) -> list[Path]:
    path = ROOT.joinpath(*module.split("."))
    return [*path.glob(in_package), *path.parent.glob(f"{path.name}.py")]


def _imports(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
