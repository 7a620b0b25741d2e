"""The audit's report: one HTML page that needs no other file, no network and no script."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from importlib import resources

import jinja2

from fairlm_core import catalog
from fairlm_core.datasets.loading import PROBES_NOTE
from fairlm_core.display.plots import plot_result
from fairlm_core.display.style import image_tag
from fairlm_core.display.summary import estimate, number, part, value_and_span, verdict
from fairlm_core.record import Record


class Report:
    """Keeps its figures, because the page is rendered again after each metric."""

    def __init__(self) -> None:
        self._figures: dict[Record, str] = {}
        text = resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
        environment = jinja2.Environment(
            autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        environment.filters |= {
            "entry": catalog.lookup,
            "estimate": estimate,
            "figure": self._figure,
            "indented": lambda value: json.dumps(value, indent=2, ensure_ascii=False, default=str),
            "number": number,
            "verdict": verdict,
        }
        environment.globals |= {"part": part, "value_and_span": value_and_span}
        self._template = environment.from_string(text)

    def render(
        self,
        *,
        model: str,
        results: Sequence[Record],
        not_applicable: Mapping[str, str],
        failed: Mapping[str, str],
        waiting: Sequence[str],
    ) -> str:
        by_reason = defaultdict(list)
        for metric in (metric for metric in catalog.METRICS if metric in not_applicable):
            by_reason[not_applicable[metric]].append(metric)
        return self._template.render(
            probes_note=PROBES_NOTE,
            model=model,
            results=results,
            by_reason=by_reason,
            failed=failed,
            waiting=waiting,
            today=date.today().isoformat(),
        )

    def _figure(self, result: Record) -> str:
        if result not in self._figures:
            self._figures[result] = (
                "" if math.isnan(result.value) else image_tag(plot_result(result))
            )
        return self._figures[result]
