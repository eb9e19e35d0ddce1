"""The way in from Python. It acts as the operator, who sees every vault."""

from pathlib import Path
from typing import Any, Self

from rag.core.settings import Settings
from rag.engine import Engine
from rag.models.registry import Models
from rag.operations import purge
from rag.store import vaults
from rag.vault import Vault


class Library:
    """One data folder. It may be open beside a running bot and other processes.

    `home` defaults to SYNCBOT_HOME. Keyword arguments override the settings of the same name,
    as in `Library(rag_top_k=4)`.
    """

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        if unknown := settings.keys() - Settings.model_fields.keys():
            raise TypeError(f"Library() has no setting {min(unknown)!r}")
        if home is not None:
            settings["syncbot_home"] = home
        loaded = Settings.load(**settings)
        self._engine = Engine(loaded, self._models(loaded))

    def _models(self, settings: Settings) -> Models:
        return Models(settings)

    def vault(self, name: str, *, create: bool = False) -> Vault:
        with self._engine.db.read() as session:
            row = vaults.find(session, name) if create else vaults.named(session, name)
        if not row:
            model = self._engine.models.default_embedding_model()
            with self._engine.db.write() as session:
                row = vaults.find(session, name) or vaults.create(session, name, model)
        return Vault(self._engine, row.id, row.name)

    def vaults(self) -> list[Vault]:
        with self._engine.db.read() as session:
            return [Vault(self._engine, row.id, row.name) for row in vaults.visible(session)]

    def purge(self) -> None:
        """Erases from the data folder all traces of what has been removed or replaced."""
        purge.purge(self._engine)

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
