"""Chat models: Cohere and any OpenAI-compatible endpoint, behind one interface."""
