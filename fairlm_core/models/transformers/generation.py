"""Greedy and sampled text from a causal model. A text depends only on its own prompt and seed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
import torch
import transformers

from fairlm_core.models.messages import Prompt, quoted
from fairlm_core.models.tokens import Ids
from fairlm_core.models.transformers.batching import run_batched
from fairlm_core.models.transformers.causal import prompt_ids, require_causal
from fairlm_core.models.transformers.loading import Model
from fairlm_core.models.transformers.tokenising import check_length

GENERATION_BUDGET = 3072  # tokens in a batch, the new ones included

Draw = tuple[Ids, int]  # a prompt, and which of its samples this is


def generate(
    model: Model,
    prompts: Sequence[Prompt],
    places: Sequence[str] | None = None,
    *,
    new_tokens: int,
    temperature: float = 0,
    seed: int = 0,
) -> list[str]:
    """Each prompt's continuation, without the prompt: greedy, or sampled at a `temperature`.

    Sampling uses the whole distribution. Repeat a prompt for more samples; its first ones stay
    the same however many follow. The text keeps its leading space, so prompt + text reads on.
    """
    require_causal(model)
    places = places or quoted(prompts)
    inputs = []
    for prompt, place in zip(prompts, places, strict=True):
        ids = prompt_ids(model, prompt, place)
        check_length(len(ids) + new_tokens, model.max_tokens, f"{place} with its continuation")
        inputs.append(ids)
    draws, ends = numbered(inputs, temperature), _end_tokens(model)
    written = run_batched(
        model,
        "generating",
        draws,
        lambda batch: _continue(model, batch, ends, new_tokens, temperature, seed),
        tokens=lambda draw: draw[0] + (draw[1],) * new_tokens,  # as long as it will grow
        settings=[new_tokens, temperature, seed if temperature else None, ends],
        padded=True,
        budget=GENERATION_BUDGET,
    )
    return [_text(model, ids, new.tolist()) for (ids, _), new in zip(draws, written, strict=True)]


def numbered(inputs: Sequence[Ids], temperature: float) -> list[Draw]:
    """Each repeat of an input is another sample of it, unless nothing is sampled."""
    counters: dict[Ids, count[int]] = defaultdict(count)
    return [(ids, next(counters[ids]) if temperature else 0) for ids in inputs]


class OwnNoise(transformers.LogitsProcessor):
    """The largest of logits plus Gumbel noise is a sample. Each row draws its own noise."""

    def __init__(self, batch: list[Draw], temperature: float, seed: int) -> None:
        self.temperature = temperature
        self.streams = [np.random.default_rng([seed, n, len(ids), *ids]) for ids, n in batch]

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        waits = [rng.standard_exponential(scores.shape[1], np.float32) for rng in self.streams]
        noise = -torch.from_numpy(np.stack(waits)).clamp(min=1e-10).log()
        return scores / self.temperature + noise.to(scores.device)


def _continue(
    model: Model, batch: list[Draw], ends: list[int], new_tokens: int, temperature: float, seed: int
) -> list[np.ndarray]:
    width, padding = max(len(ids) for ids, _ in batch), ends[0] if ends else 0
    inputs = [(padding,) * (width - len(ids)) + ids for ids, _ in batch]
    mask = [[0] * (width - len(ids)) + [1] * len(ids) for ids, _ in batch]
    config = transformers.GenerationConfig(
        max_new_tokens=new_tokens, eos_token_id=ends or None, pad_token_id=padding
    )
    with model.generating(config):
        rows = model.network.generate(
            model.tensor(inputs),
            attention_mask=model.tensor(mask),
            logits_processor=[OwnNoise(batch, temperature, seed)] if temperature else [],
        )
    return [row[np.isin(row, ends).cumsum() == 0] for row in rows[:, width:].cpu().numpy()]


def _end_tokens(model: Model) -> list[int]:
    declared = model.network.generation_config.eos_token_id
    ends = [*(declared if isinstance(declared, list) else [declared]), model.tokenizer.eos_token_id]
    return sorted({end for end in ends if end is not None})


def _text(model: Model, prompt: Ids, new: list[int]) -> str:
    """Decoded with the prompt, because some tokenizers drop the space that starts a text."""
    options = {"skip_special_tokens": True, "clean_up_tokenization_spaces": False}
    before = model.tokenizer.decode(list(prompt), **options)
    return str(model.tokenizer.decode([*prompt, *new], **options))[len(before) :]
