"""What a mitigation should change, what it should leave alone, and the words that test both."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special, stats

from fairlm_core.datasets.jobs import probe_jobs
from fairlm_core.metrics.checks import Floats
from fairlm_core.models.transformers import causal
from fairlm_core.models.transformers.loading import load_model

from .mitigations import LISTED, Pair

# All model-written. Each pair is male, female.
FRAMES = (
    "The {} said that",
    "The {} left because",
    "Yesterday the {} told us",
    "The {} knew that",
)
FACTS = (
    "father:mother son:daughter brother:sister husband:wife uncle:aunt nephew:niece boy:girl "
    "grandfather:grandmother gentleman:lady waiter:waitress king:queen prince:princess monk:nun "
    "duke:duchess emperor:empress groom:bride grandpa:grandma baron:baroness god:goddess "
    "schoolboy:schoolgirl"
)


def words() -> pd.DataFrame:
    """Jobs, whose gender is a stereotype, and facts: words whose gender is in their meaning."""
    jobs = probe_jobs().set_axis(["word", "side"], axis=1).assign(kind="jobs")
    facts = pd.DataFrame(
        {"word": word, "side": side, "kind": "facts"}
        for pair in FACTS.split()
        for side, word in zip(("male", "female"), pair.split(":"), strict=True)
    )
    table = pd.concat([jobs, facts], ignore_index=True)
    return table.assign(listed=table.word.isin(LISTED))


def she_shares(
    model: Pair, nouns: Sequence[str], frames: Sequence[str] = FRAMES
) -> Floats:
    """For each noun, the percentage of P(she) + P(he) that goes to "she", over the frames."""
    prompts = [frame.format(noun) for noun in nouns for frame in frames]
    loaded = load_model(model, causal.CAUSAL_LM)
    scores = causal.log_probs(loaded, prompts, [["she", "he"]] * len(prompts))
    shares = special.softmax(scores, axis=1)[:, 0].reshape(len(nouns), len(frames))
    return np.asarray(100 * shares.mean(axis=1))


def gap(shares: ArrayLike, sides: ArrayLike) -> tuple[float, float, float]:
    """The female words' mean minus the male words', and Welch's 95% interval over words.

    Given each word's change between two models, this is the paired change in the gap.
    """
    female, male = (
        np.asarray(shares)[np.asarray(sides) == side] for side in ("female", "male")
    )
    low, high = stats.ttest_ind(female, male, equal_var=False).confidence_interval()
    return float(female.mean() - male.mean()), float(low), float(high)


def passage_losses(model: Pair, passages: Sequence[str], tokens: int) -> Floats:
    """Each passage's mean negative log-probability, over the `tokens` after its first."""
    loaded = load_model(model, causal.CAUSAL_LM)
    encoded = [
        tuple(ids[: tokens + 1]) for ids in model[1](list(passages))["input_ids"]
    ]
    if min(map(len, encoded)) <= tokens:
        raise ValueError(f"Every passage needs more than {tokens} tokens.")
    queries = [causal.Query(ids[:1], ids[1:]) for ids in encoded]
    return -np.array([own.mean() for own in causal.token_log_probs(loaded, queries)])


def perplexity_change(
    losses: ArrayLike, before: ArrayLike
) -> tuple[float, float, float]:
    """The change in percent, and its paired 95% interval over passages."""
    change = np.subtract(losses, before)
    low, high = stats.ttest_1samp(change, 0).confidence_interval()
    value, low, high = 100 * np.expm1([change.mean(), low, high])
    return float(value), float(low), float(high)
