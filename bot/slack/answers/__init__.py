"""What can be done with an answer, and the ways to one besides a mention."""
