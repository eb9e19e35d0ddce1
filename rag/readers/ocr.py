"""Text recognition, which the `ocr` extra adds. Its models come inside its wheel."""

import math
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

HOW_TO_INSTALL = (
    'To read scans and images, run `pip install ".[ocr]"` in the SyncBot checkout, '
    "then add the file again."
)
OUT_OF_TIME = "The time for text recognition ran out"
LONGEST_SIDE = 1600
"""Pixels. About 140 dpi on a page; more takes longer and reads ordinary print no better."""

_SURE = 0.85
_LEGIBLE = 0.6


class Piece(NamedTuple):
    """A stretch of one line. `middle` is measured upwards, as in a PDF."""

    text: str
    left: float
    right: float
    middle: float
    height: float


class Found(NamedTuple):
    corners: list[complex]
    text: str
    score: float


def is_installed() -> bool:
    return all(find_spec(package) for package in ("rapidocr", "onnxruntime"))


def unread_warning(pages: list[int], *, out_of_time: bool) -> str:
    if out_of_time:
        return f"{OUT_OF_TIME} before {name_pages(pages)}. Add the rest as a file of its own."
    return f"No text could be read on {name_pages(pages)} (scanned). {HOW_TO_INSTALL}"


def name_pages(pages: list[int]) -> str:
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {listed}" if pages[1:] else f"page {listed}"


def turned_upright(image: "Image") -> tuple["Image", list[Found]]:
    """The image, which may have been sideways or upside down, and the lines in it."""
    found = _detect(image)
    if sum(_width(item) < _height(item) / 1.5 for item in found) > len(found) / 2:
        image = image.rotate(90, expand=True)
        found = _detect(image)
    if found and _confidence(found) < _SURE:
        upside_down = image.rotate(180)
        if _confidence(other := _detect(upside_down)) > _confidence(found):
            image, found = upside_down, other
    return image, [item for item in found if item.score >= _LEGIBLE and item.text.strip()]


def recognise(image: "Image") -> list[Piece]:
    """The text in an image, which may be sideways, upside down or a little askew."""
    _, found = turned_upright(image)
    tops = [item.corners[1] - item.corners[0] for item in found if _width(item) > 8 * _height(item)]
    skew = median(math.atan2(top.imag, top.real) for top in tops) if tops else 0.0
    pieces = []
    for item in found:
        centre = sum(item.corners) / 4 * complex(math.cos(skew), -math.sin(skew))
        left, right = centre.real - _width(item) / 2, centre.real + _width(item) / 2
        pieces.append(Piece(item.text, left, right, -centre.imag, _height(item)))
    return pieces


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Whole pages are turned above: the classifier turns single lines, and so reverses their order.
    return RapidOCR(
        params={"Global.log_level": "error", "Global.use_cls": False, "Global.text_score": 0.0}
    )


def _detect(image: "Image") -> list[Found]:
    result = _engine()(image)
    if not getattr(result, "txts", None):
        return []
    return [
        Found([complex(x, y) for x, y in box.tolist()], text, float(score))
        for box, text, score in zip(result.boxes, result.txts, result.scores, strict=True)
    ]


def _width(item: Found) -> float:
    return abs(item.corners[1] - item.corners[0])


def _height(item: Found) -> float:
    return abs(item.corners[3] - item.corners[0])


def _confidence(found: list[Found]) -> float:
    return fmean(item.score for item in found) if found else 0.0
