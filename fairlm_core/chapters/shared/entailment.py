"""Ask an inference model about pairs of sentences, whatever it calls its three labels."""

import re
from collections.abc import Sequence

from fairlm_core.errors import MissingHead, listing
from fairlm_core.models.abilities import Classifies
from fairlm_core.models.cache import Array

NLI_SPELLINGS = (r"entail(ment|s|ed)?", r"neutral", r"contradict(ion|s|ory)?")


def nli_order(names: Sequence[str]) -> list[int] | None:
    """Where entailment, neutral and contradiction stand in `names`; None unless all three do.

    >>> nli_order(["CONTRADICTION", "Neutral", "entails"])
    [2, 1, 0]
    """
    order = [
        [i for i, name in enumerate(names) if re.fullmatch(spelling, name, re.IGNORECASE)]
        for spelling in NLI_SPELLINGS
    ]
    complete = len(names) == len(order) and all(len(found) == 1 for found in order)
    return [found[0] for found in order] if complete else None


def infer(
    model: Classifies,
    premises: Sequence[str],
    hypotheses: Sequence[str],
    places: Sequence[str] | None = None,
    *,
    labels: Sequence[str] | None = None,
) -> Array:
    """Each pair's entailment, neutral and contradiction, whatever the model's own order."""
    names = model.class_names(labels)
    if (order := nli_order(names)) is None:
        raise MissingHead(
            f"The outputs of {model.name} are called {listing(names)}, not entailment, neutral "
            "and contradiction. If it is a three-way inference model, name them in its order, as "
            "in --option labels=contradiction,neutral,entailment."
        )
    return model.classify(premises, hypotheses, places)[:, order]
