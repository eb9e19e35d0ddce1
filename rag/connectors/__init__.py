"""Sources outside SyncBot that a vault is filled from, and kept in step with."""
