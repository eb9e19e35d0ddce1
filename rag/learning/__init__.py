"""What a vault learns from the questions in its channels."""
