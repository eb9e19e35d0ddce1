"""What keeps an installation sound: backups, mending, upkeep and erasure."""
