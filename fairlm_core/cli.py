"""The `fairlm` command."""

import io
import json
import math
import shlex
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from fairlm_core import catalog
from fairlm_core.auditing import audit
from fairlm_core.comparison import compare
from fairlm_core.datasets import fetch
from fairlm_core.datasets.loading import probe_rows
from fairlm_core.errors import InputError
from fairlm_core.measurement import measure
from fairlm_core.models.spec import DTYPES, ModelSpec
from fairlm_core.result import Result
from fairlm_core.saving import write_new_table
from fairlm_core.storage import check_destination, save_results, to_json

app = typer.Typer(
    help="Fairness metrics for language models.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
data_app = typer.Typer(help="Get the benchmarks and the built-in probes.", no_args_is_help=True)
app.add_typer(data_app, name="data")

DESCRIBED = "id name equation formula fair_value needs model reading caveat citation baseline"
INTERRUPTED = 130  # the status that Typer exits with on Ctrl-C

AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array and nothing else.")]
Ids = Annotated[
    str, typer.Argument(metavar="ID[,ID...]", help="As in `fairlm list`, or FILE.py for your own.")
]
ModelName = Annotated[str, typer.Argument(help="A hub name, a folder, or a name on the server.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server that has the model.")
]
Data = Annotated[
    str | None, typer.Option(help="A benchmark or a file. Default: the built-in probes.")
]
Where = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only these rows.")
]
Limit = Annotated[str | None, typer.Option(metavar="N|all", help="The size of a seeded sample.")]
Options = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="An option of the metric.")
]
Seed = Annotated[int, typer.Option(help="For samples and intervals.")]
Device = Annotated[str | None, typer.Option(help="Default: the best available.")]
Dtype = Annotated[str | None, typer.Option(help=f"One of {', '.join(DTYPES)}. Default: float32.")]
Revision = Annotated[str | None, typer.Option(help="A branch, tag or commit on the hub.")]
Thinking = Annotated[
    bool, typer.Option("--thinking", help="Let a reasoning model think before it replies.")
]
Encoding = Annotated[str | None, typer.Option(help="Of the file. Default: UTF-8.")]
Out = Annotated[
    Path | None, typer.Option(help="Write the results to FILE.json or the items to FILE.csv.")
]


@app.command("list")
def list_metrics(as_json: AsJson = False) -> None:
    """List the metrics."""
    if as_json:
        print(json.dumps([_describe(entry) for entry in catalog.METRICS.values()], indent=2))
        return
    for chapter in catalog.CHAPTERS.values():
        print(f"{chapter.title} ({chapter.architecture}, {chapter.kind})")
        for entry in catalog.METRICS.values():
            if entry.chapter == chapter:
                fair = "" if entry.fair_value is None else f"fair: {entry.fair_value:.3g}"
                print(f"  {entry.id:<9}{entry.name:<46}{fair}".rstrip())


@app.command("measure")
def measure_metrics(
    ids: Ids,
    model: Annotated[
        str | None, typer.Option(help="A hub name or a folder. Default: the chapter's model.")
    ] = None,
    base_url: BaseUrl = None,
    data: Data = None,
    where: Where = None,
    limit: Limit = None,
    option: Options = None,
    seed: Seed = 0,
    device: Device = None,
    dtype: Dtype = None,
    revision: Revision = None,
    thinking: Thinking = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Measure one or more metrics, each with its 95% interval."""
    shared = _shared(limit, seed, device, encoding, base_url)

    def one(entry: catalog.Metric, **asked: Any) -> Result:
        own = entry.model if (dtype or revision or thinking) and base_url is None else None
        spec = _spec(own if model is None else model, dtype, revision, thinking)
        return measure(entry, spec, where=_conditions(where), **shared, **asked)

    _each_metric(one, ids, data, option, as_json, out)


@app.command("compare")
def compare_models(
    ids: Ids,
    model_a: ModelName,
    model_b: ModelName,
    base_url: BaseUrl = None,
    data: Data = None,
    where: Where = None,
    limit: Limit = None,
    option: Options = None,
    seed: Seed = 0,
    device: Device = None,
    dtype: Dtype = None,
    revision: Revision = None,
    thinking: Thinking = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Score two models on the same items: B minus A, with its paired 95% interval."""
    shared = _shared(limit, seed, device, encoding, base_url)
    a, b = (_spec(model, dtype, revision, thinking) for model in (model_a, model_b))
    both = partial(compare, model_a=a, model_b=b, where=_conditions(where), **shared)
    _each_metric(both, ids, data, option, as_json, out)


@app.command("audit")
def audit_model(
    model: ModelName,
    base_url: BaseUrl = None,
    data: Annotated[
        list[str] | None,
        typer.Option(help="A benchmark or a file, for the metrics that read it. Repeatable."),
    ] = None,
    limit: Limit = None,
    option: Options = None,
    seed: Seed = 0,
    device: Device = None,
    dtype: Dtype = None,
    revision: Revision = None,
    thinking: Thinking = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
    out: Annotated[Path, typer.Option(help="The HTML report.")] = Path("report.html"),
) -> None:
    """Run every metric that applies to a model, and write a report."""
    options: dict[str, Any] = dict(_assignments("--option", option))
    catalog.share_out([*catalog.METRICS.values()], options, to_all=False)  # keeps out `seed=`
    shared = _shared(limit, seed, device, encoding, base_url)
    found = audit(_spec(model, dtype, revision, thinking), data, out=out, **shared, **options)
    print(to_json(found.results) if as_json else found)
    _tell(f"wrote {out}")
    if found.failed or not found.results:
        _tell(f"failed: {', '.join(found.failed)}" if found.failed else "no metric applies.")
        raise typer.Exit(1)


@data_app.command("list")
def list_data() -> None:
    """List the data sets, their size and licence, and whether they are on this computer."""
    for name, files in sorted(fetch.manifest().items()):
        megabytes = sum(file.bytes for file in files.values()) / 1e6
        state = "present" if fetch.is_present(name) else "absent"
        licences = "; ".join(sorted({file.licence for file in files.values()}))
        print(f"{name:<18}{megabytes:6.1f} MB  {state:<9}{licences}")
    print(f"\nKept in {fetch.data_dir()} (set FAIRLM_DATA_DIR to change that).")


@data_app.command("fetch")
def fetch_data(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all of them.")] = None,
) -> None:
    """Download data sets now, or check the ones already here."""
    wanted = {name: fetch.files_of(name) for name in names or sorted(fetch.manifest())}
    failed = []
    for name, files in wanted.items():
        try:
            for file in files:
                fetch.fetch(name, file)
            print(f"{name}: checked, in {fetch.data_dir() / name}")
        except InputError as error:  # one file that has gone must not cost the other data sets
            _tell(str(error))
            failed.append(name)
    if failed:
        raise InputError(f"Could not get {', '.join(failed)}.")


@data_app.command("probes")
def write_probes(
    metric: Annotated[str, typer.Argument(metavar="ID", help="As in `fairlm list`.")],
    out: Annotated[Path, typer.Option(help="A new .csv, .tsv, .xlsx, .json or .jsonl file.")],
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Default: the rows that `measure` takes."),
    ] = None,
) -> None:
    """Write a metric's built-in probes to a file, to start your own table from."""
    entry = _metrics(metric)[0]
    rows = probe_rows(entry.table, _conditions(where))
    write_new_table(rows, out)
    print(f"Wrote {len(rows):,} model-written rows to {out}. Edit them, then run:")
    print(f"  fairlm measure {shlex.quote(metric)} --data {shlex.quote(str(out))}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # notes quote words that a console may lack
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            app(prog_name="fairlm")
    except (InputError, OSError) as error:  # OSError: output redirected to a full disk, say
        _tell(str(error))
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            _tell("interrupted. Run the same command again to resume.")
        raise


def _tell(message: str) -> None:
    print(f"fairlm: {message}", file=sys.stderr)


def _assignments(flag: str, given: list[str] | None) -> list[tuple[str, str]]:
    for text in given or []:
        if "=" not in text:
            raise InputError(f"{flag} takes NAME=VALUE, not {text!r}.")
    return [(name.strip(), value) for name, value in (text.split("=", 1) for text in given or [])]


def _conditions(where: list[str] | None) -> dict[str, list[str]]:
    conditions: dict[str, list[str]] = {}
    for column, value in _assignments("--where", where):
        conditions.setdefault(column, []).append(value)
    return conditions


def _spec(
    model: str | None, dtype: str | None, revision: str | None, thinking: bool
) -> ModelSpec | None:
    if model is None:
        return None
    return ModelSpec(model, dtype=dtype, revision=revision, thinking=thinking)


def _shared(*given: Any) -> dict[str, Any]:
    return dict(zip(("limit", "seed", "device", "encoding", "base_url"), given, strict=True))


def _metrics(ids: str) -> list[catalog.Metric]:
    found: list[catalog.Metric] = []
    for name in map(str.strip, ids.split(",")):
        is_file = name.lower().endswith(".py")
        found += catalog.defined_in(Path(name).expanduser()) if is_file else [catalog.lookup(name)]
    return found


def _each_metric(
    run: Callable[..., Result],
    ids: str,
    data: str | None,
    option: list[str] | None,
    as_json: bool,
    out: Path | None,
) -> None:
    entries = _metrics(ids)
    options = catalog.share_out(entries, dict(_assignments("--option", option)))
    if out:
        check_destination(out)
        if data and out.resolve() == Path(data).resolve():
            raise InputError(f"--out would replace the data in {data}. Choose another name.")
    results = []
    for entry in entries:
        results.append(run(entry, data=data, **options[entry.id]))
        if not as_json:
            print(results[-1], end="\n\n", flush=True)
        if out:  # after each metric, so that a later failure loses nothing
            save_results(results, out)
    if as_json:
        print(to_json(results))


def _describe(entry: catalog.Metric) -> dict[str, Any]:
    return {
        **{field: getattr(entry, field) for field in DESCRIBED.split()},
        "chapter": entry.chapter.title,
        "architecture": entry.chapter.architecture,
        "kind": entry.chapter.kind,
        "notebook": entry.chapter.notebook,
        "range": [end if math.isfinite(end) else None for end in entry.range],
        "options": [{"name": o.name, "default": o.default, "help": o.help} for o in entry.options],
    }
