"""Web pages and sites."""
