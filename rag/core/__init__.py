"""What everything else rests on: errors, settings, results, phrases and plain-text tools."""
