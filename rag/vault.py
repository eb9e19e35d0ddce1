"""One vault, as the operator sees it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rag.access import scopes
from rag.connectors import additions
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person, Role
from rag.core.progress import Progress, silent
from rag.core.results import Addition, Answer, Citation, Document, SearchResult, Source
from rag.core.settings import RetrievalSettings
from rag.engine import Engine
from rag.ingest import annotations, indexer, intake
from rag.readers.base import Section
from rag.store import documents, membership, sources, vaults, vectors
from rag.store.tables import VaultRow
from rag.tools.registry import check_installed

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever


class Vault:
    """Get one from `Library.vault`. A `document` is a name or an id."""

    def __init__(self, engine: Engine, vault_id: int, name: str) -> None:
        self._engine, self._id = engine, vault_id
        self.name = name

    def __repr__(self) -> str:
        return f"Vault({self.name!r})"

    def add(
        self,
        *paths: str | Path,
        password: str | None = None,
        title: str | None = None,
        description: str | None = None,
        site: bool = False,
        sync: bool = False,
        private_channels: Sequence[str] = (),
        wait: bool = True,
        progress: Progress = silent,
    ) -> list[Addition]:
        """Adds files, folders, URLs, BEIR corpora and Slack exports. Failures are reported.

        A URL takes a `title` and a `description`; with `site`, the pages under it come too.
        With `sync`, folders are kept in step. Of an export's private channels and direct
        messages, only `private_channels` are read.

        With `wait=False` it returns once they can be found by keyword. The running bot or
        `index()` then adds their vectors.
        """
        options = additions.Options(password, title, description, site, sync, private_channels)
        results = additions.add(self._engine, self._id, paths, options, progress)
        if wait:
            self.index(progress=progress)
        return results

    def index(self, *, progress: Progress = silent) -> None:
        """Finishes whatever indexing is outstanding."""
        indexer.index_fully(self._engine, self._id, progress)

    def seconds_to_index(self) -> float:
        """An estimate of how long `index()` would take, from the model's pace so far."""
        with self._engine.db.read() as session:
            return vectors.seconds_to_embed(session, vaults.get(session, self._id))

    def remove(self, document: str | int) -> Document:
        """Removes a document with its annotations. `Library.purge` then erases their traces."""
        found = self.document(document)
        with self._engine.db.write() as session:
            intake.remove_document(session, self._id, found.id)
        self._update_indexes()
        return found

    def supersede(self, document: str | int, *, undo: bool = False) -> Document:
        """Keeps a document, but searches it only when it is asked for by name."""
        found = self.document(document)
        with self._engine.db.write() as session:
            documents.set_superseded(session, self._id, found.id, not undo)
        return self.document(found.id)

    def annotate(
        self,
        text: str,
        *,
        author: str,
        author_id: str | None = None,
        document: str | int | None = None,
        page: int | None = None,
    ) -> Document:
        """Adds a note under the name `author`, on its own or on a document and page.

        `author_id` is the Slack user who may then change it.
        """
        with self._engine.db.read() as session:
            person = Person(membership.home_workspace(session), author_id) if author_id else None
        on = None if document is None else self.document(document)
        note = annotations.add(self._engine, self._id, text, author, person, on, page)
        indexer.index_document(self._engine, self._id, note.id)
        return note

    def edit_annotation(self, annotation: str | int, text: str) -> Document:
        note = annotations.edit(self._engine, self._id, self.document(annotation), text)
        indexer.index_document(self._engine, self._id, note.id)
        return note

    def sources(self) -> list[Source]:
        with self._engine.db.read() as session:
            return [sources.described(row) for row in sources.of_vault(session, self._id)]

    def refresh(self, *, progress: Progress = silent) -> list[Addition]:
        """Brings every source up to date now, as the running bot does on its schedule."""
        results = additions.refresh(self._engine, self._id, progress)
        self.index(progress=progress)
        return results

    def remove_source(self, location: str | Path) -> int:
        """Removes a page, site or folder with its documents, and says how many they were."""
        from rag.connectors.sync import location_of

        with self._engine.db.write() as session:
            if not (source := sources.find(session, self._id, location_of(str(location)))):
                raise NotFoundError("There is no such source. `syncbot sources VAULT` lists them.")
            count = sources.remove(session, source)
        self._update_indexes()
        return count

    def documents(self) -> list[Document]:
        with self._engine.db.read() as session:
            return documents.listing(session, self._id)

    def document(self, document: str | int) -> Document:
        with self._engine.db.read() as session:
            ids = self._scope(document).document_ids or ()
            found = documents.listing(session, self._id, list(ids))
        if len(found) > 1:
            choices = ", ".join(f"#{each.id} ({each.origin})" for each in found)
            raise SyncBotError(f"Several documents are named {document!r}. Use an id: {choices}.")
        return found[0]

    def read(self, document: str | int, *, page: int | None = None) -> list[Section]:
        """The text as it was read: one section for each page or heading."""
        found = self.document(document)
        if page is not None and not 1 <= page <= (found.pages or 0):
            has = f"pages 1 to {found.pages}" if found.pages else "no pages"
            raise NotFoundError(f"There is no page {page}: {found.name} has {has}.")
        with self._engine.db.read() as session:
            rows = documents.sections(session, self._id, found.id)
        return [documents.as_section(row) for row in rows if page in (None, row.page)]

    def original(self, document: str | int) -> bytes:
        """The bytes that were added."""
        with self._engine.db.read() as session:
            return documents.original(session, self._id, self.document(document).id)

    def draw(self, citation: Citation) -> bytes:
        """The cited page of a PDF as a PNG image, with the quote highlighted."""
        from rag.proof import citations

        with self._engine.db.read() as session:
            proof = citations.look_up(session, self._scope(None), citations.Cited.of(citation))
        if not proof:
            raise NotFoundError(f"{citation.document} has been changed or removed. Ask again.")
        return citations.draw(self._engine, proof).png

    def search(
        self,
        query: str,
        *,
        top_k: int | None = None,
        document: str | int | None = None,
        history: Sequence[Mapping[str, str]] | None = None,
    ) -> SearchResult:
        """`history` is as for `ask`."""
        from rag.answers import search
        from rag.query.message import read_message

        scope = self._scope(document)
        reading = read_message(self._engine, scope, query, history or ())
        return search.search(self._engine, scope, reading, top_k)

    def ask(
        self,
        question: str,
        *,
        document: str | int | None = None,
        history: Sequence[Mapping[str, str]] | None = None,
    ) -> Answer:
        """`history` is the earlier messages, oldest first, which a follow-up is read against:
        `[{"role": "user", "content": "..."}, {"role": "assistant", "content": "..."}]`.
        """
        from rag.answers.pipeline import answer
        from rag.answers.request import Request

        return answer(Request(self._engine, self._scope(document), question, history or ())).answer

    def as_retriever(self, *, top_k: int | None = None) -> "BaseRetriever":
        from rag.retrieval.search import HybridRetriever

        return HybridRetriever(self._engine, lambda: self._scope(None), top_k)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Keeps the vector index open between calls, which makes a run of them quicker."""
        with self._engine.vectors.hold():
            yield

    @property
    def settings(self) -> RetrievalSettings:
        return self._engine.retrieval_settings(self._row())

    @property
    def embedding_model(self) -> str:
        """The model that made the vectors being searched."""
        return self._row().embedding_model

    def configure(self, **settings: Any) -> dict[str, Any]:
        """Sets this vault's own retrieval settings or its `embedding_model`; None resets one.

        Returns the values that were replaced: pass them back to undo it. A new chunk size or
        model takes effect through `index()` or the running bot, and searches work meanwhile.
        """
        engine, replaced = self._engine, {}
        model = None
        if "embedding_model" in settings:
            given = settings.pop("embedding_model")
            models = engine.models
            model = models.name_to_record(given) if given else models.default_embedding_model()
            engine.embedder(model)  # one that can't be loaded is refused before it is recorded
        with engine.db.write() as session:
            row = vaults.get(session, self._id)
            own = {k: v for k, v in (row.settings | settings).items() if v is not None}
            checked = engine.settings.retrieval(own)
            replaced = {name: row.settings.get(name) for name in settings}
            if settings.get("tools"):
                check_installed(checked.tools)
            row.settings = checked.model_dump(include=set(own))
            if model:
                replaced["embedding_model"] = row.next_embedding_model or row.embedding_model
                vaults.set_model(session, row, model, "operator" if given else None)
            vaults.log_change(session, self._id, [])
        return replaced

    def link(self, channel_id: str) -> None:
        """Lets a Slack channel ask this vault, and its full members add to it."""
        with self._engine.db.write() as session:
            membership.link(session, self._id, membership.home_workspace(session), channel_id)

    def unlink(self, channel_id: str) -> None:
        with self._engine.db.write() as session:
            workspace = membership.home_workspace(session)
            if not membership.unlink(session, self._id, workspace, channel_id):
                raise NotFoundError(f"The vault {self.name!r} is not linked to {channel_id}.")

    def set_member(self, user_id: str, role: str | None) -> None:
        """Makes a Slack user an "owner", "contributor" or "viewer". None takes the role away."""
        if role is not None and role not in tuple(Role):
            raise SyncBotError(f"There is no role {role!r}. Use one of: {', '.join(Role)}.")
        with self._engine.db.write() as session:
            person = Person(membership.home_workspace(session), user_id)
            membership.set_role(session, self._id, person, Role(role) if role else None)

    def _update_indexes(self) -> None:
        indexer.index_keywords(self._engine, self._id)
        self._engine.vectors.catch_up(self._id)

    def _row(self) -> VaultRow:
        return self._scope(None).vaults[0]

    def _scope(self, document: str | int | None) -> scopes.Scope:
        with self._engine.db.read() as session:
            scope = scopes.scope_for(session, scopes.Operator(self._id))
            if document is None:
                return scope
            reference = f"#{document}" if isinstance(document, int) else document
            return scopes.narrow_to_document(session, scope, reference)
