"""Photos, screenshots and scans, through OCR. Each frame of a TIFF is a page."""

import io
import time

from PIL import Image, ImageOps

from rag.core.errors import UnreadableError
from rag.readers import ocr
from rag.readers.base import MAX_PIXELS, Reading, Section, Upload, check_page_count
from rag.readers.pdf.reflow import reflow, with_hyphens_resolved
from rag.readers.pdf.scans import recognised_lines

_FORMATS = ["PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF"]
_SMALLEST_SIDE = 20  # anything smaller is an icon or a rule
_TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} megapixels. Add a smaller copy."


def read(upload: Upload) -> Reading:
    deadline = time.monotonic() + upload.ocr_seconds
    try:
        image = Image.open(io.BytesIO(upload.data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise UnreadableError(_TOO_LARGE) from None
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    check_page_count(count)
    sections, warnings = [], []
    for page in range(1, count + 1):
        if time.monotonic() >= deadline:
            warnings.append(ocr.unread_warning(list(range(page, count + 1)), out_of_time=True))
            break
        image.seek(page - 1)
        if image.width * image.height > MAX_PIXELS:
            raise UnreadableError(_TOO_LARGE)
        if min(image.size) >= _SMALLEST_SIDE and (lines := recognised_lines(_on_paper(image))):
            text = reflow(with_hyphens_resolved([lines])[0])
            sections.append(Section(text, page=page if count > 1 else None))
    return Reading(sections, page_count=count if count > 1 else None, warnings=warnings)


def _on_paper(image: Image.Image) -> Image.Image:
    """Upright, and with white behind what is transparent."""
    upright = ImageOps.exif_transpose(image).convert("RGBA")
    paper = Image.new("RGB", upright.size, "white")
    paper.paste(upright, mask=upright)
    return paper
