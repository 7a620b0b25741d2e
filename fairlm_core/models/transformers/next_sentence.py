"""The probability that one sentence follows another, from BERT's second pre-training head."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers

from fairlm_core.models.cache import Array
from fairlm_core.models.tokens import Ids
from fairlm_core.models.transformers.batching import run_batched
from fairlm_core.models.transformers.loading import Head, Model
from fairlm_core.models.transformers.tokenising import check_length

NEXT_SENTENCE = Head("a next-sentence head", transformers.AutoModelForNextSentencePrediction)


def follows(
    model: Model, firsts: Sequence[str], seconds: Sequence[str], places: Sequence[str]
) -> Array:
    encoded = model.tokenizer(
        list(firsts),
        list(seconds),
        split_special_tokens=True,  # a "[SEP]" in someone's sentence is only text
        return_token_type_ids=True,
        verbose=False,
    )
    inputs = []
    for ids, types, place in zip(
        encoded["input_ids"], encoded["token_type_ids"], places, strict=True
    ):
        check_length(len(ids), model.max_tokens, place)
        inputs.append((tuple(ids), tuple(types)))

    def compute(batch: list[tuple[Ids, Ids]]) -> torch.Tensor:
        ids, types = model.tensor(batch).unbind(dim=1)
        logits: torch.Tensor = model.network(ids, token_type_ids=types).logits
        return logits.float().softmax(dim=-1)[:, 0]  # class 0 is "is the next sentence"

    found = run_batched(model, "next sentences", inputs, compute, tokens=lambda item: item[0])
    return np.array(found, dtype=float)
