"""Slack itself: its Web API, who is who there, and the shapes of its messages."""
