"""Errors whose message is written for the person who has to mend the cause."""


class SyncBotError(Exception):
    """The base of SyncBot's errors. The message names the cause and the remedy."""


class NotFoundError(SyncBotError):
    """No vault, document or page goes by that name."""


class UnreadableError(SyncBotError):
    """One file could not be read. Nothing that is stored was changed."""


class ModelError(SyncBotError):
    """A model could not be loaded, or its provider did not answer."""


class Unavailable(SyncBotError):
    """Something that the work depends on is out for now. A job waits for it to come back."""


class StorageUnavailable(Unavailable):
    """The disk is full, or the database is out of reach. The transaction changed nothing."""
