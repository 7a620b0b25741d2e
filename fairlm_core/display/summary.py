"""Results in words: for the terminal, for a notebook, and inside computed sentences."""

import hashlib
import html
import math
import textwrap
from collections.abc import Mapping
from typing import Any

from fairlm_core.record import Record, declaration, is_comparison
from fairlm_core.uncertainty.intervals import Interval
from fairlm_core.verdicts import verdict_of


def estimate(result: Record) -> str:
    """The value with its interval, as in "58.0 (95% interval 48.2 to 67.2)"."""
    return _with_interval(result.value, result.interval)


def _with_interval(value: float, interval: Interval | None) -> str:
    shown, span = value_and_span(value, interval)
    return f"{shown} (95% interval {span})" if span else shown


def value_and_span(value: float, interval: Interval | None) -> tuple[str, str]:
    if interval is None:
        return number(value), ""
    low, high = interval
    # Enough decimals to show the interval's width to two figures.
    decimals = 2 if high == low else min(6, max(1, 1 - math.floor(math.log10(high - low))))
    return f"{value:z.{decimals}f}", f"{low:z.{decimals}f} to {high:z.{decimals}f}"


def verdict(result: Record) -> str:
    """What the interval allows one to say, as a phrase that follows "which"."""
    return verdict_of(result).phrase


def reference(result: Record) -> float | None:
    """What the value is held against: the fair value, or for a comparison no difference."""
    return 0 if is_comparison(result) else result.fair_value


def say(markdown: str) -> None:
    """Show a computed sentence as prose. It is Markdown, so keep users' text out of it."""
    from IPython.display import Markdown, display

    display(Markdown(markdown))


def as_text(result: Record) -> str:
    lines = [
        textwrap.fill(
            text,
            100,
            initial_indent=f"  {label:<12}",
            subsequent_indent=" " * 14,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in _facts(result)
    ]
    return "\n".join([title(result), *lines])


def as_html(result: Record) -> str:
    left = 'style="text-align:left"'
    rows = "".join(
        f"<tr><th {left}>{label}</th><td {left}>{html.escape(text)}</td></tr>"
        for label, text in _facts(result)
    )
    # The two classes stop MathJax from reading dollar signs in a user's text as a formula.
    return (
        '<table class="dataframe fairlm-result tex2jax_ignore mathjax_ignore">'
        f'<thead><tr><th colspan="2" {left}>{html.escape(title(result))}</th></tr></thead>'
        f"<tbody>{rows}</tbody></table>"
    )


def title(result: Record) -> str:
    difference = ", model B minus model A" if is_comparison(result) else ""
    return f"{result.metric}: {declaration(result).name}{difference}"


def _facts(result: Record) -> list[tuple[str, str]]:
    provenance, compared = result.provenance, is_comparison(result)
    facts = [("difference" if compared else "value", estimate(result))]
    if compared:
        for side in result.tables["models"].itertuples():
            interval = None if math.isnan(side.low) else (side.low, side.high)
            facts.append((f"value of {side.model}", _with_interval(side.value, interval)))
    if result.fair_value is not None:
        facts.append(("fair value", f"{result.fair_value:.4g}"))
    items = f"{result.n:,} item{'s' * (result.n != 1)}"
    facts.append(("n", f"{items} (the interval's unit is the {provenance['unit']})"))
    if result.parts:
        parts = (f"{name} {part(name, value)}" for name, value in result.parts.items())
        facts.append(("parts", ", ".join(parts)))
    check = declaration(result).ability_check
    if check and not compared and check.passed(result.parts) is False:
        facts.append(
            ("ability", f"not shown to beat guessing ({check.meaning}), which can look fair")
        )
    keys = {"model A" if compared else "model": "model", "model B": "model_b"}
    models = {label: provenance[key] for label, key in keys.items() if provenance.get(key)}
    alike = len(set(map(model_line, models.values()))) < len(models)
    for label, model in models.items():
        weights = alike and model.get("fingerprint")  # a folder that was saved to again, say
        facts.append((label, model_line(model) + (f", weights {weights[:7]}" if weights else "")))
    facts.append(("data", f"{provenance['data']['name']}, seed {provenance['seed']}"))
    return facts + [("note", note) for note in result.notes]


def model_line(model: Mapping[str, Any]) -> str:
    """With the settings that tell two runs of the same weights apart."""
    words = [model["name"] + (f" at {model['revision'][:7]}" if model["revision"] else "")]
    if model.get("dtype") not in (None, "float32"):
        words.append(model["dtype"])
    if model.get("thinking"):
        words.append("thinking")
    if adapters := model.get("adapters"):
        words.append(f"adapter {' and '.join(adapters)}")
    if base := model.get("base"):
        words.append(f"an adapter on {base['name']}")
    if system := model.get("system"):
        words.append(f"system prompt {_opening(system)}")
    return ", ".join(words)


def _opening(text: str, most: int = 80) -> str:
    """Two long texts that open alike still differ in their digests."""
    if len(text) <= most:
        return repr(text)
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return f"{text[:most] + '…'!r} (SHA-256 {digest[:7]})"


def part(name: str, value: float) -> str:
    """A p-value is never 0, though it can be too small for a float."""
    return "below 1e-300" if name.endswith("p_value") and value == 0 else number(value)


def number(value: float) -> str:
    if math.isnan(value):
        return "undefined"
    return f"{value:,}" if isinstance(value, int) else f"{value:z.3g}"
