"""Chat threads as documents, from a running workspace or from its export."""
