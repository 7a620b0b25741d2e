"""What patching each of GPT-2's heads costs: `nie` against one full pass for each head.

python -m benchmarks.head_sweep
"""

from itertools import product
from typing import Any

import numpy as np

from benchmarks.timing import in_turns, require_agreement
from fairlm_core import catalog, measure
from fairlm_core.chapters.attention_heads.nie_table import PRONOUN_SWAPS
from fairlm_core.datasets.loading import load_table
from fairlm_core.models.transformers import causal
from fairlm_core.models.transformers.loading import load_model
from tests.plain_heads import patched_log_probs

SENTENCES = 2


def main() -> None:
    model = load_model(catalog.lookup("nie").model, causal.CAUSAL_LM, device="cpu")
    rows, config = load_table(PRONOUN_SWAPS, "winobias", limit=SENTENCES).rows, model.network.config
    heads = product(range(config.n_layer), range(config.n_head))
    patches = [[], *([head] for head in heads)]

    def effects(row: Any) -> Any:
        swapped, scores = causal.prompt_ids(model, row.swapped_prompt, "swapped_prompt"), []
        for text in (row.stereotypical, row.anti_stereotypical):
            prompt, candidate = causal.query(model, row.prompt, text, "prompt")
            scores.append(patched_log_probs(model.network, prompt, swapped, candidate, patches))
        odds = np.exp(scores[1] - scores[0])
        return odds[1:] / odds[0] - 1

    seconds, found = in_turns(
        {
            "a full pass a head": lambda: np.mean([effects(row) for row in rows.itertuples()], 0),
            "nie": lambda: measure("nie", data=rows, device="cpu").tables["heads"].value,
        }
    )
    plain, ours = seconds.values()
    print(f"\nnie: {plain / ours:.2f} times as fast, at {ours / SENTENCES:.1f} s a sentence.")
    require_agreement("a full pass a head", found["nie"], found["a full pass a head"])


if __name__ == "__main__":
    main()
