"""Schemathesis against the running API. FUZZ_SECONDS=300 makes it a long run with a new seed."""

import os
import subprocess
import sys

from tests.bot.http.scene import set_scene

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
QUICK = ["--phases=fuzzing", "--max-examples=6", "--seed=1"]


def test_schemathesis_finds_no_server_error(
    api, server, slack, library, web, al, bo, linked, tmp_path, caplog
):
    server.engine.settings = server.engine.settings.model_copy(
        update={"syncbot_questions_per_minute": 10**6}
    )
    set_scene(api, server.engine, slack, library, web, al, bo)
    seconds = os.environ.get("FUZZ_SECONDS")
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{api.url}/openapi.json"),
        f"--header=Authorization: {api(al).headers['Authorization']}",
        f"--checks={','.join(CHECKS)}",
        "--exclude-path=/readyz",  # whose 503 is an answer
        "--suppress-health-check=all",
        "--max-redirects=0",
        *([f"--max-time={seconds}", "--continue-on-failure"] if seconds else QUICK),
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert "The request failed" not in caplog.text  # within a stream, whose status is 200
