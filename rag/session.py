"""What one audience may do: ask, search, list, read and add. Every front end goes through it.

The rate limit and the access checks are inside. A front end only says who the audience is.
"""

import copy
import hashlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rag.access import inventory, refusals, scopes
from rag.access.scopes import Audience, Scope
from rag.core.errors import NotFoundError
from rag.core.people import Person, Role
from rag.core.results import Addition, Document, Passage, SearchResult
from rag.engine import Engine
from rag.ingest import annotations, intake
from rag.readers import recordings
from rag.readers.base import Section, Upload
from rag.store import conversations, documents, summaries, vaults
from rag.store.conversations import Conversation
from rag.store.tables import ConversationRow, VaultRow

# What answers a question is imported on first use, so that listing and reading start quickly.
if TYPE_CHECKING:
    from rag.answers.dialogue import Said, Turn
    from rag.answers.request import Request, Response
    from rag.citations.grounding.checker import Verdict
    from rag.proof.citations import Cited, Proof
    from rag.query.message import History

_MOST_MENTIONS = 5
_PASSAGES_TO_CHECK = 4


class Profile(NamedTuple):
    name: str
    zone: tzinfo = UTC


class Author(NamedTuple):
    person: Person | None = None
    name: str | None = None


class Held(NamedTuple):
    vault: VaultRow
    document: Document


class Thread(NamedTuple):
    """Where a question stands in a stored conversation."""

    conversation: Conversation
    message: str
    """Tells this turn from the others. Taking the same turn again does no harm."""
    suggested_by: int | None = None
    """The version whose words the question is, if it was a suggestion."""
    of_form: bool = False
    overheard: "Callable[[], Sequence[Said]]" = tuple
    """What people said there to each other. It is fetched only if it may matter."""


def count_question(engine: Engine, person: Person, key: str) -> None:
    """The same key counts once."""
    limit = engine.settings.syncbot_questions_per_minute
    with engine.db.write() as db:
        if not conversations.admit(db, person, key, limit):
            raise refusals.TooManyQuestions(limit)


def role_to_change(user: str | None, author: str | None) -> Role:
    """A contributor changes what they added, and an owner anything."""
    return Role.CONTRIBUTOR if author == user else Role.OWNER


class Session:
    """Make one for each request: its scope is read once.

    `person` is who acts, if the audience is not one member. `again` gives the audience as it is
    now, for a second look before an answer leaves. With `counted`, the first question has been
    through `count_question` already.
    """

    def __init__(
        self,
        engine: Engine,
        audience: Audience,
        person: Person | None = None,
        *,
        profile: Callable[[str], Profile] | None = None,
        again: Callable[[], Audience] | None = None,
        counted: bool = False,
    ) -> None:
        self.engine, self.audience = engine, audience
        self.person = audience.person if isinstance(audience, scopes.Member) else person
        self.user = self.person.user_id if self.person else None
        self._profile, self._again, self._counted = profile, again, counted

    # Access

    @cached_property
    def scope(self) -> Scope:
        with self.engine.db.read() as db:
            return scopes.scope_for(db, self.audience)

    def roles(self) -> dict[int, Role]:
        """By vault. A channel as a whole only reads."""
        if isinstance(self.audience, scopes.Operator):
            return dict.fromkeys(self.scope.vault_ids, Role.OWNER)
        if isinstance(self.audience, scopes.Channel):
            return dict.fromkeys(self.scope.vault_ids, Role.VIEWER)
        with self.engine.db.read() as db:
            return scopes.roles(db, self.audience)

    def vaults(self, least: Role = Role.VIEWER) -> list[VaultRow]:
        """By name."""
        ids = [id_ for id_, role in self.roles().items() if role.includes(least)]
        with self.engine.db.read() as db:
            return sorted((vaults.get(db, id_) for id_ in ids), key=lambda vault: vault.key)

    def vault_and_role(self, vault_id: int) -> tuple[VaultRow, Role]:
        try:
            with self.engine.db.read() as db:
                vault = vaults.get(db, vault_id)
        except NotFoundError as error:
            raise refusals.NoSuchVault(error) from None
        if not (role := self.roles().get(vault_id)):
            raise refusals.NoSuchVault
        return vault, role

    def vault(self, vault_id: int, least: Role = Role.VIEWER) -> VaultRow:
        vault, role = self.vault_and_role(vault_id)
        if not role.includes(least):
            raise refusals.RoleNeeded(least, role)
        return vault

    def within(self, vault_id: int, document_id: int | None = None) -> "Session":
        """One vault or one document, without notes and shares."""
        only = None if document_id is None else frozenset([document_id])
        return self._narrowed(Scope((self.vault(vault_id),), only))

    def within_named(self, document: str) -> "Session":
        with self.engine.db.read() as db:
            return self._narrowed(scopes.narrow_to_document(db, self.scope, document))

    def without_notes(self) -> "Session":
        return self._narrowed(replace(self.scope, private=None))

    def _narrowed(self, scope: Scope) -> "Session":
        narrowed = copy.copy(self)
        narrowed.scope = scope
        return narrowed

    def _check_access(self) -> None:
        if self._again:
            now = Session(self.engine, self._again()).scope
            if not set(self.scope.grants) <= set(now.grants):
                raise refusals.AccessChanged

    # Asking

    def admit(self, suggested_by: int | None = None) -> None:
        """Counts the next question or search. Call it to learn of a refusal ahead of the work."""
        if suggested_by:
            with self.engine.db.read() as db:
                if not inventory.visible_versions(db, self.scope, [suggested_by]):
                    raise refusals.SuggestionGone
        if self.person and not self._counted and not isinstance(self.audience, scopes.Operator):
            count_question(self.engine, self.person, f"api:{secrets.token_hex(12)}")
        self._counted = True

    def ask(
        self,
        question: str,
        *,
        history: "History" = (),
        thread: Thread | None = None,
        skip: int = 0,
        page_size: int = 20,
        on_sentence: Callable[[str], None] | None = None,
    ) -> "Response":
        """A `thread` has its own history, and the turn is stored in it."""
        from rag.answers import dialogue, pipeline

        def pass_on(markdown: str) -> None:
            if on_sentence:
                self._check_access()
                on_sentence(markdown)

        self.admit(thread.suggested_by if thread else None)
        self._counted = False
        request = replace(self.request(question), history=history, skip=skip, page_size=page_size)
        request = replace(request, on_sentence=pass_on if on_sentence else None)
        if not thread:
            response = pipeline.answer(request)
        elif thread.of_form and not dialogue.has_open_form(request, *thread[:2]):
            raise refusals.FormClosed
        else:
            response = dialogue.converse(
                request,
                thread.conversation,
                thread.message,
                overheard=thread.overheard() if dialogue.needs_history(request) else (),
                suggested_by=thread.suggested_by,
            )
        self._check_access()
        return response

    def search(
        self, query: str, *, top_k: int | None = None, history: "History" = ()
    ) -> SearchResult:
        from rag.answers import search
        from rag.query.message import read_message

        self.admit()
        self._counted = False
        reading = read_message(self.engine, self.scope, query, history)
        found = search.search(self.engine, self.scope, reading, top_k)
        self._check_access()
        return found

    def hear(self, recording: bytes) -> str:
        """The words of a spoken question, if any. It is counted now, and not again when asked."""
        self.admit()
        samples = recordings.samples(recording, recordings.MAX_MINUTES_OF_A_QUESTION)
        from rag.models import speech

        with self.engine.db.read() as db:
            hints = speech.hints_from(db, self.scope.vaults)
        private = isinstance(self.audience, scopes.Member)
        parts = speech.listen(self.engine.settings, samples, private=private, hints=hints)
        return " ".join(part.text for part in parts if part.text)

    def check(self, claim: str) -> "tuple[Verdict, Passage | None]":
        """Against the vaults alone, as the judge may be a hosted model."""
        from rag.citations.grounding.checker import check_in_passages

        found = self.without_notes().search(claim, top_k=_PASSAGES_TO_CHECK)
        return check_in_passages(self.engine.settings, claim, found.passages)

    def request(self, question: str) -> "Request":
        from rag.answers.request import Request
        from rag.query.names import user_ids_in

        request = Request(self.engine, self.scope, question, asker=self.user)
        if not self.user or not self._profile:
            return request
        people = [self.user, *user_ids_in(question)[:_MOST_MENTIONS]]
        names = {user: self._profile(user).name for user in people}
        return replace(request, zone=self._profile(self.user).zone, names=names)

    # Conversations

    def conversations(self, channel: str) -> list[Conversation]:
        """Those that the person took part in there, the latest first."""
        workspace, user = self._acting()
        with self.engine.db.read() as db:
            return conversations.of_asker(db, workspace, channel, user)

    def private_conversations(
        self, channel: str, thread: str | None = None
    ) -> list[ConversationRow]:
        with self.engine.db.read() as db:
            return conversations.of_reader(db, self._acting(), channel, thread)

    def turns(self, conversation: Conversation, last: int | None = None) -> "list[Turn]":
        """An answer is withheld once one of its sources is out of the scope."""
        from rag.answers import dialogue

        if conversation.reader not in ("", self.user):
            return []
        with self.engine.db.read() as db:
            return dialogue.replay(db, self.scope, conversation, last)

    def clear(self, conversation: Conversation) -> None:
        """Deletes the person's own turns."""
        with self.engine.db.write() as db:
            conversations.clear(db, conversation, self._acting().user_id)

    # Listing and reading

    def document_ids(
        self, words: str = "", *, kind: str | None = None, parent_id: int | None = None
    ) -> list[int]:
        """The newest first: those with every word in their name, title, kind or author."""
        with self.engine.db.read() as db:
            ids = [id_ for _, id_ in documents.newest_first(db, self.scope.vault_ids, words)]
            if kind or parent_id:
                wanted = summaries.of_kind(db, self.scope.vault_ids, kind, parent_id)
                ids = [id_ for id_ in ids if id_ in wanted]
        return self._in_scope(ids)

    def documents(self, ids: Sequence[int] | None = None) -> list[Held]:
        """All, or those of the `ids` that the audience may see, in their order."""
        only = self.scope.document_ids
        ids = self._in_scope(ids) if ids is not None else None if only is None else sorted(only)
        with self.engine.db.read() as db:
            holding = self.scope.vault_ids if ids is None else summaries.vaults_holding(db, ids)
            found = {
                document.id: Held(vault, document)
                for vault in self.scope.vaults
                if vault.id in holding
                for document in documents.listing(db, vault.id, ids)
            }
        return [found[id_] for id_ in (found if ids is None else ids) if id_ in found]

    def count(self, vault_id: int) -> int:
        with self.engine.db.read() as db:
            return documents.count(db, vault_id) if vault_id in self.scope.vault_ids else 0

    def document(self, document_id: int) -> Held:
        for held in self.documents([document_id]):
            return held
        raise refusals.NoSuchDocument

    def named(self, reference: str) -> list[int]:
        """The ids of the documents that go by that name, number or origin."""
        with self.engine.db.read() as db:
            found = [documents.matching(db, id_, reference) for id_ in self.scope.vault_ids]
        return self._in_scope([id_ for ids in found for id_ in ids])

    def read(self, document_id: int, page: int | None = None) -> list[Section]:
        vault, document = self.document(document_id)
        if page is not None and not 1 <= page <= (document.pages or 0):
            has = f"pages 1 to {document.pages}" if document.pages else "no pages"
            raise NotFoundError(f"There is no page {page}: {document.name} has {has}.")
        with self.engine.db.read() as db:
            rows = documents.sections(db, vault.id, document_id)
        return [documents.as_section(row) for row in rows if page in (None, row.page)]

    def original(self, document_id: int) -> bytes:
        vault, _ = self.document(document_id)
        with self.engine.db.read() as db:
            return documents.original(db, vault.id, document_id)

    def proof(self, cited: "Cited") -> "Proof | None":
        from rag.proof.citations import look_up

        with self.engine.db.read() as db:
            return look_up(db, self.scope, cited)

    def _in_scope(self, ids: Sequence[int]) -> list[int]:
        only = self.scope.document_ids
        return [id_ for id_ in ids if only is None or id_ in only]

    # Adding and changing

    def add_file(
        self,
        vault_id: int,
        origin: str,
        upload: Upload,
        *,
        by: Author | None = None,
        once: bool = False,
        automatic: bool = False,
    ) -> list[Addition]:
        """The same origin again replaces it. With `once`, bytes that the vault has are left out."""
        self.vault(vault_id, Role.CONTRIBUTOR)
        with self.engine.db.read() as db:
            if once and documents.with_content(
                db, vault_id, hashlib.sha256(upload.data).hexdigest()
            ):
                return [Addition(name=upload.name, status="unchanged")]
        return self._store(vault_id, origin, upload, by or self._author(), automatic)

    def older_namesakes(self, document_id: int) -> list[Document]:
        """The files that a new one may be the next edition of."""
        with self.engine.db.read() as db:
            ids = intake.older_namesakes(db, document_id)
        return [held.document for held in self.documents(ids)]

    def replace_file(self, old_id: int, new_id: int) -> Document:
        self.to_change(old_id)
        with self.engine.db.write() as db:
            intake.replace_edition(db, old_id, new_id)
        return self.document(old_id).document

    def attach(self, origin: str, upload: Upload) -> tuple[int, list[Addition]]:
        """Keeps a file for a channel's thread alone. Gives the id of the thread's hidden vault."""
        if not isinstance(here := self.audience, scopes.Channel):
            raise TypeError("Only a channel's thread has attachments.")
        thread = (here.workspace, here.channel_id, here.thread)
        model = self.engine.models.default_embedding_model()
        with self.engine.db.write() as db:
            vault = vaults.of_thread(db, *thread) or vaults.create_for_thread(db, *thread, model)
        return vault.id, self._store(vault.id, origin, upload, self._author(), automatic=False)

    def _store(
        self, vault_id: int, origin: str, upload: Upload, by: Author, automatic: bool
    ) -> list[Addition]:
        identity = documents.Identity(
            origin, upload.name, author=by.person, author_name=by.name, automatic=automatic
        )
        added = intake.add_upload(self.engine, vault_id, identity, upload, among_many=automatic)
        return list(added)

    def add_address(
        self,
        vault_id: int,
        url: str,
        title: str | None,
        description: str | None,
        *,
        site: bool = False,
    ) -> int:
        """Gives the source's id, for `sync.refresh`."""
        from rag.connectors import sync

        self.vault(vault_id, Role.CONTRIBUTOR)
        kind = "site" if site else "page"
        return sync.register(self.engine, vault_id, kind, url, title, description, *self._author())

    def connect(self, vault_id: int, offer: str, folder: str = "", title: str = "") -> int:
        """Follows one of `sync.offered`, or a folder in it. Gives the source's id."""
        from rag.connectors import sync

        self.vault(vault_id, Role.OWNER)
        location = sync.within_offer(self.engine.settings, offer, folder)
        kind = sync.connector_for(location).kind
        return sync.register(self.engine, vault_id, kind, location, title, None, *self._author())

    def annotate(
        self,
        vault_id: int,
        text: str,
        document_id: int | None = None,
        page: int | None = None,
        *,
        key: str | None = None,
        by: Author | None = None,
    ) -> Document:
        self.vault(vault_id, Role.CONTRIBUTOR)
        on = self.document(document_id) if document_id else None
        if on and on.vault.id != vault_id:
            raise NotFoundError(f"That document is in vault {on.vault.id}. Annotate it there.")
        person, name = by or self._author()
        parent = on.document if on else None
        return annotations.add(self.engine, vault_id, text, name or "", person, parent, page, key)

    def to_change(self, document_id: int) -> Held:
        held = self.document(document_id)
        self.vault(held.vault.id, role_to_change(self.user, held.document.author))
        return held

    def edit_annotation(self, document_id: int, text: str) -> Document:
        vault, old = self.to_change(document_id)
        editor = None if old.author == self.user else self._author().name
        return annotations.edit(self.engine, vault.id, old, text, editor)

    def annotation_ids(self, document_id: int) -> list[int]:
        self.document(document_id)
        with self.engine.db.read() as db:
            return list(documents.annotation_ids(db, [document_id]))

    def remove(self, document_id: int, *, with_annotations: bool) -> list[Document]:
        """Gives the document, and the annotations that went with it."""
        vault, _ = self.to_change(document_id)
        with self.engine.db.write() as db:
            notes = documents.annotation_ids(db, [document_id])
            if notes and not with_annotations:
                raise refusals.AnnotationsWouldGo(len(notes))
            gone = documents.listing(db, vault.id, [document_id, *notes])
            intake.remove_document(db, vault.id, document_id)
            if self.user:
                deed = vaults.Deed.REMOVED_DOCUMENT
                vaults.record_event(db, vault.id, self.user, deed, document_id)
        return gone

    def _author(self) -> Author:
        name = self._profile(self.user).name if self.user and self._profile else None
        return Author(self.person, name)

    def _acting(self) -> Person:
        if not self.person:
            raise TypeError("Conversations belong to a person, and this session has none.")
        return self.person
