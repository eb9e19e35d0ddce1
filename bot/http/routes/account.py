"""Whose token this is, and their vaults."""

from fastapi import APIRouter

from bot.http.callers import Reader
from bot.http.shapes import Output, Page, Paged
from rag.core.people import Role

router = APIRouter(prefix="/v1", tags=["account"])


class Me(Output):
    user_id: str
    name: str
    read_only: bool
    """Whether this token is limited to asking, searching and reading."""


class Vault(Output):
    id: int
    name: str
    role: Role
    documents: int


@router.get("/me")
def get_me(caller: Reader) -> Me:
    """The person whom the token acts as."""
    return Me(user_id=caller.person.user_id, name=caller.name, read_only=caller.token.read_only)


@router.get("/vaults")
def list_vaults(caller: Reader, paging: Paged) -> Page[Vault]:
    """The vaults that you belong to, by a role of your own or through a channel."""
    roles = caller.session.roles()
    own = {vault.id: vault for vault in caller.session.scope.vaults if vault.id in roles}
    ids, cursor = paging.of(list(own))
    counts = {id_: caller.session.count(id_) for id_ in ids}
    vaults = [
        Vault(id=id_, name=own[id_].name, role=roles[id_], documents=counts[id_]) for id_ in ids
    ]
    return Page(items=vaults, next=cursor)
