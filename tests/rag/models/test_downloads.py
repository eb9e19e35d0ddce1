"""A model's first download, from the real hub into an empty cache."""

import os
import re
import subprocess
import sys

import pytest

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


@pytest.mark.slow
def test_a_terminal_gets_one_full_bar_and_none_of_the_hub_s_own(tmp_path):
    code = f"from rag.models import hub; print(hub.locate({MODEL!r}))"
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), "TTY_COMPATIBLE": "1"}
    environment |= {"TQDM_POSITION": "-1", "TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "100"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    drawn = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", done.stderr.decode()).strip()
    assert done.stdout.decode().startswith(str(tmp_path)) and "Fetching" not in drawn
    last = drawn.splitlines()[-1]
    assert re.fullmatch(r"Downloading ms-marco-MiniLM-L6-v2 \(once\) \S+ (\S+)/\1 MB", last)
    assert drawn.count("\n") == 0
