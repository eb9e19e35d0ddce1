"""Sets scripts/handbook.md as the sample vault's PDF, one chapter to a page."""

from pathlib import Path

from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from rag.sample import SAMPLE_DOCS

STYLES = getSampleStyleSheet()
TITLE = "Larkspur Instruments Employee Handbook"


def flowables(block: str) -> list[Flowable]:
    lines = block.splitlines()
    if block.startswith("# "):
        return [PageBreak(), Paragraph(block[2:], STYLES["Heading1"])]
    if block.startswith("- "):
        return [Paragraph(line, STYLES["BodyText"]) for line in lines]
    if " | " in block:
        style = [
            ("FONT", (0, 0), (-1, 0), "Helvetica-Bold"),
            ("LINEBELOW", (0, 0), (-1, 0), 1, "grey"),
        ]
        rows = [line.split(" | ") for line in lines]
        return [Spacer(1, 8), Table(rows, colWidths=100, style=style), Spacer(1, 4)]
    return [Paragraph(block, STYLES["BodyText"])]


def footer(canvas: Canvas, document: SimpleDocTemplate) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.drawString(46, 28, "Larkspur Instruments handbook")
    canvas.drawRightString(A5[0] - 46, 28, str(document.page))


def main() -> None:
    blocks = Path(__file__).with_name("handbook.md").read_text(encoding="utf-8").split("\n\n")
    story = [flowable for block in blocks for flowable in flowables(block.strip())]
    margins = dict.fromkeys(["leftMargin", "rightMargin", "topMargin"], 40)
    target = str(SAMPLE_DOCS / "handbook.pdf")
    document = SimpleDocTemplate(target, pagesize=A5, title=TITLE, invariant=True, **margins)
    document.build(story[1:], onLaterPages=footer)


if __name__ == "__main__":
    main()
