import json


def ok(response):
    assert response.is_success, response.text
    return response.json() if response.content else None


def refusal(response):
    """The status and message of a failure, which has to be in the documented shape."""
    [error] = response.json().values()
    assert set(error) == {"code", "message"} and response.headers["X-Request-Id"]
    return f"{response.status_code} {error['message']}"


def events(response):
    assert response.headers["content-type"].startswith("text/event-stream"), response.text
    blocks = [block.split("\n") for block in response.text.strip().split("\n\n")]
    fields = [dict(line.split(": ", 1) for line in block) for block in blocks]
    return [(each["event"], json.loads(each["data"])) for each in fields if "event" in each]


def vault_id(client, name="docs"):
    return next(
        each["id"] for each in ok(client.get("/v1/vaults"))["items"] if each["name"] == name
    )


def add_file(client, vault, name, content, **params):
    return client.post(
        f"/v1/vaults/{vault}/files", params={"name": name, **params}, content=content
    )
