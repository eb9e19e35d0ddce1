"""The vaults and documents of one audience, to list, read and change. `Session` builds on it."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from rag.access import refusals, scopes
from rag.access.scopes import Audience, Scope
from rag.core.errors import NotFoundError
from rag.core.people import Person, Role
from rag.core.results import Addition, Document
from rag.engine import Engine
from rag.ingest import annotations, intake
from rag.readers.base import Section, Upload
from rag.store import documents, summaries, vaults
from rag.store.tables import VaultRow

# What answers a question is imported on first use, so that listing and reading start quickly.
if TYPE_CHECKING:
    from rag.proof.citations import Cited, Proof


class Profile(NamedTuple):
    name: str
    zone: tzinfo = UTC


class Author(NamedTuple):
    person: Person | None = None
    name: str | None = None


class Held(NamedTuple):
    vault: VaultRow
    document: Document


def role_to_change(user: str | None, author: str | None) -> Role:
    """A contributor changes what they added, and an owner anything."""
    return Role.CONTRIBUTOR if author == user else Role.OWNER


class Holdings:
    def __init__(
        self,
        engine: Engine,
        audience: Audience,
        person: Person | None,
        profile: Callable[[str], Profile] | None,
    ) -> None:
        self.engine, self.audience, self._profile = engine, audience, profile
        self.person = audience.person if isinstance(audience, scopes.Member) else person
        self.user = self.person.user_id if self.person else None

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

    def within(self, vault_id: int, document_id: int | None = None) -> Self:
        """One vault or one document, without notes and shares."""
        only = None if document_id is None else frozenset([document_id])
        return self._narrowed(Scope((self.vault(vault_id),), only))

    def within_named(self, document: str) -> Self:
        with self.engine.db.read() as db:
            return self._narrowed(scopes.narrow_to_document(db, self.scope, document))

    def without_notes(self) -> Self:
        return self._narrowed(replace(self.scope, private=None))

    def _narrowed(self, scope: Scope) -> Self:
        narrowed = copy.copy(self)
        narrowed.scope = scope
        return narrowed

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
