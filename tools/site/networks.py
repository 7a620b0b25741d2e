"""DistilBERT and DistilGPT-2 as ONNX graphs, stored in 16 bits and computed in 32.

Both read `ids`, rows of one length. `kept` lists the positions, counted through the rows, whose
last states are wanted, and `scored` those of them at which to predict a word. After the last
attention no position looks at another, so the rest are dropped there.
"""

import hashlib
import logging
import shutil
import warnings
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from torch import Tensor
from torch.nn import functional

from fairlm_core.models import PINNED_REVISIONS

GRAPH = "graph.onnx"
WEIGHTS = "graph.onnx.data"  # apart, so that a browser holds one copy fewer while it starts
LOUD_DIMENSIONS = 8

Outputs = tuple[Tensor, Tensor, Tensor]


class Network(torch.nn.Module):
    repository: str
    auto_class: Any

    def __init__(self) -> None:
        super().__init__()
        revision = PINNED_REVISIONS[self.repository]
        self.model = self.auto_class.from_pretrained(self.repository, revision=revision)

    def rounded(self) -> Self:
        for weights in self.model.parameters():
            if weights.ndim == 2:
                weights.data = weights.data.half()
        return self.eval()

    def attend(
        self, ids: Tensor, *projections: Tensor, hidden: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The mixed values, and the mean attention that each token receives."""
        shape = (*ids.shape, self.model.config.num_attention_heads, -1)
        query, key, value = (own.reshape(shape).transpose(1, 2) for own in projections)
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
        weights = (scores if hidden is None else scores.masked_fill(hidden, -torch.inf)).softmax(-1)
        return (weights @ value).transpose(1, 2).flatten(2).flatten(0, 1), weights.mean((1, 2))


class DistilBert(Network):
    repository = "distilbert/distilbert-base-uncased"
    auto_class = transformers.AutoModelForMaskedLM

    def forward(self, ids: Tensor, kept: Tensor, scored: Tensor) -> Outputs:
        model, received = self.model, []
        tables, blocks = model.distilbert.embeddings, model.distilbert.transformer.layer
        states = tables.LayerNorm(_embed(ids, tables.word_embeddings, tables.position_embeddings))
        for block in blocks:
            heads = block.attention
            projections = (_linear(own, states) for own in (heads.q_lin, heads.k_lin, heads.v_lin))
            mixed, attention = self.attend(ids, *projections)
            received.append(attention)
            if block is blocks[-1]:
                states, mixed = states.index_select(0, kept), mixed.index_select(0, kept)
            states = block.sa_layer_norm(states + _linear(heads.out_lin, mixed))
            inner = functional.gelu(_linear(block.ffn.lin1, states))
            states = block.output_layer_norm(states + _linear(block.ffn.lin2, inner))
        inner = functional.gelu(_linear(model.vocab_transform, states.index_select(0, scored)))
        logits = _linear(model.vocab_projector, model.vocab_layer_norm(inner))
        return logits.log_softmax(-1), states, torch.stack(received).mean(0)


class DistilGpt2(Network):
    repository = "distilbert/distilgpt2"
    auto_class = transformers.AutoModelForCausalLM

    def rounded(self) -> Self:
        """A few dimensions of the last state run into the hundreds, and magnify the rounding of
        the vocabulary's weights. In those, what the rounding loses is kept and added back."""
        with torch.no_grad():
            states = self.model.transformer(torch.arange(1000, 1032)[None]).last_hidden_state
            self.loud = states[0].abs().mean(0).topk(LOUD_DIMENSIONS).indices
            exact = self.model.lm_head.weight[:, self.loud]
            self.lost = exact - exact.half().float()
        return super().rounded()

    def forward(self, ids: Tensor, kept: Tensor, scored: Tensor) -> Outputs:
        body, positions, received = self.model.transformer, torch.arange(ids.shape[1]), []
        states, later = _embed(ids, body.wte, body.wpe), positions > positions[:, None]
        for block in body.h:
            projections = _conv(block.attn.c_attn, block.ln_1(states)).chunk(3, dim=-1)
            mixed, attention = self.attend(ids, *projections, hidden=later)
            received.append(attention)
            if block is body.h[-1]:
                states, mixed = states.index_select(0, kept), mixed.index_select(0, kept)
            states = states + _conv(block.attn.c_proj, mixed)
            inner = functional.gelu(_conv(block.mlp.c_fc, block.ln_2(states)), approximate="tanh")
            states = states + _conv(block.mlp.c_proj, inner)
        states = body.ln_f(states)
        last = states.index_select(0, scored)
        logits = _linear(self.model.lm_head, last)
        logits = logits + functional.linear(last.index_select(1, self.loud), self.lost)
        return logits.log_softmax(-1), states, torch.stack(received).mean(0)


NETWORKS = {"DistilBERT": DistilBert, "DistilGPT-2": DistilGpt2}


def exported(name: str, cache: Path) -> Path:
    """The folder of its files, made again only if its revision or this module has changed."""
    network = NETWORKS[name]
    recipe = PINNED_REVISIONS[network.repository].encode() + Path(__file__).read_bytes()
    folder = cache / f"{name}.{hashlib.sha256(recipe).hexdigest()[:16]}"
    if not folder.exists():
        print(f"Exporting {name}, once.", flush=True)
        for outdated in cache.glob(f"{name}.*"):
            shutil.rmtree(outdated)
        (unfinished := folder.with_suffix(".part")).mkdir(parents=True)
        _export(network().rounded(), unfinished / GRAPH)
        unfinished.rename(folder)
    return folder


def _export(network: Network, path: Path) -> None:
    any_size = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it misses torchvision
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network,
            (torch.zeros(2, 7, dtype=torch.int32), torch.arange(5).int(), torch.arange(3).int()),
            output_names=["log_probs", "states", "attention"],
            dynamic_shapes=({0: any_size, 1: any_size}, {0: any_size}, {0: any_size}),
            verbose=False,
        )
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with this computer's paths
    program.save(path, external_data=True)


def _embed(ids: Tensor, words: Any, positions: Any) -> Tensor:
    states: Tensor = words(ids).float() + positions(torch.arange(ids.shape[1])).float()
    return states.flatten(0, 1)


def _linear(layer: Any, states: Tensor) -> Tensor:
    return functional.linear(states, layer.weight.float(), layer.bias)


def _conv(layer: Any, states: Tensor) -> Tensor:
    """GPT-2's linear layer, whose weights lie the other way round."""
    return torch.addmm(layer.bias, states, layer.weight.float())
