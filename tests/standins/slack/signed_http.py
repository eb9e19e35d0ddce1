"""Delivery as signed HTTP requests, the alternative to Socket Mode."""

import hashlib
import hmac
import json
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit


class SignedHttp:
    connected = True

    def __init__(self, url, signing_secret):
        self._url = urlsplit(url)
        self._secret = signing_secret.encode()

    def send(self, delivery, attempt):
        threading.Thread(target=self._post, args=(delivery, attempt), daemon=True).start()
        return True

    def _post(self, delivery, attempt):
        body, content_type = _encode(delivery)
        timestamp = str(int(time.time()))
        digest = hmac.new(self._secret, f"v0:{timestamp}:{body}".encode(), hashlib.sha256)
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": timestamp,
            "X-Slack-Signature": f"v0={digest.hexdigest()}",
        }
        if attempt.number:  # Unlike Socket Mode, a first delivery has no retry fields.
            headers["X-Slack-Retry-Num"] = str(attempt.number)
            headers["X-Slack-Retry-Reason"] = f"http_{attempt.reason}"
        connection = HTTPConnection(self._url.netloc, timeout=30)
        with suppress(OSError, HTTPException), closing(connection):
            connection.request("POST", self._url.path or "/", body.encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
            if 200 <= response.status < 300:
                is_json = response.headers.get_content_type() == "application/json"
                attempt.acknowledge(json.loads(text) if text and is_json else {"text": text})


def _encode(delivery):
    if delivery.is_event:
        return json.dumps(delivery.payload), "application/json"
    form = delivery.payload
    if delivery.kind == "interactive":
        form = {"payload": json.dumps(form)}
    return urlencode(form), "application/x-www-form-urlencoded"
