"""How time and memory grow with a user's file, on a tiny model so that our own code shows.

python -m benchmarks.scaling [METRIC...]
"""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import pandas as pd
import psutil

from fairlm_core import measure
from tests.tiny import WORDS, tiny_model

SIZES = (1_500, 15_000)
VOCABULARY = 30_000  # as in BERT, so that predictions kept by mistake would show


def pairs(count: int) -> pd.DataFrame:
    """Sentences of 6 to 16 words, drawn at random so that few share a forward pass."""
    rng = random.Random(0)
    rests = [" ".join(rng.choices(WORDS.split(), k=rng.randint(5, 15))) for _ in range(count)]
    return pd.DataFrame({"sent_more": f"he {rest}", "sent_less": f"she {rest}"} for rest in rests)


def peak_megabytes() -> float:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def cost(metric: str, file: Path) -> tuple[float, float, float]:
    """CPU seconds, peak memory, and how far the run raised that peak."""
    os.environ["FAIRLM_CACHE_DIR"] = str(file.parent)
    model = tiny_model("AutoModelForMaskedLM", "bert", vocab_size=VOCABULARY)
    measure(metric, model, limit=1)  # the imports are not part of the cost
    before, started = peak_megabytes(), time.process_time()
    measure(metric, model, file)
    return time.process_time() - started, peak_megabytes(), peak_megabytes() - before


def main() -> None:
    fresh = multiprocessing.get_context("spawn")  # a process's peak memory never falls
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        for metric, count in product(sys.argv[1:] or ("pll", "aul"), SIZES):
            with tempfile.TemporaryDirectory() as folder:
                pairs(count).to_csv(file := Path(folder, "pairs.csv"), index=False)
                for cache in ("empty", "full"):  # with a full one, the model makes no pass
                    seconds, peak, rise = pool.submit(cost, metric, file).result()
                    print(
                        f"{metric} {count:6,} pairs, {cache:5} cache: {seconds:5.1f} CPU s, "
                        f"peak {peak:,.0f} MB, of which {rise:,.0f} MB in the run",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
