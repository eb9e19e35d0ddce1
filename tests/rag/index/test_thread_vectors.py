import pytest

from rag import Vault
from rag.store import vaults


@pytest.mark.embedded
def test_a_thread_s_files_are_found_by_meaning_without_a_collection(
    fast_models, library, write, home
):
    engine = library._engine
    with engine.db.write() as session:
        row = vaults.create_for_thread(session, "T", "C", "1.0", "words")
    thread = Vault(engine, row.id, row.name)
    thread.add(write("boiler.txt", "The boiler is serviced by Warmhaus."))
    assert thread.search("boiler").stages["vector"][0].document == "boiler.txt"
    assert len(engine.vectors.held(thread._row())) == 1
    assert not (home / "chroma").exists()
