"""Which vaults a channel has, and what goes into them from Slack."""
