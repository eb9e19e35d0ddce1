"""The Slack front end. Listeners record a job and acknowledge; workers do the rest."""
