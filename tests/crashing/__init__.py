"""The processes and the people of scripts/check_crashes.py."""
