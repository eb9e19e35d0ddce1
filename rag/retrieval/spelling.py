"""Puts a question in the words that its vaults use: for typos, clipped words and glossary terms."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from spellchecker import SpellChecker

from rag.access import inventory
from rag.access.scopes import Scope
from rag.core.text.terms import ENGLISH, terms
from rag.engine import Engine
from rag.query import glossary
from rag.query.followups import telling_terms
from rag.store.tables import VaultRow

# Without a dictionary, "dog" would pass for a slip of "doc". Other languages are left as typed.
_DICTIONARIES = {ENGLISH: "en", "german": "de", "spanish": "es", "french": "fr"}
# A capital inside a sentence makes a name, and a name that the vault lacks is no typo.
_WORD = re.compile(r"(?<![\w@#/.:'’-])(?:[a-zäöüß]|^[A-Z])[a-zäöüß]{2,19}(?![\w@/'’-]|\.\w)")
_RUN_TOGETHER = re.compile(r"(?<![\w@#/.:-])[a-z]{2,14}\d{0,2}(?![\w@/-])")
_SHORTEST_TYPO, _SHORTEST_WITH_A_WRONG_LETTER = 4, 6
_LONGEST_CLIPPING, _LEAST_CLIPPED_OFF = 5, 3
_MOST_WORDS, _WORDS_OF_A_SHORT_QUESTION = 60, 4
_CHUNKS_READ, _CHUNKS_SEARCHED = 5, 20
# Where a vault uses both forms of a term about as often, the asker's own did better.
_CLEARLY_MORE_USUAL = 2


@cache
def dictionary(language: str) -> SpellChecker:
    return SpellChecker(language=_DICTIONARIES[language], distance=1)


def mended(engine: Engine, scope: Scope, question: str) -> tuple[str, dict[str, str]]:
    """The question, and what each changed word became."""
    vocabulary = _Vocabulary(engine, scope)
    question, explained = _by_the_glossary(engine, scope, vocabulary, question)
    changes = {}
    words = list(_WORD.finditer(question))[:_MOST_WORDS] if vocabulary.languages else []
    for word in words:
        typed = word[0].lower()
        if vocabulary.lacks(typed) and typed not in " ".join(explained.values()).lower():
            following = re.match(r" (\w+)", question[word.end() :])
            meant = vocabulary.respelled(typed) or (
                following and vocabulary.completed(typed, following[1].lower())
            )
            if meant:
                changes[word[0]] = meant
    question = _WORD.sub(lambda word: changes.get(word[0], word[0]), question)
    spaced = {
        word: meant
        for word in _RUN_TOGETHER.findall(question)[:_MOST_WORDS]
        if vocabulary.languages and (meant := vocabulary.spaced(word))
    }
    question = _RUN_TOGETHER.sub(lambda word: spaced.get(word[0], word[0]), question)
    return question, explained | changes | spaced


def word_never_used(engine: Engine, scope: Scope, question: str) -> str | None:
    """The one word of a short question that no document has, as "parking" in "office parking?"."""
    words = [word for word in re.findall(r"\b[a-z]{4,}\b", question.lower()) if telling_terms(word)]
    lacking = [
        word
        for word in words[: _WORDS_OF_A_SHORT_QUESTION + 1]
        if not any(engine.keywords(vault).has(terms(word)) for vault in scope.vaults)
    ]
    return lacking[0] if len(lacking) == 1 and len(words) <= _WORDS_OF_A_SHORT_QUESTION else None


def _by_the_glossary(
    engine: Engine, scope: Scope, vocabulary: "_Vocabulary", question: str
) -> tuple[str, dict[str, str]]:
    with engine.db.read() as session:
        held = glossary.in_force(session, *scope.vault_ids)
    held += [glossary.Term(*each) for each in scope.terms_on_trial]
    changes: dict[tuple[int, int], str] = {}
    for entry in sorted(held, key=lambda each: (not each.is_owners, -len(each.term))):
        if not (found := vocabulary.glossed(question, entry)):
            continue
        typed, meant = found
        if not any(start < typed.end() and typed.start() < end for start, end in changes):
            # A capital would make a name of it.
            changes[typed.span()] = meant.lower() if typed[0].islower() and terms(meant) else meant
    said = {question[start:end]: meant for (start, end), meant in changes.items()}
    for (start, end), meant in sorted(changes.items(), reverse=True):
        question = question[:start] + meant + question[end:]
    return question, said


class _Vocabulary:
    """The indexes hold stems, so whole words are looked up in the text, through the scope."""

    def __init__(self, engine: Engine, scope: Scope) -> None:
        self._engine, self._scope = engine, scope
        for vault in scope.vaults:
            engine.keywords(vault).keep_up(vault.revision)
        self._vaults: list[tuple[VaultRow, str]] = [
            (vault, language)
            for vault in scope.vaults
            for language in engine.catalog(vault).languages
        ]
        self.languages = {language for _, language in self._vaults} & _DICTIONARIES.keys()

    def lacks(self, word: str) -> bool:
        return all(
            (stem := terms(word, language)) and not self._engine.keywords(vault).has(stem)
            for vault, language in self._vaults
        )

    def glossed(self, question: str, entry: glossary.Term) -> tuple[re.Match[str], str] | None:
        """Where the question has the term or its meaning, and what the vault calls that."""
        short, long = (glossary.form_in(question, words) for words in (entry.term, entry.meaning))
        has_both = short and long and short.start() not in range(*long.span())
        typed, other = (long, entry.term) if long else (short, entry.meaning)
        if not typed or has_both or (not long and self._is_another_word(typed[0], entry)):
            return None
        uses, other_uses = self._uses(typed[0]), self._uses(other)
        is_told = entry.is_owners and not long
        if other_uses > _CLEARLY_MORE_USUAL * uses or (is_told and not uses):
            return typed, other
        return (typed, f"{typed[0]} ({other})") if is_told and other_uses else None

    def _uses(self, words: str) -> int:
        """How many chunks hold them."""
        return sum(
            self._engine.keywords(vault).count(terms(words, language), self._scope.document_ids)
            for vault, language in self._vaults
        )

    def _is_another_word(self, typed: str, entry: glossary.Term) -> bool:
        """ "who" is not the WHO. An owner's term is meant as any word that can be searched for."""
        if typed.startswith(entry.term.removesuffix("s")):
            return False
        books = [dictionary(language) for language in self.languages if not entry.is_owners]
        return not terms(typed) or any(typed.lower() in book for book in books)

    def respelled(self, word: str) -> str | None:
        """One slip away: a letter missing, added, wrong, or swapped with the next."""
        books = [dictionary(language) for language in self.languages | {ENGLISH}]
        if len(word) < _SHORTEST_TYPO or any(word in book for book in books):
            return None
        slips = [slip for slip in books[0].edit_distance_1(word) if slip[0] == word[0]]
        if len(word) < _SHORTEST_WITH_A_WRONG_LETTER:  # "msgs" is no slip of "mugs"
            slips = [s for s in slips if len(s) != len(word) or sorted(s) == sorted(word)]
        near = {slip for slip in slips if slip.isalpha() and len(slip) >= _SHORTEST_TYPO}
        found = []
        spoken = {language for _, language in self._vaults}
        stemmed = {each: {slip: "".join(terms(slip, each)) for slip in near} for each in spoken}
        for vault, language in self._vaults:
            index, stems = self._engine.keywords(vault), stemmed[language]
            held = index.held(set(stems.values()))
            known = [slip for slip in near if stems[slip] in held]
            found += [slip for slip in known if any(slip in book for book in books)]
            for stem in held if not found else ():
                text = " ".join(self._texts(index.matching([stem], _CHUNKS_READ)))
                found += near.intersection(re.findall(r"\w+", text))
        return max(sorted(found), key=lambda slip: max(book[slip] for book in books), default=None)

    def spaced(self, word: str) -> str | None:
        """ "oncall" is "on-call" and "sev1" is "sev-1", in a vault that writes them so."""
        book = dictionary(ENGLISH)
        if word in book or not self.lacks(word):
            return None
        for left, right in ((word[:at], word[at:]) for at in range(2, len(word))):
            if not (right.isdigit() and left.isalpha()) and not (left in book and right in book):
                continue
            apart = re.compile(rf"\b{left}[ -]{right}\b")
            for vault, language in self._vaults:
                stems = [stem for stem in terms(f"{left} {right}", language) if stem.isalnum()]
                chunks = (
                    self._engine.keywords(vault).matching(stems, _CHUNKS_SEARCHED) if stems else []
                )
                if found := apart.search(" ".join(self._texts(chunks))):
                    return found[0]
        return None

    def completed(self, word: str, following: str) -> str | None:
        """ "mat leave" is "maternity leave" in a vault that has that phrase."""
        if len(word) > _LONGEST_CLIPPING:
            return None
        whole = re.compile(rf"\b({word}[a-z]{{{_LEAST_CLIPPED_OFF},}}) (\w+)")
        for vault, language in self._vaults:
            if len(after := terms(following, language)) == 1 and after[0].isalpha():
                chunks = self._engine.keywords(vault).matching([f"{word}.+", *after], _CHUNKS_READ)
                for found in whole.finditer(" ".join(self._texts(chunks))):
                    if terms(found[2], language) == after:
                        return found[1]
        return None

    def _texts(self, chunk_ids: Sequence[int]) -> Iterator[str]:
        with self._engine.db.read() as session:
            loaded = inventory.load_passages(session, self._scope, chunk_ids)
        return (chunk.passage.text.lower() for chunk in loaded.values())
