"""A vault's Chroma collection. It holds vectors and ids, and no text."""

import hashlib
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from chromadb.api import ClientAPI
from llama_index.core.schema import BaseNode, TextNode
from llama_index.core.vector_stores.types import (
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    VectorStoreQuery,
    VectorStoreQueryResult,
)
from llama_index.vector_stores.chroma import ChromaVectorStore
from llama_index.vector_stores.chroma.base import _to_chroma_filter

from rag.store import vaults, vectors
from rag.store.database import Database
from rag.store.tables import VaultRow
from rag.store.vectors import Matrix, SegmentKey

_ROWS_PER_CALL = 5000  # Chroma takes 5,461
_IDS_PER_CALL = 20_000
_DOCUMENTS_PER_STEP, _CHUNKS_PER_STEP = 200, 500
_DOCUMENTS_PER_FILTER = 5000  # Chroma runs out of SQL variables at about twice as many
_MANY = 100_000
_ROUNDING = 1e-4
_HNSW: Any = {"space": "cosine", "ef_construction": 200, "ef_search": 200, "max_neighbors": 24}


class TextFreeStore(ChromaVectorStore):
    """The stock store writes each node's text, ignores a repeated id and warps the cosine."""

    def add(self, nodes: Sequence[BaseNode], **add_kwargs: Any) -> list[str]:
        for at in range(0, len(nodes), _ROWS_PER_CALL):
            batch = nodes[at : at + _ROWS_PER_CALL]
            self.client.upsert(
                ids=[node.node_id for node in batch],
                embeddings=[node.get_embedding() for node in batch],
                metadatas=[node.metadata for node in batch],
            )
        return [node.node_id for node in nodes]

    def query(self, query: VectorStoreQuery, **kwargs: Any) -> VectorStoreQueryResult:
        found = self.client.query(
            query_embeddings=[query.query_embedding],
            n_results=query.similarity_top_k,
            where=_to_chroma_filter(query.filters) if query.filters else None,
            include=["distances"],
        )
        cosines = [1 - distance for distance in found["distances"][0]]
        return VectorStoreQueryResult(ids=found["ids"][0], similarities=cosines)


def collection_name(vault: VaultRow) -> str:
    """The model is part of the name, so two models' vectors can't meet in one collection."""
    return f"{vault.token}-{hashlib.sha256(vault.embedding_model.encode()).hexdigest()[:12]}"


def collections_of(client: ClientAPI, owner: str | None) -> set[str]:
    """A server may hold other people's collections too."""
    listed = client.list_collections()
    return {each.name for each in listed if (each.metadata or {}).get("syncbot") == owner}


class VaultCollection:
    def __init__(self, client: ClientAPI, vault: VaultRow, owner: str | None = None) -> None:
        self._vault, self.name = vault, collection_name(vault)
        self._mark = {"syncbot": owner} if owner else {}
        collection = client.get_or_create_collection(
            self.name,
            metadata=self._mark or None,
            configuration={"hnsw": _HNSW},
            embedding_function=None,
        )
        self._store = TextFreeStore.from_collection(collection)
        self.revision = int((collection.metadata or {}).get("revision", 0))

    def catch_up(self, db: Database) -> None:
        vault = self._vault
        with db.read() as session:
            changed = vaults.changed_documents(session, vault.id, self.revision, with_vectors=True)
            is_rebuild = not self.revision and vectors.count_up_to(session, vault, _MANY) == _MANY
        # After a call, Chroma writes out every id that it has. So long calls are far cheaper in a
        # large collection, but searches would wait for them, unless it is being made anew.
        step = _ROWS_PER_CALL if is_rebuild else _CHUNKS_PER_STEP
        for at in range(0, len(changed), _DOCUMENTS_PER_STEP):
            self._update(db, changed[at : at + _DOCUMENTS_PER_STEP], step)
        self._store.client.modify(metadata={**self._mark, "revision": vault.revision})
        self.revision = vault.revision

    def _update(self, db: Database, document_ids: list[int], step: int) -> None:
        """Writes only what differs, and holds few vectors in memory at a time."""
        collection, model = self._store.client, self._vault.embedding_model
        held: set[str] = set()
        page = partial(collection.get, where={"document": {"$in": document_ids}}, include=[])
        while ids := page(offset=len(held), limit=_IDS_PER_CALL)["ids"]:
            held.update(ids)
        with db.read() as session:
            chunk_ids = vectors.embedded_chunks(session, model, document_ids)
        for at in range(0, len(chunk_ids), step):
            some = chunk_ids[at : at + step]
            with db.read() as session:
                stored = vectors.load(session, self._vault.id, model, document_ids, some)
            rows = _rows(stored)
            same = self._matches(stored, {id_: rows[id_] for id_ in held & rows.keys()})
            self._store.add([_node(id_, stored, rows[id_]) for id_ in rows if not same.get(id_)])
            held.difference_update(rows)
        gone = list(held)
        for at in range(0, len(gone), _ROWS_PER_CALL):
            collection.delete(ids=gone[at : at + _ROWS_PER_CALL])

    def _matches(self, stored: vectors.Vectors, rows: dict[str, int]) -> dict[str, bool]:
        """For each of these ids that Chroma has, whether it has the right thing under it."""
        if not rows:
            return {}
        held = self._store.client.get(ids=list(rows), include=["embeddings", "metadatas"])
        return {
            id_: bool(
                (about or {}).get("document") == stored.document_ids[rows[id_]]
                and vector.shape == stored.matrix.shape[1:]
                and np.abs(vector - stored.matrix[rows[id_]]).max() < _ROUNDING
            )
            for id_, vector, about in zip(
                held["ids"], held["embeddings"], held["metadatas"], strict=True
            )
        }

    def search(
        self, query: Matrix, document_ids: Collection[int] | None, limit: int
    ) -> list[tuple[SegmentKey, float]]:
        if document_ids is not None and len(ids := list(document_ids)) > _DOCUMENTS_PER_FILTER:
            starts = range(0, len(ids), _DOCUMENTS_PER_FILTER)
            shares = (ids[at : at + _DOCUMENTS_PER_FILTER] for at in starts)
            hits = (hit for share in shares for hit in self.search(query, share, limit))
            return sorted(hits, key=lambda hit: -hit[1])[:limit]
        filters = None
        if document_ids is not None:
            within = MetadataFilter(
                key="document", value=list(document_ids), operator=FilterOperator.IN
            )
            filters = MetadataFilters(filters=[within])
        found = self._store.query(
            VectorStoreQuery(query.tolist(), similarity_top_k=limit, filters=filters)
        )
        return list(zip(map(_key, found.ids or []), found.similarities or [], strict=True))

    def compare(self, db: Database) -> dict[str, int]:
        wanted = present = right = 0
        with db.read() as session:
            for stored in vectors.in_blocks(session, self._vault, _ROWS_PER_CALL):
                matches = self._matches(stored, _rows(stored))
                wanted, present = wanted + len(stored.keys), present + len(matches)
                right += sum(matches.values())
        return {
            "vectors missing from Chroma": wanted - present,
            "stray vectors in Chroma": self._store.client.count() - present,
            "wrong vectors in Chroma": present - right,
        }


def _rows(stored: vectors.Vectors) -> dict[str, int]:
    """By Chroma's id."""
    return {":".join(map(str, key)): row for row, key in enumerate(stored.keys)}


def _key(id_: str) -> SegmentKey:
    return SegmentKey(*map(int, id_.split(":")))


def _node(id_: str, stored: vectors.Vectors, row: int) -> TextNode:
    return TextNode(
        id_=id_,
        embedding=stored.matrix[row].tolist(),
        metadata={"document": int(stored.document_ids[row])},
    )
