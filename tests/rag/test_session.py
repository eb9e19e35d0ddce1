"""The checks that hold for every front end."""

import pytest

from rag.access import refusals
from rag.access.scopes import Channel, Member
from rag.core.errors import UnreadableError
from rag.core.people import Person
from rag.holdings import Profile
from rag.readers.base import Upload
from rag.session import Session, Thread
from rag.store.conversations import Conversation

pytestmark = pytest.mark.usefixtures("fast_models")

QUESTION = "Who services the boiler?"
GATE = Upload("gate.txt", b"The gate closes at six.")


@pytest.fixture
def as_(vault):
    """A session of a user with that role in a vault that holds one document, the operator's."""
    vault.annotate("Warmhaus services the boiler.", author="Operator")

    def session(user, role, **options):
        vault.set_member(user, role)
        member = Member(Person("", user), frozenset())
        return Session(vault._engine, member, profile=Profile, **options)

    return session


def test_someone_without_a_role_lists_reads_and_finds_nothing(as_):
    assert as_("U1", "viewer").read(1)[0].text == "Warmhaus services the boiler."
    stranger = as_("U2", None)
    assert stranger.document_ids() == stranger.documents([1]) == stranger.named("#1") == []
    assert stranger.search("boiler").passages == [] and stranger.count(1) == 0
    for attempt in (stranger.read, stranger.original, stranger.annotation_ids):
        with pytest.raises(refusals.NoSuchDocument):
            attempt(1)
    for vault_id in (1, 99):
        with pytest.raises(refusals.NoSuchVault, match="You have no vault with that id"):
            stranger.add_file(vault_id, "upload:1", GATE)


def test_a_viewer_and_a_channel_add_nothing_and_a_contributor_changes_only_their_own(as_, vault):
    vault.link("C1")
    channel = Session(vault._engine, Channel("", "C1", "", full_members_only=True))
    for reader in (as_("U1", "viewer"), channel):
        with pytest.raises(refusals.RoleNeeded):
            reader.add_file(1, "upload:1", GATE)
    contributor = as_("U2", "contributor")
    [added] = contributor.add_file(1, "upload:1", GATE)
    assert contributor.add_file(1, "upload:2", GATE, once=True)[0].status == "unchanged"
    with pytest.raises(refusals.RoleNeeded):
        contributor.remove(1, with_annotations=True)
    [gone] = contributor.remove(added.document_id, with_annotations=False)
    assert (gone.name, gone.author) == ("gate.txt", "U2")


def test_a_member_can_not_give_a_folder_as_an_address(as_, vault, tmp_path):
    with pytest.raises(UnreadableError):
        as_("U1", "owner").add_address(1, str(tmp_path), None, None)
    assert vault.sources() == []


def test_questions_and_searches_share_one_limit_and_admitting_ahead_counts_once(as_, vault):
    session = as_("U1", "viewer")
    for _ in range(vault._engine.settings.syncbot_questions_per_minute - 2):
        session.search("boiler")
    session.admit()
    session.ask(QUESTION)
    session.ask(QUESTION)
    with pytest.raises(refusals.TooManyQuestions):
        session.ask(QUESTION)


def test_an_answer_is_held_back_if_access_ended_while_it_was_made(as_):
    session = as_("U1", "viewer", again=lambda: as_("U1", None).audience)
    with pytest.raises(refusals.AccessChanged):
        session.ask(QUESTION)


def test_a_private_conversation_is_its_reader_s_alone(as_):
    asker, conversation = as_("U1", "viewer"), Conversation("", "api", "t", "U1")
    asker.ask(QUESTION, thread=Thread(conversation, "m1"))
    other = as_("U2", "owner")
    other.clear(conversation)
    assert other.turns(conversation) == [] and "Warmhaus" in asker.turns(conversation)[0].answer
