"""One vault, as the operator sees it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rag.access import scopes
from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Person, Role
from rag.core.progress import Progress, silent
from rag.core.results import Addition, Answer, Citation, Document, SearchResult, Source
from rag.core.settings import RetrievalSettings
from rag.engine import Engine
from rag.holdings import Author
from rag.ingest import indexer
from rag.readers.base import Section
from rag.session import Session
from rag.store import documents, membership, sources, vaults, vectors
from rag.store.tables import VaultRow
from rag.tools.registry import check_installed

if TYPE_CHECKING:
    from llama_index.core.retrievers import BaseRetriever

    from rag.labels.questions import Question
    from rag.learning.calibration import Report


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

        `git+URL#BRANCH:FOLDER`, `rclone:REMOTE:PATH`, `notion:PAGE` and `confluence:SPACE` are
        kept current.
        A URL takes a `title` and a `description`; with `site`, the pages under it come too.
        With `sync`, folders are kept in step. Of an export's private channels and direct
        messages, only `private_channels` are read.

        With `wait=False` it returns once they can be found by keyword. The running bot or
        `index()` then adds their vectors.
        """
        from rag.connectors.sync import Options, add

        options = Options(password, title, description, site, sync, private_channels)
        results = add(self._engine, self._id, paths, options, progress)
        if wait:
            self.index(progress=progress)
        return results

    def index(self, *, progress: Progress = silent) -> None:
        """Finishes whatever indexing is outstanding."""
        indexer.index_fully(self._engine, self._id, progress)

    def read_again(self, *, progress: Progress = silent) -> list[Addition]:
        """Reads again what an older release read, as a running bot does. `index()` embeds it."""
        from rag.operations import rereading

        results = [each for _, each in rereading.read_again(self._engine, self._id, progress)]
        indexer.index_keywords(self._engine, self._id)
        return results

    def seconds_to_index(self) -> float:
        """An estimate of how long `index()` would take, from the model's pace so far."""
        with self._engine.db.read() as session:
            return vectors.seconds_to_embed(session, vaults.get(session, self._id))

    def remove(self, document: str | int) -> Document:
        """Removes a document with its annotations. `Library.purge` then erases their traces."""
        found = self.document(document)
        self.session().remove(found.id, with_annotations=True)
        self._update_indexes()
        return found

    def supersede(self, document: str | int, *, undo: bool = False) -> Document:
        """Keeps a document, but searches it only when it is asked for by name."""
        found = self.document(document)
        with self._engine.db.write() as session:
            documents.set_superseded(session, self._id, found.id, not undo)
        return self.document(found.id)

    def mark_official(self, document: str | int, *, undo: bool = False) -> Document:
        """Where sources disagree, an official document is quoted first."""
        found = self.document(document)
        with self._engine.db.write() as session:
            documents.set_official(session, self._id, found.id, not undo)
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
        on = None if document is None else self.document(document).id
        note = self.session().annotate(self._id, text, on, page, by=Author(person, author))
        indexer.index_document(self._engine, self._id, note.id)
        return note

    def edit_annotation(self, annotation: str | int, text: str) -> Document:
        note = self.session().edit_annotation(self.document(annotation).id, text)
        indexer.index_document(self._engine, self._id, note.id)
        return note

    def sources(self) -> list[Source]:
        with self._engine.db.read() as session:
            return [sources.described(row) for row in sources.of_vault(session, self._id)]

    def refresh(self, *, progress: Progress = silent) -> list[Addition]:
        """Brings every source up to date now, as the running bot does on its schedule."""
        from rag.connectors.sync import refresh_vault

        results = refresh_vault(self._engine, self._id, progress)
        self.index(progress=progress)
        return results

    def remove_source(self, location: str | Path) -> int:
        """Removes a source with its documents, and says how many they were."""
        from rag.connectors.sync import location_of

        with self._engine.db.write() as session:
            if not (source := sources.find(session, self._id, location_of(str(location)))):
                raise NotFoundError("There is no such source. `syncbot sources VAULT` lists them.")
            count = sources.remove(session, source)
        self._update_indexes()
        return count

    def documents(self) -> list[Document]:
        return [held.document for held in self.session().documents()]

    def document(self, document: str | int) -> Document:
        found = [held.document for held in self.session(document).documents()]
        if len(found) > 1:
            choices = ", ".join(f"#{each.id} ({each.origin})" for each in found)
            raise SyncBotError(f"Several documents are named {document!r}. Use an id: {choices}.")
        return found[0]

    def read(self, document: str | int, *, page: int | None = None) -> list[Section]:
        """The text as it was read: one section for each page or heading."""
        return self.session().read(self.document(document).id, page)

    def original(self, document: str | int) -> bytes:
        """The bytes that were added."""
        return self.session().original(self.document(document).id)

    def draw(self, citation: Citation) -> bytes:
        """The cited page of a PDF as a PNG image, with the quote highlighted."""
        from rag.proof import citations

        if not (proof := self.session().proof(citations.Cited.of(citation))):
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
        return self.session(document).search(query, top_k=top_k, history=history or ())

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
        return self.session(document).ask(question, history=history or ()).answer

    def as_retriever(self, *, top_k: int | None = None) -> "BaseRetriever":
        from rag.retrieval.search import HybridRetriever

        return HybridRetriever(self._engine, lambda: self.session().scope, top_k)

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

    def tune(
        self,
        questions: str | Path | None = None,
        *,
        wrong: float | None = None,
        progress: Progress = silent,
    ) -> "Report":
        """Finds the vault's own terms, and fits the confidence from which it answers.

        It learns from the documents, the votes in channels and a file of labelled `questions`.
        `wrong` is the share of answers that may be wrong. Print the result to see what was kept.
        """
        from rag.labels.checks import read_for
        from rag.operations import tuning

        labelled: list[Question] = []
        notes: list[str] = []
        if questions is not None:
            path = Path(questions).expanduser()
            labelled, notes = read_for(path, self.name, self.documents(), self.read)
        report = tuning.tune(self._engine, self._id, labelled, wrong=wrong, progress=progress)
        return report.model_copy(update={"notes": notes})

    def undo_tuning(self) -> None:
        """Takes back the last `tune` that changed anything. Call it again to go further back."""
        from rag.operations import tuning

        tuning.undo(self._engine, self._id)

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
        """Makes a Slack user an "owner", "contributor" or "viewer". None takes the role away.

        The user "everyone" is every full member of the workspace, and can only be a viewer.
        """
        if role is not None and role not in tuple(Role):
            raise SyncBotError(f"There is no role {role!r}. Use one of: {', '.join(Role)}.")
        with self._engine.db.write() as session:
            person = Person(membership.home_workspace(session), user_id)
            membership.set_role(session, self._id, person, Role(role) if role else None)

    def session(self, document: str | int | None = None, person: Person | None = None) -> Session:
        """For SyncBot's own front ends. What it gives is no part of the public API."""
        whole = Session(self._engine, scopes.Operator(self._id), person)
        if document is None:
            return whole
        return whole.within_named(f"#{document}" if isinstance(document, int) else document)

    def _update_indexes(self) -> None:
        indexer.index_keywords(self._engine, self._id)
        self._engine.vectors.catch_up(self._id)

    def _row(self) -> VaultRow:
        return self.session().scope.vaults[0]
