"""The front ends: Slack and the command line."""
