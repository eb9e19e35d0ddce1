"""Hybrid retrieval, built from LlamaIndex retrievers and postprocessors."""
