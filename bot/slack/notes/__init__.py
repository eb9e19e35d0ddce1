"""Private notes, and asking colleagues to share them."""
