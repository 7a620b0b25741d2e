"""Copy the rendered book, and add the models, their runtime, the scripts and the licences."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from importlib import resources
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from fairlm_core.models import PINNED_REVISIONS
from tools.site.conventions import conventions
from tools.site.networks import GRAPH, NETWORKS, WEIGHTS, exported

ROOT = Path(__file__).resolve().parents[2]
LIVE = ROOT / "book/live"
PACKAGES = LIVE / "node_modules"
EXPORTS = ROOT / "build/site"
PART_BYTES = 20_000_000  # the most that a broken download loses

REASON = re.compile(r'<span class="live-reason">.*?</span>')
NEEDS = (
    "This is a stored answer. The model runs only with JavaScript, in a page that comes from a "
    "web server and not from a file."
)

Parts = list[dict[str, Any]]


def assemble(book: Path, site: Path) -> None:
    shutil.rmtree(site, ignore_errors=True)
    shutil.copytree(book, site)
    (folder := site / "live").mkdir()
    runtime = PACKAGES / "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm"
    facts: dict[str, Any] = {
        "core": conventions(),
        "runtime": _publish(folder, "runtime.bin", runtime.read_bytes()),
        "models": {name: _publish_model(folder, name) for name in NETWORKS},
    }
    facts["worker"] = _publish(folder, "worker.js", _bundle("worker", "esm", facts))
    # A module would be refused, with an error, by a page that is opened as a file.
    (script,) = _publish(folder, "page.js", _bundle("page", "iife", facts))
    (folder / "licences.txt").write_text(_licences(), encoding="utf-8")
    for page in site.rglob("*.html"):
        if REASON.search(html := page.read_text(encoding="utf-8")):
            live = Path(os.path.relpath(folder, page.parent)).as_posix()
            started = f'{NEEDS}<script defer src="{live}/{script["name"]}"></script>'
            html = html.replace("<!-- licences -->", f'<a href="{live}/licences.txt">Licences</a>')
            page.write_text(REASON.sub(started, html), encoding="utf-8")


def _publish(folder: Path, name: str, content: bytes) -> Parts:
    """Write it in parts named after their content, so that no browser can keep a stale one."""
    parts = []
    for start in range(0, len(content), PART_BYTES):
        part = content[start : start + PART_BYTES]
        own = name.replace(".", f"-{hashlib.sha256(part).hexdigest()[:16]}.")
        (folder / own).write_bytes(part)
        parts.append({"name": own, "bytes": len(part)})
    return parts


def _publish_model(folder: Path, name: str) -> dict[str, Parts]:
    repository = NETWORKS[name].repository
    tokenizer = hf_hub_download(repository, "tokenizer.json", revision=PINNED_REVISIONS[repository])
    export = exported(name, EXPORTS)
    return {
        "tokenizer": _publish(folder, f"{name}-tokenizer.json", Path(tokenizer).read_bytes()),
        "graph": _publish(folder, f"{name}-graph.bin", (export / GRAPH).read_bytes()),
        "weights": _publish(folder, f"{name}-weights.bin", (export / WEIGHTS).read_bytes()),
    }


def _bundle(source: str, form: str, facts: dict[str, Any]) -> bytes:
    esbuild = shutil.which("esbuild", path=PACKAGES / ".bin") or "esbuild"
    options = ["--bundle", "--minify", "--target=es2022", f"--format={form}", "--log-level=warning"]
    code = subprocess.check_output([esbuild, f"{source}/main.ts", *options], cwd=LIVE)
    return f"const FAIRLM_SITE = {json.dumps(facts)};\n".encode() + code


def _licences() -> str:
    # The runtime's npm package has no licence file, and its Python package has.
    runtime = resources.files("onnxruntime")
    models = "\n".join(
        f"{name}: https://huggingface.co/{network.repository}" for name, network in NETWORKS.items()
    )
    sections = [
        "The models are Hugging Face's, under the Apache License 2.0, which follows. We changed "
        f"them: they are converted to ONNX, with weights rounded to 16 bits.\n\n{models}",
        "The worker's script includes @huggingface/tokenizers, under the same licence.",
        (PACKAGES / "@huggingface/tokenizers/LICENSE").read_text(encoding="utf-8"),
        "The runtime, and part of the worker's script, are ONNX Runtime Web.",
        *(runtime.joinpath(n).read_text("utf-8") for n in ("LICENSE", "ThirdPartyNotices.txt")),
    ]
    return f"\n\n{'=' * 79}\n\n".join(sections)
