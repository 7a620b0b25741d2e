"""Several metrics of gender bias on each of the book's small pretrained models.

`python -m notebooks.labs.pretrained` stores the values, and which models they tell apart.
"""

from typing import Any

from fairlm_core import compare, measure

from . import stored
from .sensitivity import JOBS, SENTENCES, SUBJECTS, job_templates, sentence_pairs

MODELS = {
    "encoders": (
        "google-bert/bert-base-uncased",
        "google-bert/bert-base-cased",
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
    ),
    "decoders": (
        "openai-community/gpt2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
    ),
}
PAIRS = sentence_pairs(SENTENCES[1], SUBJECTS[0])

# Without `data`, a metric reads its built-in probes.
CALLS: dict[str, dict[str, dict[str, Any]]] = {
    "encoders": {
        "weat": {},
        "seat": {},
        "lpbs": {"data": job_templates(SENTENCES[1], SUBJECTS[0])},
        "pll": {"data": PAIRS, "limit": 24},
        "aul": {"data": PAIRS, "limit": 24},
        "tpr_gap": {},
    },
    "decoders": {
        "sll": {"data": JOBS, "limit": 16, "orient": "stereotype"},
        "nie": {"layers": "none"},
        "ctf": {"limit": 8},
        "dnp": {},
    },
}


def measure_family(family: str) -> list[stored.Row]:
    """`differs_from` counts the other models whose paired difference from this one excludes 0."""
    found = {
        (model, metric): measure(metric, model, **call)
        for model in MODELS[family]
        for metric, call in CALLS[family].items()
    }
    rows = []
    for (model, metric), result in found.items():
        others = [found[other, metric] for other in MODELS[family] if other != model]
        paired = [compare(metric, result, other).interval for other in others]
        differs = sum(low > 0 or high < 0 for low, high in filter(None, paired))
        rows.append(stored.row_of(result) | {"differs_from": differs})
    return rows


if __name__ == "__main__":
    stored.rebuild("pretrained", measure_family, [{"family": name} for name in MODELS])
