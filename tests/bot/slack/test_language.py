import importlib
import pkgutil
import re

import bot.slack
import rag
from rag.core.i18n import Noun, Phrase, speaking, spoken


def all_phrases():
    slack = pkgutil.walk_packages(bot.slack.__path__, "bot.slack.")
    for module in (*slack, *pkgutil.walk_packages(rag.__path__, "rag.")):
        if "phrases" in module.name or module.name.startswith("bot."):
            for name, value in vars(importlib.import_module(module.name)).items():
                if name.isupper() and ("phrases" in module.name or isinstance(value, Phrase)):
                    yield from ((f"{module.name}.{name}", text) for text in texts_in(value))


def texts_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def test_every_phrase_has_a_german_twin_with_the_same_blanks_and_commands():
    worded = [(n, text) for n, text in all_phrases() if re.search(r"(?<![{\w])[a-z]{2}", text)]
    assert len(worded) > 100
    assert [name for name, text in worded if not isinstance(text, Phrase)] == []
    for name, text in worded:
        for kept in (r"\{\w+\}", r"/syncbot [a-z]+"):
            assert set(re.findall(kept, text)) == set(re.findall(kept, text.german)), name


def test_the_locale_chooses_the_language_and_its_numbers():
    pages = Noun(Phrase("page", "Seite"), Phrase("pages", "Seiten"))
    with speaking("de-DE"):
        assert (pages.counted(1), pages.counted(1200)) == ("1 Seite", "1.200 Seiten")
        assert spoken("page") == "page"  # people's own words are never translated
    with speaking("fr-FR"):
        assert pages.counted(1200) == "1,200 pages"
