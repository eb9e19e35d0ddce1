"""Questions as people put them: follow-ups, lists, overviews, and who then answers."""
