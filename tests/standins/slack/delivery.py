"""Getting payloads to the app: the acknowledgement deadline, and retries."""

import threading
import time


class Attempt:
    def __init__(self, number):
        self.number = number
        self.reason = "timeout" if number else ""
        self.sent_at = time.monotonic()
        self.ack_seconds = None
        self.ack_payload = None
        self.finished = threading.Event()

    def acknowledge(self, payload):
        self.ack_payload = payload
        self.ack_seconds = time.monotonic() - self.sent_at
        self.finished.set()


class Delivery:
    def __init__(self, kind, payload, name, order):
        self.kind = kind  # events_api, slash_commands or interactive
        self.payload = payload
        self.name = name
        self.order = order
        self.attempts = []
        self.acked = False  # In time, on any attempt.
        self.done = threading.Event()

    def __repr__(self):
        return f"<{self.name}: acks {[attempt.ack_seconds for attempt in self.attempts]}>"

    @property
    def is_event(self):
        return self.kind == "events_api"

    @property
    def ack_seconds(self):
        """The first attempt's latency; None while it has no acknowledgement."""
        return self.attempts[0].ack_seconds if self.attempts else None

    @property
    def ack_payload(self):
        return self.attempts[0].ack_payload if self.attempts else None


class Courier:
    def __init__(self, workspace, ack_timeout, retry_delays):
        self.transport = None
        self.deliveries = []
        self._workspace = workspace
        self._ack_timeout = ack_timeout
        self._retry_delays = retry_delays
        self._stopped = threading.Event()

    def deliver(self, kind, payload, name, first_attempt=0):
        delivery = Delivery(kind, payload, name, self._workspace.tick())
        self.deliveries.append(delivery)
        # Sending from the caller's thread keeps first attempts in order.
        attempt = self._send(delivery, first_attempt)
        arguments = (delivery, attempt, first_attempt)
        threading.Thread(target=self._follow_up, args=arguments, daemon=True).start()
        return delivery

    def stop(self):
        self._stopped.set()
        for delivery in self.deliveries:
            for attempt in delivery.attempts:
                attempt.finished.set()

    def _send(self, delivery, number):
        attempt = Attempt(number)
        if not self.transport.send(delivery, attempt):
            return None
        delivery.attempts.append(attempt)
        return attempt

    def _follow_up(self, delivery, attempt, first_attempt):
        delivery.acked = self._await_ack(delivery, attempt)
        delays = self._retry_delays[first_attempt:] if delivery.is_event else ()
        for number, delay in enumerate(delays, start=first_attempt + 1):
            if delivery.acked or self._stopped.wait(delay):
                break
            delivery.acked = self._await_ack(delivery, self._send(delivery, number))
        delivery.done.set()

    def _await_ack(self, delivery, attempt):
        if attempt is None:  # No app is connected, which breaks no rule.
            return False
        attempt.finished.wait(attempt.sent_at + self._ack_timeout - time.monotonic())
        if attempt.ack_seconds is not None and attempt.ack_seconds <= self._ack_timeout:
            return True
        if not self._stopped.is_set():
            self._workspace.violations.append(
                f"{delivery.name} (attempt {attempt.number}): no ack within {self._ack_timeout} s"
            )
        return False
