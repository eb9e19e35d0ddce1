"""Tools for the language model. Each runs inside the audience's scope."""
