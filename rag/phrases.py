"""The fixed words inside answers."""

from rag.language import Phrase

# Places
PAGE = Phrase("p. {page}", "S. {page}")
SLIDE = Phrase("slide {page}", "Folie {page}")
PRINTED = Phrase("{place} (printed {label})", "{place} (gedruckt {label})")
ROW = Phrase("row {row}", "Zeile {row}")
ROWS = Phrase("rows {first}-{last}", "Zeilen {first}-{last}")
SUPERSEDED = Phrase("superseded", "überholt")
