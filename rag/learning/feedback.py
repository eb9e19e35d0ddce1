"""Channel feedback as a set of labelled questions, in the form that `syncbot-eval` reads."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from rag.access import Operator, Scope, scope_for
from rag.engine import Engine
from rag.learning import asked, verified, wording
from rag.learning.asked import Asked
from rag.store import documents, inventory
from rag.store.tables import DocumentRow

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
        questions = asked.of_vault(session, vault_id)
    labelled: dict[str, Record] = {}
    missed = set()
    for each in questions:
        if not reads(each.channel_id) or (each.status == "answered" and not each.balance):
            continue
        question = asked.standing_alone(engine, scope, each)
        if each.balance <= 0 or each.status != "answered":
            missed.add(wording.key(question))
            labelled.pop(wording.key(question), None)
            continue
        with engine.db.read() as session:
            if evidence := list(_evidence(session, scope, each)):
                labelled[wording.key(question)] = _record(question, evidence, "thumbs up")
    with engine.db.read() as session:
        for answer in verified.matching(session, DocumentRow.vault_id == vault_id):
            [document] = documents.listing(session, vault_id, [answer.id])
            evidence = [{"document": document.name, "quote": answer.reply.text}]
            labelled[wording.key(answer.question)] = _record(answer.question, evidence, "expert")
    return QuestionSet(list(labelled.values()), len(missed - set(labelled)))


def _evidence(session: Session, scope: Scope, each: Asked) -> Iterator[Record]:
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
        "id": wording.key(question)[:8],
        "question": question,
        "evidence": evidence,
        "meta": {"labelled_by": labelled_by},
    }
