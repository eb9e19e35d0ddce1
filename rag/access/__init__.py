"""Who may read what, and the loaders that give text only through a scope."""
