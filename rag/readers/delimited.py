"""CSV and TSV, whatever the separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from rag.core.text.encoding import decode
from rag.readers.base import MAX_FILE_BYTES, Reading, Upload
from rag.readers.sheets import sheet_sections
from rag.readers.tables import filled_cells

# On a tie the earlier one wins, because commas also stand inside numbers and names.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'^="(.*)"$')  # how exports keep a leading zero from Excel
_CODE_FENCE = re.compile(r"\A\s*```\w* *$|^```\s*\Z", re.MULTILINE)  # pasted from a chat
_SAMPLED_ROWS = 200

csv.field_size_limit(MAX_FILE_BYTES)


def read(upload: Upload) -> Reading:
    text = _CODE_FENCE.sub("", decode(upload.data, upload.encoding))
    declared = _SEPARATOR_LINE.match(text)
    # A spreadsheet does not show that line, so it has no row number.
    lines = text[declared.end() if declared else 0 :].split("\n")
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fit(lines, s))
    if not declared and not _fit(lines, separator):
        separator = "\t"  # one column: a comma in it is punctuation
    rows = {
        number: cells
        for number, record in enumerate(_records(lines, separator), 1)
        if (cells := filled_cells(_TEXT_FORMULA.sub(r"\1", field) for field in record))
    }
    return Reading(*sheet_sections(rows, name=None))


def _fit(lines: list[str], separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    records = (record for record in _records(lines[:5000], separator) if any(record))
    widths = Counter(map(len, islice(records, _SAMPLED_ROWS)))
    agreeing = max((count for width, count in widths.items() if width > 1), default=0)
    # Titles and notes have no separator, but a table has more rows than they do.
    return agreeing if widths[1] <= max(agreeing, 5 if agreeing > 1 else 0) else 0


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for record in reader:
                done = start + reader.line_num
                yield record
            return
        except csv.Error:  # a stray quote must not swallow the rows after it
            yield _loosely_split(lines[done], separator)
            done += 1


def _loosely_split(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    fields = re.findall(rf'(?: *"((?:[^"]|"")*)" *|([^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]
