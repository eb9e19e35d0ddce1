"""Web pages, sites and folders that a vault is kept in step with."""
