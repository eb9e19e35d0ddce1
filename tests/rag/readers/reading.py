"""Short ways to read a file and to make one."""

import io
import zipfile

from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from rag import readers
from rag.readers import isolation
from rag.readers.base import Upload


def read(name, content, **options):
    """Through the front door, and so in a child process where the format has one."""
    data = content.encode() if isinstance(content, str) else content
    return readers.read(Upload(name, data, **options))


def read_here(name, data, **options):
    """In this process, which is faster and lets a test change a limit."""
    module = readers.FORMATS[readers.suffix(name)].module
    return isolation.read_here(module, Upload(name, data, **options))


def text_of(reading):
    return "\n\n".join(section.text for section in reading.sections)


def saved(document, **options):
    output = io.BytesIO()
    document.save(output, **options)
    return output.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def drawn(*pages, size=(612, 792)):
    """A PDF. Each page is a list of (x, y, text), or a function that draws on the canvas."""
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=size, invariant=True)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        if callable(page):
            page(canvas)
        else:
            for x, y, text in page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def picture(*lines):
    image = Image.new("RGB", (760, 740), "white")
    for index, line in enumerate(lines):
        font = ImageFont.load_default(30)
        ImageDraw.Draw(image).text((40, 200 + 90 * index), line, "black", font)
    return image
