"""Makes real PDFs for tests."""

import io
from xml.sax.saxutils import escape

from pypdf import PdfWriter
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer


def make_pdf(pages, *, on_page=lambda canvas, document: None):
    """Each page is a text, with blank lines between paragraphs, or a list of flowables."""
    style = getSampleStyleSheet()["BodyText"]
    story = []
    for page in pages:
        if isinstance(page, str):
            page = [Paragraph(escape(text), style) for text in page.split("\n\n")]
        story += [Spacer(1, 1), *page, PageBreak()]
    output = io.BytesIO()
    document = SimpleDocTemplate(output, invariant=True)
    document.build(story, onFirstPage=on_page, onLaterPages=on_page)
    return output.getvalue()


def rewritten(data, change):
    """The PDF after `change` has been called with its `pypdf.PdfWriter`."""
    writer = PdfWriter(clone_from=io.BytesIO(data))
    change(writer)
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue()
