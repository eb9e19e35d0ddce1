"""Schemathesis against the running API. FUZZ_SECONDS=300 makes it a long run with a new seed."""

import json
import os
import subprocess
import sys

import pytest

from tests.bot.http.scene import set_scene

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
QUICK = ["--phases=fuzzing", "--max-examples=4", "--seed=1"]


def aimed_at(ids, schema):
    """The schema narrowed to what exists, as random ids and file names stop at the first check."""
    real = {name: [value] for name, value in vars(ids).items()}
    real["request_id"] = [ids.sent_id, ids.received_id]
    real["name"] = [f"a.{ending}" for ending in ("txt", "md", "csv", "html", "zip", "pdf")]
    real["url"] = ["http://docs.test/fish", "http://docs.test/gone"]
    real["based_on"] = [ids.version]
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        for parameter in operation.get("parameters", ()):
            if parameter["name"] in real:
                parameter["schema"] = {"enum": real[parameter["name"]]}
    for shape in schema["components"]["schemas"].values():
        if shape.get("additionalProperties") is False:  # an input
            fields = shape["properties"]
            fields |= {name: {"enum": real[name]} for name in real.keys() & fields.keys()}
    return schema


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(
    api, server, slack, library, web, al, bo, linked, tmp_path, caplog
):
    server.engine.settings = server.engine.settings.model_copy(
        update={"syncbot_questions_per_minute": 10**6}
    )
    ids, client = set_scene(api, server.engine, slack, library, web, al, bo), api(al)
    aimed = tmp_path / "aimed.json"
    aimed.write_text(json.dumps(aimed_at(ids, client.get("/openapi.json").json())))
    runs = [[aimed, *QUICK]]
    if seconds := os.environ.get("FUZZ_SECONDS"):
        long = [f"--max-time={int(seconds) // 2}", "--continue-on-failure"]
        runs = [[aimed, "--exclude-method=DELETE", *long], [f"{api.url}/openapi.json", *long]]
    for options in runs:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", *options, f"--url={api.url}"),
            f"--header=Authorization: {client.headers['Authorization']}",
            f"--checks={','.join(CHECKS)}",
            "--exclude-path=/readyz",  # whose 503 is an answer
            "--suppress-health-check=all",
            "--max-redirects=0",
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        print(done.stdout, done.stderr)
        assert done.returncode == 0
    assert "The request failed" not in caplog.text  # within a stream, whose status is 200
