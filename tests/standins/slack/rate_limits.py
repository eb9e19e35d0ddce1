"""Slack's rate tiers, as token buckets."""

import math

# Calls allowed in a burst, and calls a minute after that.
TIER_2, TIER_3, TIER_4 = (20, 20), (50, 50), (100, 100)
PER_CHANNEL = (30, 60)


class RateLimits:
    def __init__(self, clock):
        self.enabled = True
        self._clock = clock
        self._buckets = {}

    def retry_after(self, key, tier):
        """Spend one call and return 0, or return the seconds until one is allowed."""
        if not self.enabled:
            return 0
        burst, per_minute = tier
        now = self._clock()
        tokens, then = self._buckets.get(key, (burst, now))
        tokens = min(burst, tokens + (now - then) * per_minute / 60)
        if tokens < 1:
            return math.ceil((1 - tokens) * 60 / per_minute)
        self._buckets[key] = (tokens - 1, now)
        return 0
