"""Finds a model's files: in a folder, in the local cache, or on the hub at first use."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rag.core.errors import ModelError
from rag.core.progress import standard_error

log = logging.getLogger(__name__)

REQUIRED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_OPTIONAL_FILES = (
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)


def find_local(name: str) -> Path | None:
    """The model's folder if it is whole on this machine. Never touches the network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        from huggingface_hub import try_to_load_from_cache

        try:
            config = try_to_load_from_cache(name, "config.json")
        except ValueError:  # neither a folder nor a name that the hub allows
            return None
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
    return folder if all((folder / file).is_file() for file in REQUIRED_FILES) else None


def locate(name: str) -> Path:
    if folder := find_local(name):
        return folder
    if not Path(name).expanduser().is_dir():
        _download(name)
    if folder := find_local(name):
        return folder
    raise ModelError(
        f"The model {name} is incomplete. It needs these files: {', '.join(REQUIRED_FILES)}."
    )


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    *small, weights = REQUIRED_FILES
    try:
        with _bar(name) as (hidden, counted):
            # The small files go first, so that a model with its weights is a whole model.
            snapshot_download(name, allow_patterns=[*_OPTIONAL_FILES, *small], tqdm_class=hidden)
            with suppress(RemoteEntryNotFoundError):  # `locate` says what is missing
                hf_hub_download(name, weights, tqdm_class=counted)
    except Exception as error:
        raise ModelError(
            f"The model {name} could not be downloaded ({type(error).__name__}). Check its name "
            "and the connection to huggingface.co, or give the path of a folder that holds it."
        ) from error


@contextmanager
def _bar(name: str) -> Iterator[tuple[Any, Any]]:
    """One bar for the model. Gives what replaces the hub's bars: one mute, one that feeds this."""
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn
    from tqdm import tqdm

    console = standard_error()
    if not console.is_terminal:
        log.warning("Downloading the model %s from Hugging Face. This happens once.", name)
    label = TextColumn(f"Downloading {name.rpartition('/')[2]} (once)", markup=False)
    bar = Progress(
        label,
        BarColumn(),
        DownloadColumn(),
        console=console,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task(name, total=None)

    class Hidden(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})

    class Counted(Hidden):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options)
            bar.update(task, total=self.total, completed=self.n)

        def update(self, n: float = 1) -> None:
            bar.advance(task, n)

        def update_transfer(self, *_: Any, **__: Any) -> None:
            """Without this, Xet storage opens a second bar and the bytes count twice."""

        set_transfer_postfix_str = update_transfer

    with bar:
        yield Hidden, Counted
