"""Private notes, requests, shares and notifications."""
