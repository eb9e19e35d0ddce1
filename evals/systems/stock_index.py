"""The baseline's index, assembled as LlamaIndex's tutorials do it. It is built once."""

import io
import shutil
import time
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import chromadb
import numpy as np
from chromadb.config import Settings as ChromaSettings
from filelock import FileLock
from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.node_parser.text.utils import split_by_sentence_tokenizer_internal
from llama_index.retrievers.bm25 import BM25Retriever
from llama_index.vector_stores.chroma import ChromaVectorStore
from nltk.tokenize import PunktSentenceTokenizer  # type: ignore[import-untyped,unused-ignore]
from pydantic import PrivateAttr
from pypdf import PdfReader

from evals.data.corpus import Corpus
from evals.files import cache_folder, write_text
from evals.fingerprints import digest, source_digest
from evals.records import Build
from rag.core.errors import SyncBotError
from rag.core.progress import Progress
from rag.core.text.encoding import decode
from rag.models.encoder import Encoder

EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CHUNK_SIZE, CHUNK_OVERLAP = 500, 100
EMBEDDED_TOKENS = 256

_NODES_PER_STEP = 128


class MiniLM(BaseEmbedding):
    """As sentence-transformers runs it: float32, cut at 256 tokens, mean pooled, normalised."""

    _encoder: Encoder = PrivateAttr()

    def __init__(self) -> None:
        super().__init__(model_name=EMBEDDING_MODEL, embed_batch_size=32)
        self._encoder = Encoder(EMBEDDING_MODEL, precision="float32")
        self._encoder.tokenizer.enable_truncation(EMBEDDED_TOKENS)

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        states = self._encoder.run([self._encoder.tokenizer.encode(text) for text in texts])
        means = [state.mean(axis=0) for state in states]
        return [(mean / np.linalg.norm(mean)).tolist() for mean in means]

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


class StockIndex:
    def __init__(self, corpus: Corpus, rebuild: bool, progress: Progress) -> None:
        libraries = [version(name) for name in ("llama-index-core", "pypdf", "bm25s")]
        code = source_digest(__name__, "rag.models.encoder")
        self.fingerprint = digest(corpus.fingerprint, code, libraries)
        home = cache_folder("baseline", self.fingerprint)
        record = home / "build.json"
        with FileLock(home / "lock"):
            self._chroma = chromadb.PersistentClient(
                home / "chroma", ChromaSettings(anonymized_telemetry=False)
            )
            self._embedding = MiniLM()
            if rebuild or not record.is_file():
                record.unlink(missing_ok=True)
                write_text(record, self._build(corpus, home, progress).model_dump_json())
            self.build = Build.model_validate_json(record.read_bytes())
            self.vectors = VectorStoreIndex.from_vector_store(self._store(), self._embedding)
            self.bm25 = BM25Retriever.from_persist_dir(str(home / "bm25"), show_progress=False).bm25

    def _store(self) -> ChromaVectorStore:
        return ChromaVectorStore(chroma_collection=self._chroma.get_or_create_collection("chunks"))

    def _build(self, corpus: Corpus, home: Path, progress: Progress) -> Build:
        shutil.rmtree(home / "bm25", ignore_errors=True)
        # Chroma keeps its files open for the whole process, so its folder can't just be deleted.
        for collection in self._chroma.list_collections():
            self._chroma.delete_collection(collection.name)
        notes: list[str] = []
        # The splitter's own default, named here because LlamaIndex would also load NLTK's stop
        # words, which it doesn't use and which NLTK refuses to open in an install made by uv.
        punkt = partial(split_by_sentence_tokenizer_internal, tokenizer=PunktSentenceTokenizer())
        splitter = SentenceSplitter(
            chunk_size=CHUNK_SIZE, chunk_overlap=CHUNK_OVERLAP, chunking_tokenizer_fn=punkt
        )
        started = time.perf_counter()
        nodes = splitter.get_nodes_from_documents(list(_documents(corpus, notes, progress)))
        if not nodes:
            raise SyncBotError("The baseline found no text to index. It reads PDFs and text files.")
        bm25 = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=1)
        bm25.persist(str(home / "bm25"), show_progress=False)
        keyword_alone = time.perf_counter() - started
        storage = StorageContext.from_defaults(vector_store=self._store())
        index = VectorStoreIndex([], storage_context=storage, embed_model=self._embedding)
        for done in range(0, len(nodes), _NODES_PER_STEP):
            progress("Baseline: embedding", done, len(nodes))
            index.insert_nodes(nodes[done : done + _NODES_PER_STEP])
        progress("Baseline: embedding", len(nodes), len(nodes))
        seconds = time.perf_counter() - started
        return Build(
            keyword_seconds=seconds,
            full_seconds=seconds,
            keyword_alone_seconds=keyword_alone,
            notes=notes,
        )


def _documents(corpus: Corpus, notes: list[str], progress: Progress) -> Iterator[Document]:
    """A file's name and page go into the indexed text, as LlamaIndex does by default."""
    for done, (name, content) in enumerate(corpus.files, 1):
        try:
            if name.lower().endswith(".pdf"):
                texts = [page.extract_text() for page in PdfReader(io.BytesIO(content())).pages]
                pages = [({"page": n}, text) for n, text in enumerate(texts, 1)]
            else:
                pages = [({}, decode(content()))]
        except Exception as error:  # pypdf raises all kinds for a damaged file
            notes.append(f"{name} was not read: {error}")
            continue
        for place, text in pages:
            if text.strip():
                text = text.encode(errors="replace").decode()  # pypdf can emit half a character
                yield Document(text=text, metadata={"file_name": name, **place})
        progress("Baseline: reading", done, len(corpus.files))
    for name, text in corpus.records.items():
        hidden = ["file_name"]  # a record's id means nothing
        yield Document(text=text, metadata={"file_name": name}, excluded_embed_metadata_keys=hidden)
