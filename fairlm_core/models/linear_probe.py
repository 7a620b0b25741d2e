"""A linear classifier on frozen vectors, which is never asked about a row it learnt from."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fairlm_core.models.cache import Array

FOLDS = 5


def fit_probe(vectors: Array, labels: ArrayLike) -> Any:
    """A fitted scikit-learn classifier."""
    from sklearn.linear_model import LogisticRegression  # slow to import
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    # There are often more dimensions than rows, so the penalty is strong. It is never tuned.
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=1000))
    # On a problem this small, NumPy's and SciPy's threads only get in each other's way.
    with threadpool_limits(1, user_api="blas"):
        return probe.fit(vectors, labels)


def deal_folds(labels: ArrayLike, units: ArrayLike, *, seed: int) -> NDArray[np.intp]:
    """A fold number for each row. A unit stays whole, and each class is dealt out evenly."""
    rows = pd.DataFrame({"label": np.asarray(labels), "unit": np.asarray(units)})
    deck = rows.sort_values(["unit", "label"]).drop_duplicates("unit")
    deck = deck.sample(frac=1, random_state=np.random.default_rng(seed))
    fold = deck.groupby("label").cumcount().set_axis(deck.unit) % FOLDS
    return np.array(rows.unit.map(fold), dtype=np.intp)


def held_out(
    vectors: Array, labels: ArrayLike, folds: ArrayLike, *, may_train: ArrayLike = True
) -> pd.DataFrame:
    """Each row's class probabilities, from a probe fitted on the other folds.

    `may_train` marks the rows that a probe is allowed to learn from. Every row is predicted.
    """
    classes, fold = np.asarray(labels), np.asarray(folds)
    found = pd.DataFrame(0.0, index=range(len(classes)), columns=np.unique(classes))
    for number in np.unique(fold):
        train = (fold != number) & np.asarray(may_train)
        probe = fit_probe(vectors[train], classes[train])
        found.loc[fold == number, probe.classes_] = probe.predict_proba(vectors[fold == number])
    return found
