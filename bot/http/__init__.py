"""The HTTP API: the same core and scope rules as in Slack, for a team's other tools."""
