from pathlib import Path

import pytest

from rag.core.errors import StorageUnavailable
from rag.core.text.terms import terms
from rag.index.keyword import KeywordIndex, KeywordQuery
from rag.operations import drift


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


def zero_some(file):
    with file.open("r+b") as opened:
        opened.write(bytes(12))


def halve(file):
    kept = file.read_bytes()[: file.stat().st_size // 2]
    file.unlink()
    file.write_bytes(kept)


@pytest.mark.parametrize("harm", [zero_some, halve, Path.unlink])
def test_any_damaged_file_is_made_again(fast_models, library, vault, write, harm):
    vault.add(write("lift.txt", "The goods lift is inspected by Hochwerk."), wait=False)
    engine, row = library._engine, vault._row()
    query = KeywordQuery([terms("goods lift")])
    expected = engine.keywords(row).search(query, None, 5)
    assert expected
    for ending in ("pos", "idx", "term", "fast", "fieldnorm", "store", "json", "v1"):
        [file] = (engine.keyword_root / row.token).glob(f"[!.]*.{ending}")
        harm(file)
        opened_later = KeywordIndex(engine.db, engine.keyword_root, row)
        assert opened_later.search(query, None, 5) == expected, ending
        assert opened_later.is_whole()


def test_damage_to_an_open_index_is_mended_and_doctor_names_it(fast_models, library, vault, write):
    vault.add(write("lift.txt", "The goods lift is inspected by Hochwerk."))
    root = library._engine.keyword_root
    zero_some(next(root.rglob("*.pos")))
    assert vault.search("goods lift").stages["keyword"][0].document == "lift.txt"
    zero_some(next(root.rglob("*.pos")))
    [found] = drift.compare_and_mend(library._engine)
    assert found.differences == ["damaged keyword indexes: 1"]
    [found] = drift.compare_and_mend(library._engine)
    assert not found.differences
