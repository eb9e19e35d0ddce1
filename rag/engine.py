"""One open data folder: its database, indexes and models."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

from cachetools import LRUCache

from rag.core.errors import ModelError
from rag.core.settings import RetrievalSettings, Settings
from rag.index.catalog import Catalog
from rag.index.keyword import KeywordIndex
from rag.index.vector import VectorIndex
from rag.models.embedder import Embedder
from rag.models.registry import Models
from rag.store import folder
from rag.store.database import Database
from rag.store.tables import FactRow, VaultRow
from rag.store.vectors import Matrix

_OPEN_VAULTS, _KNOWN_VAULTS = 128, 4096
_LONGEST_YIELD_SECONDS = 5.0


class Engine:
    def __init__(self, settings: Settings, models: Models | None = None) -> None:
        self.settings = settings
        self.models = models or Models(settings)
        self.home = folder.home_of(settings)
        self.keyword_root = self.home / "keywords"
        self.db = Database.of(settings)
        try:
            self.keyword_root.mkdir(exist_ok=True)
        except OSError as error:
            raise folder.unusable(self.home, error) from None
        self.vectors = VectorIndex(self.db, self.home / "chroma", settings.syncbot_chroma_url)
        self.stalled: set[int] = set()
        """The vaults whose indexing failed when this process last tried."""
        self._keywords: LRUCache[str, KeywordIndex] = LRUCache(_KNOWN_VAULTS)
        self._open_keywords: dict[str, None] = {}
        """Their tokens, the last used last."""
        self._catalogs: LRUCache[str, Catalog] = LRUCache(_KNOWN_VAULTS)
        self._query_vectors: LRUCache[tuple[str, str], Matrix] = LRUCache(64)
        self._checked_models: set[str] = set()
        self._lock = threading.Lock()
        self._questions = 0
        self._no_questions = threading.Condition()

    def close(self) -> None:
        with self._lock:
            self._keywords.clear()
        self.db.close()

    def retrieval_settings(self, vault: VaultRow) -> RetrievalSettings:
        return self.settings.retrieval(vault.settings)

    def keywords(self, vault: VaultRow) -> KeywordIndex:
        with self._lock:
            if vault.token not in self._keywords:
                on_use = partial(self._close_the_least_used, vault.token)
                self._keywords[vault.token] = KeywordIndex(
                    self.db, self.keyword_root, vault, on_use
                )
            return self._keywords[vault.token]

    def _close_the_least_used(self, just_used: str) -> None:
        with self._lock:
            self._open_keywords[just_used] = self._open_keywords.pop(just_used, None)
            if len(self._open_keywords) <= _OPEN_VAULTS:
                return
            del self._open_keywords[token := next(iter(self._open_keywords))]
            index = self._keywords.get(token)
        if index:
            index.rest()

    def close_keywords_except(self, tokens: Collection[str]) -> None:
        """An open index keeps its deleted files on the disk."""
        with self._lock:
            for token in set(self._keywords) - set(tokens):
                del self._keywords[token]

    def catalog(self, vault: VaultRow) -> Catalog:
        with self._lock:
            known = self._catalogs.get(vault.token)
        if not known or known.revision < vault.revision:
            with self.db.read() as session:
                known = Catalog.read(session, vault, known)
            with self._lock:
                self._catalogs[vault.token] = known
        return known

    def embedder(self, name: str) -> Embedder:
        """The model, once it is known to be the one that made the stored vectors."""
        embedder = self.models.embedder(name)
        if name not in self._checked_models:
            fact = f"fingerprint of {name}"
            with self.db.write() as session:
                recorded = session.get(FactRow, fact)
                if not recorded:
                    session.add(FactRow(name=fact, value=embedder.fingerprint))
                elif recorded.value != embedder.fingerprint:
                    raise ModelError(
                        f"The files of {name} are not those that made the stored vectors. Put "
                        "the old ones back, or move the new ones to a folder of their own and "
                        "run `syncbot configure VAULT embedding_model=FOLDER`."
                    )
            self._checked_models.add(name)
        return embedder

    def query_vector(self, model: str, query: str) -> Matrix:
        """Made once for all the vaults that are asked, and kept only while `answering`."""
        with self._no_questions:
            vector = self._query_vectors.get((model, query))
        if vector is None:
            vector = self.embedder(model).embed_query(query)
            with self._no_questions:
                if self._questions:
                    self._query_vectors[model, query] = vector
        return vector

    def warm_up(self) -> None:
        """Loads and runs the default models, so that the first question doesn't wait for them."""
        self.embedder(self.models.default_embedding_model()).embed_query("ready")
        self.embedder(self.models.likeness_model()).embed(["ready"])
        self.models.cross_encoder().score("ready", ["ready"])
        self.models.reader().read("ready", ["ready"])
        if judge := self.models.judge():
            judge.score("ready", ["ready"])

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Marks work that someone is waiting for."""
        with self._no_questions:
            self._questions += 1
        try:
            with self.vectors.hold():
                yield
        finally:
            with self._no_questions:
                self._questions -= 1
                if not self._questions:
                    self._query_vectors.clear()
                self._no_questions.notify_all()

    def yield_to_questions(self) -> None:
        with self._no_questions:
            self._no_questions.wait_for(lambda: not self._questions, _LONGEST_YIELD_SECONDS)
