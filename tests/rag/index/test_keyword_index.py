import pytest

from rag.core.errors import StorageUnavailable
from rag.index.keyword import KeywordIndex


def test_a_full_disk_is_not_taken_for_damage(fast_models, library, vault, write, monkeypatch):
    def no_room(*arguments):
        raise ValueError("An IO error occurred: 'No space left on device (os error 28)'")

    vault.add(write("boiler.txt", "The boiler is serviced by Warmhaus."))
    files = set(library._engine.keyword_root.rglob("*"))
    with monkeypatch.context() as full, pytest.raises(StorageUnavailable, match="disk is full"):
        full.setattr(KeywordIndex, "_write", no_room)
        vault.add(write("lift.txt", "The lift is inspected by Hochwerk."))
    assert files <= set(library._engine.keyword_root.rglob("*"))
    assert vault.search("lift").stages["keyword"][0].document == "lift.txt"
