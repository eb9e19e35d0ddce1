"""Finds a model's files: in a folder, in the local cache, or on the hub at first use."""

import logging
from pathlib import Path

from rag.core.errors import ModelError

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
    from huggingface_hub import snapshot_download

    log.warning("Downloading the model %s from Hugging Face. This happens once.", name)
    try:
        # The small files go first, so that a model with its weights is a whole model.
        snapshot_download(name, allow_patterns=[*_OPTIONAL_FILES, *REQUIRED_FILES[:-1]])
        snapshot_download(name, allow_patterns=REQUIRED_FILES[-1])
    except Exception as error:
        raise ModelError(
            f"The model {name} could not be downloaded ({type(error).__name__}). Check its name "
            "and the connection to huggingface.co, or give the path of a folder that holds it."
        ) from error
