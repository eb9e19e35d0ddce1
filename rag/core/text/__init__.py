"""Plain-text tools: decoding, sentences and rows, search terms."""
