"""SyncBot tools for pay in the German care sector."""
