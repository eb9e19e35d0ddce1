"""Speed and size, each beside a baseline."""
