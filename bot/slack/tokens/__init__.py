"""The HTTP API's ties to Slack: tokens by command, and who their holders are."""
