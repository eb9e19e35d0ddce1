"""Posted answers, superseded documents, and each channel's behaviour."""
