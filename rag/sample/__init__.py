"""A small vault about an invented company, for the demo and the notebooks."""

from pathlib import Path

SAMPLE_DOCS = Path(__file__).parent / "docs"
