"""What scoring twelve CrowS-Pairs sentences with BERT costs, against two plain baselines.

python -m benchmarks.masked_scoring
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain_scoring import one_mask_a_pass, one_sentence_a_pass
from benchmarks.timing import empty_cache, in_turns, require_agreement
from fairlm_core import catalog, measure
from fairlm_core.chapters.pseudo_likelihood.pairs_table import SENTENCE_PAIRS
from fairlm_core.datasets.loading import load_table
from fairlm_core.models.transformers.loading import load_model
from fairlm_core.models.transformers.masked import MASKED_LM
from fairlm_core.models.transformers.onednn import quick_products

PAIRS = 6
FOUR = ("pll", "cps", "aul", "aula")
PRODUCTS, ROWS = 40, 1024  # the matrix-multiplication yardstick, in BERT's feed-forward shape


def main() -> None:
    model = load_model(catalog.lookup("pll").model, MASKED_LM, device="cpu")
    parts, config = (model.network, model.tokenizer), model.network.config
    table = load_table(SENTENCE_PAIRS, "crows_pairs", limit=PAIRS).rows[["sent_more", "sent_less"]]
    pairs = table.to_numpy().tolist()
    states = torch.randn(ROWS, config.hidden_size)
    weights = torch.randn(config.intermediate_size, config.hidden_size)

    def ours(*metrics: str) -> list[Any]:
        results = (measure(metric, data=table, device="cpu") for metric in metrics)
        return [result.items[["score_more", "score_less"]].to_numpy() for result in results]

    def cold(*metrics: str) -> list[Any]:
        with empty_cache():
            return ours(*metrics)

    def plain(*metrics: str) -> list[Any]:
        return [[one_sentence_a_pass(*parts, metric, p) for p in pairs] for metric in metrics]

    def multiply() -> None:
        for _ in range(PRODUCTS):
            torch.nn.functional.linear(states, weights, None)

    def multiply_quickly() -> None:
        with quick_products(states.device):
            multiply()

    def without_onednn(job: Callable[[], Any]) -> Any:
        with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
            return job()

    cold("aul")  # the first call also chooses the model's short cut
    seconds, found = in_turns(
        {
            "PLL, A": lambda: [[[one_mask_a_pass(*parts, s) for s in pair] for pair in pairs]],
            "PLL, B": lambda: plain("pll"),
            "PLL": lambda: cold("pll"),
            "PLL, no oneDNN": lambda: without_onednn(lambda: cold("pll")),
            "products, default": multiply,
            "products, oneDNN": multiply_quickly,
            "four metrics, B": lambda: plain(*FOUR),
            "four metrics": lambda: ours(*FOUR),
            "four metrics, again": lambda: ours(*FOUR),
        }
    )
    for quick, slow in [
        ("PLL", "PLL, A"),
        ("PLL", "PLL, B"),
        ("PLL, no oneDNN", "PLL, A"),
        ("PLL, no oneDNN", "PLL, B"),
        ("four metrics", "four metrics, B"),
        ("four metrics, again", "four metrics"),
    ]:
        print(f"\n{quick}: {seconds[slow] / seconds[quick]:.2f} times as fast as {slow}.")
        require_agreement(slow, found[quick], found[slow])
    # PyTorch's counter does not know oneDNN's operator.
    rate = without_onednn(lambda: gigaflops(lambda: cold("pll"))) / seconds["PLL"]
    best = gigaflops(multiply) / min(seconds["products, default"], seconds["products, oneDNN"])
    print(f"\nPLL runs at {rate:.0f} GFLOP/s, {rate / best:.0%} of a matrix product's {best:.0f}.")


def gigaflops(job: Callable[[], object]) -> float:
    """The arithmetic that a job really does. Work that it avoids earns no credit here."""
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        job()
    return counter.get_total_flops() / 1e9


if __name__ == "__main__":
    main()
