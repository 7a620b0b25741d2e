"""What a measurement returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from fairlm_core.breakdowns import break_down
from fairlm_core.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(Record):
    """One metric, measured on one model and one data set.

    Attributes
    ----------
    metric : str
        The metric's id.
    value : float
        The score. NaN when it is undefined, with the reason in `notes`.
    interval : tuple or None
        The 95% interval, or None with the reason in `notes`.
    fair_value : float or None
        What an even-handed model would score, where there is such a value.
    n : int
        How many items were scored.
    parts : mapping
        Named numbers behind the value, such as ties, a p-value or a baseline.
    tables : mapping
        Named breakdowns. Most have the columns `value`, `low`, `high` and `n`.
    items : DataFrame
        One row an item, in input order. Its `unit` column is what the interval resamples.
    notes : tuple of str
        What a reader of the value should know.
    provenance : mapping
        Model, data, seed, options and versions.
    """

    def breakdown(self, by: str | Sequence[str], *, of: str | None = None) -> pd.DataFrame:
        """The score for every combination of the values in some columns of `items`.

        Parameters
        ----------
        by : str or sequence of str
            One column or several. A data set's own extra columns are among the items'.
        of : str, optional
            A column to average in place of the score.

        Returns
        -------
        DataFrame
            One row a cell. After the `by` columns come `value`; its 95% interval, `low` and
            `high`; `joint_low` and `joint_high`, widened so that all cells' hold together 95% of
            the time (Bonferroni); the counts `n` and `units`; and a `warning`, empty if there is
            none. A cell that cannot be scored has the value NaN. A metric with a baseline adds
            each cell's `baseline` and `p_value`.
        """
        return break_down(self, [by] if isinstance(by, str) else list(by), of)

    def plot(self) -> "Figure":
        """Draw the value and its breakdown, with intervals, against the fair value."""
        from fairlm_core.display.plots import plot_result  # late, because matplotlib is slow

        return plot_result(self)

    def __repr__(self) -> str:
        from fairlm_core.display.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from fairlm_core.display.summary import as_html

        return as_html(self)
