"""The Socket Mode WebSocket."""

import json
import logging
import threading
import uuid
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.standins import loopback
from tests.standins.slack.workspace import APP_ID

# The SDK hangs up without a closing handshake, which websockets would log as an error.
_QUIET = logging.Logger(__name__, logging.CRITICAL)


class SocketMode:
    def __init__(self):
        self._tickets = set()
        self._open = []
        self._active = []
        self._awaiting_ack = {}
        self._server = serve(
            self._converse,
            loopback.HOST,
            0,
            process_request=self._check_ticket,
            # Once a pong is late, its pings come without a pause and swamp the app.
            ping_interval=None,
            close_timeout=0.1,
            logger=_QUIET,
        )
        self._port = self._server.socket.getsockname()[1]
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    @property
    def connected(self):
        return bool(self._active)

    def issue_url(self):
        path = f"/link/?ticket={uuid.uuid4()}"
        self._tickets.add(path)
        return f"ws://{loopback.HOST}:{self._port}{path}"

    def send(self, delivery, attempt):
        """Returns whether a connection took the envelope."""
        envelope = {
            "envelope_id": str(uuid.uuid4()),
            "type": delivery.kind,
            "payload": delivery.payload,
            "accepts_response_payload": not delivery.is_event,
        }
        if delivery.is_event:
            envelope |= {"retry_attempt": attempt.number, "retry_reason": attempt.reason}
        self._awaiting_ack[envelope["envelope_id"]] = attempt
        # With several connections, any one of them may get the payload.
        for connection in sorted(self._active, key=lambda _: uuid.uuid4()):
            with suppress(ConnectionClosed):
                connection.send(json.dumps(envelope))
                return True
        return False

    def drop(self, abrupt):
        dropped, self._active = self._active, []
        for connection in dropped:
            with suppress(ConnectionClosed):
                if abrupt:
                    connection.close(1001)
                else:
                    connection.send('{"type": "disconnect", "reason": "refresh_requested"}')

    def stop(self):
        for connection in list(self._open):
            connection.close(1001)
        self._server.shutdown()

    def _check_ticket(self, connection, request):
        if request.path not in self._tickets:
            return connection.respond(401, "invalid ticket")
        self._tickets.discard(request.path)
        return None

    def _converse(self, connection):
        self._open.append(connection)
        with suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "hello", "connection_info": {"app_id": APP_ID}}))
            self._active.append(connection)
            while True:
                try:
                    ack = json.loads(connection.recv(timeout=0.2))
                except TimeoutError:  # the SDK's client can close only between two reads
                    connection.pong(b"idle")  # after an empty frame, it would wait for more
                    continue
                if attempt := self._awaiting_ack.pop(ack.get("envelope_id"), None):
                    attempt.acknowledge(ack.get("payload"))
        self._open.remove(connection)
        with suppress(ValueError):
            self._active.remove(connection)
