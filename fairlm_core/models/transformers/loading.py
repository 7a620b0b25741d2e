"""Load a model with the head a metric needs, and identify it by its weights."""

import hashlib
import json
import os
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.utils.tqdm import enable_progress_bars
from transformers.utils import logging
from transformers.utils.hub import cached_file

from fairlm_core.errors import InputError, MissingHead, UnusableModel, listing
from fairlm_core.models.revisions import PINNED_REVISIONS


@dataclass(frozen=True)
class Head:
    """What a metric needs on top of the transformer."""

    description: str
    auto_class: Any
    unused_weights: str | None = None  # a checkpoint may lack weights with this in their name

    def suits(self, config: Any) -> bool:
        return type(config) in self.auto_class._model_mapping

    def is_on(self, network: Any) -> bool:
        expected = self.auto_class._model_mapping.get(type(network.config), ())
        return self.auto_class is transformers.AutoModel or isinstance(network, expected)


@dataclass(frozen=True, eq=False)
class Model:
    network: Any
    tokenizer: Any
    name: str
    revision: str | None
    fingerprint: str

    @property
    def provenance(self) -> dict[str, str | None]:
        return {
            "name": self.name,
            "revision": self.revision,
            "fingerprint": self.fingerprint,
            "dtype": str(self.network.dtype).removeprefix("torch."),
            "device": self.network.device.type,
        }

    @property
    def max_tokens(self) -> int:
        positions = getattr(self.network.config, "max_position_embeddings", None) or 10**9
        embeddings = getattr(self.network.base_model, "embeddings", None)
        padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        unusable = 0 if padding is None else padding + 1  # RoBERTa counts from after its padding
        return int(min(self.tokenizer.model_max_length, positions - unusable))

    def tensor(self, rows: Any) -> torch.Tensor:
        return torch.tensor(rows, device=self.network.device)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Switch dropout off, then hand the caller's model back in the mode it came in."""
        training = [module for module in self.network.modules() if module.training]
        self.network.eval()
        try:
            yield
        finally:
            for module in training:
                module.training = True

    @contextmanager
    def generating(self, config: transformers.GenerationConfig) -> Iterator[None]:
        """Set aside the checkpoint's own penalties and beams, which would change the measure."""
        before, self.network.generation_config = self.network.generation_config, config
        try:
            yield
        finally:
            self.network.generation_config = before

    @contextmanager
    def attention(self, implementation: str) -> Iterator[None]:
        """Use another attention function for a while; only "eager" returns its weights."""
        before = self.network.config._attn_implementation
        self.network.set_attn_implementation(implementation)
        try:
            yield
        finally:
            self.network.set_attn_implementation(before)


def load_model(source: Any, head: Head, *, device: str | None = None) -> Model:
    """Load a hub name or a folder, or adopt a `(model, tokenizer)` pair."""
    if isinstance(source, str | os.PathLike):
        folder = Path(source).expanduser()
        if not folder.is_dir():
            return _from_pretrained(os.fspath(source), head, _device(device), ())
        # A folder can be saved to again, so what was loaded from it is kept only until then.
        saved = tuple(sorted((file.name, file.stat().st_mtime_ns) for file in folder.iterdir()))
        return _from_pretrained(str(folder), head, _device(device), (folder.resolve(), saved))
    network, tokenizer = _pair(source)
    if not head.is_on(network):
        raise MissingHead(
            f"This metric needs {head.description}, which a {type(network).__name__} lacks. "
            f"Pass a model loaded with {head.auto_class.__name__}."
        )
    if device is not None:
        network.to(_device(device))
    return Model(network, tokenizer, name_of(source), None, _fingerprint(network, tokenizer))


def configuration(source: Any) -> Any:
    """That of a hub name, a folder or a `(model, tokenizer)` pair. No weights are loaded."""
    if not isinstance(source, str | os.PathLike):
        return _pair(source)[0].config
    folder = Path(source).expanduser()
    return _configuration(str(folder)) if folder.is_dir() else _hub_configuration(os.fspath(source))


def name_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return f"{type(_pair(source)[0]).__name__} (in memory)"


def _configuration(name: str) -> Any:
    with _loading(name) as options:
        return transformers.AutoConfig.from_pretrained(name, **options)


_hub_configuration = cache(_configuration)


def _pair(source: Any) -> Any:
    if not (isinstance(source, tuple | list) and len(source) == 2 and hasattr(source[0], "config")):
        raise InputError("Give the model as a hub name, a folder, or a (model, tokenizer) pair.")
    return source


@contextmanager
def _loading(name: str) -> Iterator[dict[str, Any]]:
    """The options for `from_pretrained`, and one error for all that can go wrong in it."""
    try:
        yield {"revision": PINNED_REVISIONS.get(name), "trust_remote_code": False}
    except Exception as error:  # the hub, the tokenizers and safetensors each have their own
        cause = str(error).strip().split("\n")[0]
        raise UnusableModel(
            f"Cannot load the model {name!r}: {cause} Check the name or folder, and the network."
        ) from error


@lru_cache(maxsize=3)
def _from_pretrained(name: str, head: Head, device: torch.device, folder_state: Any) -> Model:
    with _loading(name) as options:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        suitable = head.suits(config)
        if suitable:
            with _quietly():
                tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
                network, report = head.auto_class.from_pretrained(
                    name, dtype=torch.float32, output_loading_info=True, **options
                )
    if not suitable:
        raise MissingHead(
            f"This metric needs {head.description}, and {name} is a {config.model_type} model, "
            "which has none. Choose another model, or a metric for this architecture."
        )
    unused = head.unused_weights
    if missing := sorted(key for key in report["missing_keys"] if not (unused and unused in key)):
        raise MissingHead(
            f"This metric needs {head.description}, but {name} has no trained weights for "
            f"{listing(missing, most=4)}. They would be random, so use a checkpoint that has them."
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UnusableModel(f"{name} has no tokenizer files. Save the tokenizer beside the model.")
    # The hub's cache keeps each commit's files in a folder named after it.
    config_file = cached_file(name, "config.json", revision=options["revision"])
    revision = None if folder_state else Path(str(config_file)).parent.name
    # Unused weights that the checkpoint lacks are random, and differ on every load.
    fingerprint = _fingerprint(network, tokenizer, ignored=report["missing_keys"])
    return Model(network.to(device), tokenizer, name, revision, fingerprint)


def _device(requested: str | None) -> torch.device:
    if requested is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(0, device=requested).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UnusableModel(
            f"The device {requested!r} is not available here. Use cpu, or leave the choice open."
        ) from error


def _fingerprint(network: Any, tokenizer: Any, ignored: Container[str] = ()) -> str:
    """A digest of what decides the scores: class, settings, vocabulary, weights and their dtype."""
    settings = {key: value for key, value in network.config.to_dict().items() if key[0] != "_"}
    vocabulary = sorted(tokenizer.get_vocab().items())
    described = json.dumps([type(network).__name__, settings, vocabulary], default=str)
    digest = hashlib.sha256(described.encode())
    for name, tensor in network.state_dict().items():
        if name in ignored:
            continue
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
        digest.update(tensor.cpu().contiguous().flatten().view(torch.uint8).numpy())
    return digest.hexdigest()


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the report on unused weights, which we check ourselves. Downloads keep their bars."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if had_bars and not os.environ.get("HF_HUB_DISABLE_PROGRESS_BARS"):
        logging.disable_progress_bar()
        enable_progress_bars()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
