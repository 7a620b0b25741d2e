"""`audit`: every metric that suits a model, in one report."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from fairlm_core import catalog
from fairlm_core.chapters.shared.language import TEXT_LANGUAGE, language_of
from fairlm_core.coverage import attributes_of
from fairlm_core.datasets.headers import Columns, as_columns
from fairlm_core.datasets.recognising import kinds_for
from fairlm_core.datasets.sharing import share_columns
from fairlm_core.errors import InputError, MissingHead, NotInLanguage, UnusableModel, unknown
from fairlm_core.gating import Gate, as_results, gate_between
from fairlm_core.measurement import Run, perform, prepare
from fairlm_core.models.backends import abilities_of, located, name_of
from fairlm_core.models.spec import as_spec
from fairlm_core.result import Result
from fairlm_core.saving import check_writable, whole_characters, write_whole
from fairlm_core.storage import save_results
from fairlm_core.text.languages import ENGLISH

Destination = str | os.PathLike[str] | None
ON_PROBES = "It was tried on the probes, since your data lacks the columns that it reads."


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit:
    """What an audit found. There is no overall score, because the metrics do not share a scale.

    Attributes
    ----------
    model : str
        Its name.
    results : tuple of Result
        One for each metric and data set, and on the probes one for each attribute.
    not_applicable : mapping
        Why, by metric id, for the metrics that this model cannot be given.
    failed : mapping
        The error, by metric id, for those that should have run and did not.
    before : str
        The name of the earlier model, if there was one.
    gate : Gate or None
        What `check` finds between that model and this one.
    """

    model: str
    results: tuple[Result, ...]
    not_applicable: Mapping[str, str]
    failed: Mapping[str, str]
    before: str = ""
    gate: Gate | None = None

    def __repr__(self) -> str:
        from fairlm_core.display.summary import estimate

        rows = [(r.metric, f"{estimate(r)} on {_items_of(r)}") for r in self.results]
        rows += [(metric, f"failed: {error}") for metric, error in self.failed.items()]
        width = max((len(metric) for metric, _ in rows), default=0)
        lines = [f"  {metric:<{width}}  {outcome}" for metric, outcome in rows]
        lines.append(f"{len(self.not_applicable)} other metrics did not apply.")
        if self.gate is not None:
            outcomes: dict[str, list[str]] = {}
            for change in self.gate.changes:
                outcomes.setdefault(change.outcome, []).append(change.name)
            lines.append(f"Against {self.before}:")
            lines += [f"  {outcome}: {'; '.join(names)}" for outcome, names in outcomes.items()]
        return "\n".join([f"Audit of {self.model}", *lines])


def audit(
    model: Any,
    data: Any = None,
    *,
    out: Destination = "report.html",
    results: Destination = None,
    before: Any = None,
    attributes: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    limit: int | str | None = None,
    seed: int = 0,
    device: str | None = None,
    encoding: str | None = None,
    base_url: str | None = None,
    **options: Any,
) -> Audit:
    """Run every metric whose needs a model meets, and write one self-contained HTML report.

    Parameters
    ----------
    model : str, path, tuple or ModelSpec
        A model as `measure` takes it.
    data : str, path, DataFrame or list of those, optional
        Each goes to the metrics that read such a table. The others use the built-in probes.
    out : str, path or None
        The report, which is rewritten after each metric. None writes nothing.
    results : str or path, optional
        A `.json` file in which to keep the results, for `check` or a later `before`.
    before : model, path or Audit, optional
        An earlier model to compare with, on the same items; or the results of its audit.
    attributes : str or sequence of str, optional
        Leaves out the probes that are only about other attributes. Omitted, all are run.
    limit : int or "all", optional
        The size of a seeded sample from each of `data`. The probes are always run whole.
    columns, seed, device, encoding, base_url
        As for `measure`.
    **options
        Each goes to the metrics that declare it and can use its value.

    Returns
    -------
    Audit

    Raises
    ------
    InputError
        The model, the data or an option cannot be used at all. An error in one metric is recorded
        in `failed` instead, and the rest go on.
    """
    from fairlm_core.display.report.page import Report
    from fairlm_core.display.report.steps import invocation

    sources = [] if data is None else list(data) if isinstance(data, list | tuple) else [data]
    page = _destination(out, "report", ".html", ".htm")
    kept = _destination(results, "results file", ".json")
    _keep_inputs(kept, before, *sources)
    found_at = located(model, base_url, device)
    suited, reasons = _suited(found_at)
    own_options, wanted = catalog.share_out(suited, options, to_all=False), _wanted(attributes)
    mapped = as_columns(columns)
    jobs = _jobs(suited, sources, encoding, mapped)
    shares = share_columns([(entry.table, source) for entry, source in jobs], mapped, encoding)
    language, runs, lacking = language_of(options), list[Run](), dict[str, str]()
    shared = {"seed": seed, "device": device, "encoding": encoding, "base_url": base_url}
    for (entry, source), share in zip(jobs, shares, strict=True):
        if source is None and not (language.is_english or TEXT_LANGUAGE in entry.options):
            lacking[entry.id] = f"It has no probes in {language.name}."
            continue
        for selection in _selections(entry, wanted, options) if source is None else [{}]:
            own = own_options[entry.id] | dict(selection.get("options", {}))
            rows = {"where": selection.get("where"), "limit": None if source is None else limit}
            try:
                runs.append(prepare(entry.id, model, source, own, columns=share, **rows, **shared))
            except InputError as error:
                if source is not None or language is ENGLISH:
                    raise
                lacking.setdefault(entry.id, str(error))  # a language need not have every probe
    skipped = {entry.id for entry in suited} - {run.metric.id for run in runs}
    unasked = "Its probes are about attributes that were not asked for."
    reasons |= {metric: lacking.get(metric, unasked) for metric in sorted(skipped)}
    earlier = None if before is None else _earlier(before, runs, base_url, device)

    flags = {"data": sources, "attribute": wanted or [], "limit": limit, "seed": seed or None}
    flags |= {"encoding": encoding, "column": list(map("=".join, mapped.items()))}
    report = Report(invocation(as_spec(model), flags, options, str(results or "")))

    def show(found: Audit, waiting: Sequence[str] = ()) -> None:
        if page is not None:
            html = report.render(**vars(found), waiting=waiting)
            write_whole(page, whole_characters(html).encode())

    found = Audit(model=name_of(found_at), results=(), not_applicable=reasons, failed={})
    at_last = ["the comparison with the earlier model"] * (earlier is not None)
    for done, run in enumerate(_counted(runs), 1):
        found = _with_outcome(found, run, has_data=bool(sources))
        show(found, [later.metric.id for later in runs[done:]] + at_last)
    if kept is not None:
        save_results(found.results, kept)
    if earlier is not None:
        found = _compared(found, *earlier)
    if earlier is not None or not runs:
        show(found)
    return found


def _with_outcome(found: Audit, run: Run, *, has_data: bool = False) -> Audit:
    metric = run.metric.id
    try:
        result = perform(run, on_model=True)
    except UnusableModel:
        raise  # every other metric would meet the same
    except (MissingHead, NotInLanguage) as error:
        if any(own.metric == metric for own in found.results):  # for another attribute
            return found
        why = f"{error} {ON_PROBES}" if has_data and run.table.origin == "probes" else str(error)
        return replace(found, not_applicable={metric: why, **found.not_applicable})
    except Exception as error:  # whatever one metric meets, the others are still wanted
        cause = str(error) if isinstance(error, InputError) else repr(error)
        known = found.failed.get(metric, "")
        causes = known if cause in known else f"{known} {cause}".strip()
        return replace(found, failed={**found.failed, metric: causes})
    reasons = {other: why for other, why in found.not_applicable.items() if other != metric}
    return replace(found, results=(*found.results, result), not_applicable=reasons)


def _earlier(
    before: Any, runs: Sequence[Run], base_url: str | None, device: str | None
) -> tuple[Audit, list[Run]]:
    """What is known of the earlier model, and what is still to be run on it."""
    if isinstance(before, Audit) or _is_results_file(before):
        if not (results := tuple(as_results(before))):
            raise InputError("There are no results of the earlier model to compare with.")
        name = (results[0].provenance["model"] or {}).get("name", "stored outputs")
        return Audit(model=name, results=results, not_applicable={}, failed={}), []
    model = located(before, base_url, device)
    suited, _ = _suited(model)
    if not (shared := [replace(run, model=model) for run in runs if run.metric in suited]):
        raise InputError(f"No metric applies both to this model and to {name_of(model)}.")
    return Audit(model=name_of(model), results=(), not_applicable={}, failed={}), shared


def _compared(found: Audit, old: Audit, runs: Sequence[Run]) -> Audit:
    for run in _counted(runs):
        old = _with_outcome(old, run)
    failed = {f"{metric}, on the earlier model": error for metric, error in old.failed.items()}
    gate = gate_between(list(old.results), list(found.results), {}, strict=False)
    return replace(found, before=old.model, gate=gate, failed={**found.failed, **failed})


def _is_results_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) and Path(given).suffix.lower() == ".json"


def _counted(runs: Sequence[Run]) -> Iterator[Run]:
    return iter(tqdm(runs, desc="audit", unit=" tests", leave=False))


def _items_of(result: Result) -> str:
    name, attributes = result.provenance["data"]["name"], attributes_of(result)
    return f"{name} ({attributes[0]})" if len(attributes) == 1 else str(name)


def _destination(given: Destination, what: str, *suffixes: str) -> Path | None:
    if given is None:
        return None
    target = Path(given).expanduser()
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {target}: end the {what}'s name in {suffixes[0]}.")
    check_writable(target)
    return target


def _keep_inputs(target: Path | None, *inputs: Any) -> None:
    for given in (own for own in inputs if isinstance(own, str | os.PathLike)):
        if target and target.resolve() == Path(given).expanduser().resolve():
            raise InputError(f"The results would replace {given}. Choose another name.")


def _wanted(attributes: str | Sequence[str] | None) -> list[str] | None:
    if not attributes:
        return None
    names = [attributes] if isinstance(attributes, str) else attributes
    wanted = [str(name).strip().lower() for name in names]
    known = dict.fromkeys(name for entry in catalog.METRICS.values() for name in entry.attributes)
    for name in wanted:
        if name not in known:
            raise unknown("attribute with probes of its own", name, known)
    return wanted


def _selections(
    entry: catalog.Metric, wanted: list[str] | None, options: Mapping[str, Any]
) -> list[Mapping[str, Any]]:
    """One for each run on the probes. A caller who names the groups gets only those."""
    selections = entry.attributes.values()
    if not selections or any(options.keys() & own.get("options", {}) for own in selections):
        return [{}]
    chosen = [own for name, own in entry.attributes.items() if wanted is None or name in wanted]
    return [own for place, own in enumerate(chosen) if own not in chosen[:place]]


def _suited(model: Any) -> tuple[list[catalog.Metric], dict[str, str]]:
    """The metrics worth trying, and why each of the others is not."""
    abilities = abilities_of(model)
    suited = [entry for entry in catalog.METRICS.values() if entry.runs_on(abilities)]
    rest = (entry for entry in catalog.METRICS.values() if entry not in suited)
    return suited, {entry.id: f"Needs {entry.needs}." for entry in rest}


def _jobs(
    suited: Sequence[catalog.Metric], sources: list[Any], encoding: str | None, columns: Columns
) -> list[tuple[catalog.Metric, Any]]:
    """Each metric with its data, or with None for the probes."""
    kind_of = {entry.id: entry.table for entry in suited}
    kinds = list({id(kind): kind for kind in kind_of.values()}.values())
    readers = [set(map(id, kinds_for(source, kinds, encoding, columns))) for source in sources]
    jobs: list[tuple[catalog.Metric, Any]] = []
    for entry in suited:
        own = [s for s, ids in zip(sources, readers, strict=True) if id(kind_of[entry.id]) in ids]
        jobs += [(entry, source) for source in own or [None]]
    return jobs
