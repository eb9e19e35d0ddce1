"""What every handler builds on: jobs, buttons, modals, posting, permissions and consent."""
