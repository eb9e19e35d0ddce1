"""Question sets and their documents."""
