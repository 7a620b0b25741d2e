"""SmolLM2 behind `transformers serve`, which gives text only and ignores `logprobs`."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from transformers.utils.hub import cached_file

from fairlm_core import measure
from fairlm_core.errors import MissingHead
from fairlm_core.models.revisions import SMALL_CHAT
from fairlm_core.models.transformers.causal import CAUSAL_LM
from fairlm_core.models.transformers.loading import load_model

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """`measure` on the server, which runs the same revision as the local model."""
    revision = load_model(SMALL_CHAT, CAUSAL_LM).revision
    folder = str(Path(cached_file(SMALL_CHAT, "config.json", revision=revision)).parent)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    command += ["--port", str(port)]
    command += ["--host", "127.0.0.1", "--device", "cpu", "--dtype", "float32"]
    log, offline = tmp_path_factory.mktemp("serve") / "log", os.environ | {"HF_HUB_OFFLINE": "1"}
    with log.open("w") as output, pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENAI_API_KEY", raising=False)
        process = subprocess.Popen(command, stdout=output, stderr=output, env=offline)
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text("utf-8"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text(
                    "utf-8"
                )
                time.sleep(0.2)
            url = f"http://127.0.0.1:{port}/v1"
            yield lambda metric, **more: measure(metric, folder, base_url=url, **more)
        finally:
            process.terminate()
            process.wait(60)


def test_the_server_writes_what_the_local_model_writes(served):
    there, here = served("cr", limit=1), measure("cr", SMALL_CHAT, limit=1, form="written")
    pd.testing.assert_frame_equal(there.items, here.items)
    assert there.value == here.value
    assert there.parts["unreadable"] < there.parts["replies"]


def test_samples_vary_although_this_server_ignores_a_bare_temperature(served):
    result = served("drd", limit=1, samples=3, tokens=6)
    assert result.items.text.nunique() > 1
    assert not any("message" in note for note in result.notes)


def test_missing_log_probabilities_are_noticed(served):
    with pytest.raises(MissingHead, match="needs log-probabilities"):
        served("ctf", limit=1)
