"""SQL, the only truth. Every index is derived from what is kept here."""
