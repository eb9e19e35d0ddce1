"""Shows a citation where it stands: in its passage, and on its page."""
