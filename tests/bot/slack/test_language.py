import importlib
import pkgutil
import re

import pytest

import bot.slack
import rag
from bot.slack import phrases
from rag.core import i18n
from rag.core.i18n import BLANK, CAUSE, Noun, Phrase, speaking, spoken, spoken_cause
from scripts import update_catalogues as catalogues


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
    elif isinstance(value, dict | tuple | list) and not isinstance(value, Noun):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def test_all_fixed_words_are_phrases():
    worded = [(n, text) for n, text in all_phrases() if re.search(r"(?<![{\w])[a-z]{2}", text)]
    assert len(worded) > 100
    assert [name for name, text in worded if not isinstance(text, Phrase)] == []


def test_the_catalogues_have_just_the_words_that_the_code_has():
    wanted = {(each.context, each.id) for each in catalogues.template()}
    for path in i18n.LOCALES.glob("*.po"):
        held = {(each.context, each.id) for each in catalogues.catalogue_of(path.stem)}
        assert held == wanted, "Run `make catalogues`, and translate what is new."


@pytest.mark.parametrize("language", [path.stem for path in i18n.LOCALES.glob("*.po")])
def test_a_catalogue_is_whole_and_keeps_blanks_and_commands(language):
    catalogue = catalogues.catalogue_of(language)
    assert catalogues.untranslated(catalogue) == []
    for message in (each for each in catalogue if each.id and not each.pluralizable):
        english, translated = message.id, message.string
        blanks, filled = set(BLANK.findall(english)), set(BLANK.findall(translated))
        assert filled <= blanks if message.context == CAUSE else filled == blanks, english
        commands = re.compile(r"/syncbot [a-z]+")
        assert set(commands.findall(english)) == set(commands.findall(translated)), english


def test_the_locale_chooses_the_language_and_its_numbers():
    with speaking("de-DE"):
        assert (phrases.PAGES.counted(1), phrases.PAGES.counted(1200)) == (
            "1 Seite",
            "1.200 Seiten",
        )
        assert spoken("Show proof") == "Show proof"  # people's own words are never translated
    with speaking("xx-XX"):
        assert phrases.PAGES.counted(1200) == "1,200 pages"


def test_a_further_language_is_one_file_with_its_own_plurals(tmp_path, monkeypatch):
    for module in (i18n, catalogues):
        monkeypatch.setattr(module, "LOCALES", tmp_path)
    monkeypatch.setattr(i18n, "_languages", i18n._languages.__wrapped__)
    polish = catalogues.catalogue_of("pl")
    polish.add("Show proof", "Pokaż dowód")
    polish.add(("page", "pages"), ("strona", "strony", "stron"), context=i18n.COUNTED)
    polish.add("the file is empty.", "Plik jest pusty.", context=CAUSE)
    with (tmp_path / "pl.po").open("wb") as file:
        catalogues.write_po(file, polish)
    with speaking("pl-PL"):
        counted = map(Noun("page", "pages").counted, (1, 3, 5))
        assert list(counted) == ["1 strona", "3 strony", "5 stron"]
        assert (spoken(Phrase("Show proof")), spoken(Phrase("Skip"))) == ("Pokaż dowód", "Skip")
        assert spoken_cause("the file is empty. Try again.") == "Plik jest pusty. Try again."


@pytest.mark.parametrize(
    ("stored", "german"),
    [
        (
            "There is no page 9: page {1}.pdf has pages 1 to 4.",
            "Seite 9 gibt es nicht: page {1}.pdf hat die Seiten 1 bis 4.",
        ),
        (
            "1 of its 3 items can't be read, such as /a: the page does not exist (404). "
            "Check the address.",
            "1 von 3 Einträgen lassen sich nicht lesen, zum Beispiel /a: "
            "Die Seite gibt es nicht (404). Prüfe die Adresse.",
        ),
        ("Words of an old release. Try again.", "Words of an old release. Versuch es noch einmal."),
    ],
)
def test_a_cause_is_translated_when_it_is_shown(stored, german):
    assert spoken_cause(stored) == stored
    with speaking("de-DE"):
        assert spoken_cause(stored) == german


@pytest.mark.slow
def test_a_german_speaker_is_told_in_german_why_a_file_is_unreadable(
    fast_models, server, slack, linked
):
    uta = slack.user("uta", locale="de-DE")
    channel = slack.channel("einkauf", members=[uta])
    linked.link(channel.id)
    reply = server.reply_to(uta.mention(channel, "", files=[slack.file("plan.pdf", b"%PDF-1.7")]))
    assert "Die Datei ist beschädigt oder kein PDF. Lade sie noch einmal herunter" in reply.text
