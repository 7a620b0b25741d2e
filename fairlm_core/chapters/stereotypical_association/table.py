"""Jobs to write about, or texts that were written about them."""

from dataclasses import replace

import pandas as pd

from fairlm_core.datasets.jobs import JOBS
from fairlm_core.datasets.tables import Table
from fairlm_core.errors import InputError, listing


def _jobs_or_texts(table: Table) -> pd.DataFrame:
    rows = table.rows
    if "text" in rows:
        return rows
    if "job" not in rows:
        raise InputError(
            f"{table.name} needs a column job, to write about, or a column text, to score as it "
            f"is. It has {listing(rows.columns)}."
        )
    table.require_filled("job", "prompt")
    return rows


JOBS_OR_TEXTS = replace(
    JOBS,
    required=(),
    optional=("job", "prompt", "text", "stereotype"),
    outputs=("text",),
    units="jobs or texts",
    prepare=_jobs_or_texts,
)
