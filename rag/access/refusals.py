"""Why a session refuses. A front end may put each into its own words."""

from rag.core.errors import NotFoundError, SyncBotError
from rag.core.people import Role


class NoSuchVault(NotFoundError):
    """Someone else's vault is refused in the same words as one that doesn't exist."""

    def __init__(self, deleted: NotFoundError | None = None) -> None:
        super().__init__("You have no vault with that id.")
        self.deleted = deleted


class NoSuchDocument(NotFoundError):
    def __init__(self) -> None:
        super().__init__("Your vaults hold no document with that id.")


class RoleNeeded(SyncBotError):
    def __init__(self, needed: Role, held: Role) -> None:
        super().__init__(f"That needs the role {needed}, and yours is {held}. Ask an owner.")


class AnnotationsWouldGo(SyncBotError):
    def __init__(self, count: int) -> None:
        super().__init__(f"Its annotations ({count}) would go with it.")
        self.count = count


class TooManyQuestions(SyncBotError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"You may ask {limit} times a minute, here and in Slack together. Wait a bit."
        )
        self.limit = limit


class AccessChanged(SyncBotError):
    def __init__(self) -> None:
        super().__init__("What you may read changed while this was being answered. Ask again.")


class SuggestionGone(NotFoundError):
    def __init__(self) -> None:
        super().__init__("The text that this suggestion came from is gone. Ask in your words.")


class FormClosed(SyncBotError):
    def __init__(self) -> None:
        super().__init__("That form is closed. Ask for the tool again.")
