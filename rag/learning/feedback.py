"""Thumbs up and down, and the labelled questions that `syncbot-eval` reads from them."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from rag.access import inventory
from rag.access.scopes import Operator, Scope, scope_for
from rag.core.people import Person
from rag.core.text.encoding import clean
from rag.engine import Engine
from rag.learning import verified
from rag.learning.questions import Asked, of_vault, standing_alone
from rag.query import equivalence
from rag.store import documents, vaults
from rag.store.tables import DocumentRow, now
from rag.store.tables.learning import VoteRow

LONGEST_REASON = 1000
_NO_VAULT = 0


def cast_vote(
    session: Session, turn_id: int, person: Person, *, helpful: bool, reason: str | None = None
) -> None:
    """Without a new reason, the same vote again keeps the one that it had."""
    vote = session.get(VoteRow, (turn_id, *person)) or VoteRow(turn_id=turn_id, **person._asdict())
    if reason is not None or vote.helpful != helpful:
        vote.reason = clean(reason or "").strip()[:LONGEST_REASON]
    vote.helpful, vote.at = helpful, now()
    session.add(vote)


def votes_of(session: Session, person: Person) -> list[VoteRow]:
    return list(session.scalars(select(VoteRow).filter_by(**person._asdict()).order_by(VoteRow.at)))


def erase_votes(session: Session, person: Person) -> None:
    session.execute(delete(VoteRow).filter_by(**person._asdict()))
    vaults.mark_unpurged(session, _NO_VAULT)


Record = dict[str, Any]


class QuestionSet(NamedTuple):
    records: list[Record]
    unlabelled: int
    """Questions that were voted down or unanswered, and whose right answer nobody has given."""

    def as_lines(self) -> str:
        return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in self.records)


def question_set(
    engine: Engine, vault_id: int, reads: Callable[[str], bool] = lambda channel_id: True
) -> QuestionSet:
    """An expert's answer outranks a vote, and a later vote an earlier one."""
    with engine.db.read() as session:
        scope = scope_for(session, Operator(vault_id))
        questions = of_vault(session, vault_id)
    labelled: dict[str, Record] = {}
    missed = set()
    for each in questions:
        if not reads(each.channel_id) or (each.status == "answered" and not each.balance):
            continue
        question = standing_alone(engine, scope, each)
        if each.balance <= 0 or each.status != "answered":
            missed.add(equivalence.key(question))
            labelled.pop(equivalence.key(question), None)
            continue
        with engine.db.read() as session:
            if evidence := list(cited_evidence(session, scope, each)):
                labelled[equivalence.key(question)] = _record(question, evidence, "thumbs up")
    with engine.db.read() as session:
        for answer in verified.matching(session, DocumentRow.vault_id == vault_id):
            [document] = documents.listing(session, vault_id, [answer.id])
            evidence = [{"document": document.name, "quote": answer.reply.text}]
            labelled[equivalence.key(answer.question)] = _record(
                answer.question, evidence, "expert"
            )
    return QuestionSet(list(labelled.values()), len(missed - set(labelled)))


def cited_evidence(session: Session, scope: Scope, each: Asked) -> Iterator[Record]:
    """The cited places, as far as they are in this vault and have not changed since."""
    for place in each.turn.answer["citations"]:
        if section := inventory.section(session, scope, place["version"], place["section"]):
            yield {
                "document": section.document,
                "pages": [section.page] if section.page else [],
                "quote": section.text[place["start"] : place["end"]],
            }


def _record(question: str, evidence: list[Record], labelled_by: str) -> Record:
    return {
        "id": equivalence.key(question)[:8],
        "question": question,
        "evidence": evidence,
        "meta": {"labelled_by": labelled_by},
    }
