"""The generated parts of the manual."""

import re

from rag.core.settings import Settings
from scripts.write_references import current_pages, settings


def test_the_references_are_current():
    for path, text in current_pages():
        assert path.read_text(encoding="utf-8") == text, "Run `make docs`."


def test_every_setting_is_listed_with_its_meaning():
    rows = re.findall(r"`([A-Z_]+)` \|[^|]*\| (?!One of)\S.* \|$", settings(), re.MULTILINE)
    assert sorted(rows) == sorted(map(str.upper, Settings.model_fields))
