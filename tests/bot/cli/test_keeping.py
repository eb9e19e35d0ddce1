"""Sources and annotations from the command line."""

import pytest

from tests.standins.website import FakeWeb, page


def test_a_url_is_added_listed_refreshed_and_removed(syncbot, monkeypatch):
    url = "http://docs.test/guide"
    with FakeWeb(monkeypatch) as web:
        web.pages["docs.test/guide"] = page("Guide", "Lunch is 14 euros.")
        assert syncbot("add", "docs", url, "--title", "Travel rules").ok
        [found] = syncbot("search", "docs", "lunch", "--json").records
        assert found["passages"][0]["document"] == "Travel rules"
        assert found["passages"][0]["url"].startswith(f"{url}#:~:text=Lunch")
        web.pages.clear()
        failed = syncbot("refresh", "docs")
    assert failed.status == 1 and "The last good text is kept" in failed.err
    assert "404" in syncbot("sources", "docs").out
    assert "Documents: 1" in syncbot("sources", "docs", "--remove", url).out
    assert syncbot("sources", "docs", "--json").records == [[]]


def test_an_annotation_is_added_and_edited(syncbot, vault):
    added = syncbot("annotate", "docs", "Old.", "--author", "Ada", "--author-id", "U1")
    assert "#1: Note by Ada" in added.out and syncbot("edit", "docs", "1", "New.").ok
    assert vault.read(1)[0].text == "New." and vault.document(1).author == "U1"
    assert "no words" in syncbot("annotate", "docs", " ").err


@pytest.mark.parametrize("options", [["--title", "T"], ["--site"], ["--sync"]])
def test_an_option_that_does_not_fit_a_file_is_wrong_usage(syncbot, write, library, options):
    assert syncbot("add", "docs", write("a.txt", "Words."), *options).status == 2
    assert library.vaults() == []
