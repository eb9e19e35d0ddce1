"""`syncbot ask --proof`: the images that Show proof sends in Slack, as files."""

from pathlib import Path

from bot.cli.output import err
from rag.core.errors import SyncBotError
from rag.core.results import Answer
from rag.proof import citations
from rag.session import Session


def save_pages(session: Session, answer: Answer, path: Path) -> None:
    found = [session.proof(citations.Cited.of(each)) for each in answer.citations]
    if not (proofs := [proof for proof in found if proof and proof.is_pdf]):
        err.print("No image was saved, as the answer cites no page of a PDF.")
    for proof in proofs:
        target = path.with_stem(f"{path.stem}-{proof.citation.n}") if proofs[1:] else path
        image = citations.draw(session.engine, proof)
        try:
            target.write_bytes(image.png)
        except OSError as error:
            raise SyncBotError(
                f"{target} can't be written: {error.strerror}. Choose another place."
            ) from None
        remark = "" if image.highlighted else " The quote could not be placed on the page."
        err.print(f"Saved {proof.citation.source} as {target}.{remark}")
