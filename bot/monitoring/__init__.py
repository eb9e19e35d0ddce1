"""What a running process tells its operator: logs, metrics and readiness."""
