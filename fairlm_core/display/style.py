"""The one look that every figure shares, and figures that carry their own alt text."""

import base64
import html
import io
from typing import Any

import matplotlib as mpl
import seaborn as sns
from cycler import cycler
from matplotlib.figure import Figure
from PIL import Image

# From the Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
GREY, INK = "#8A8A8A", "#262626"

SCREEN_DPI = 96
DPI = 2 * SCREEN_DPI  # sharp on phones and projectors

STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "axes.edgecolor": GREY,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, "#E69F00", GREY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.family": ["DejaVu Sans"],  # ships with matplotlib, so figures match on every machine
    "font.size": 10,
    "image.cmap": "RdBu_r",
    "legend.frameon": False,
}


class Chart(Figure):
    """A figure whose label is its alt text, which it keeps when a notebook shows it."""

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/html": image_tag(self), "text/plain": self.get_label()}, raw=True)


def use_style() -> None:
    """Give all later figures the book's style."""
    mpl.rcParams.update(STYLE)


def canvas(
    alt: str, *, size: tuple[float, float] = (7, 3), rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    """A new figure and its axes. `alt` says what it shows, for readers who cannot see it.

    `size` is in inches, and `options` go to `Figure.subplots`.
    """
    figure = Chart(figsize=size, layout="constrained")
    figure.set_label(alt)
    return figure, figure.subplots(rows, columns, **options)


def png(figure: Figure) -> bytes:
    """The figure with a 256-colour palette, which is a third of the size and looks the same."""
    drawn, packed = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=DPI, facecolor="white")
    image = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    image.save(packed, format="png", optimize=True)
    return packed.getvalue()


def image_tag(figure: Figure, attributes: str = "") -> str:
    data = base64.b64encode(png(figure)).decode()
    alt, width = html.escape(str(figure.get_label())), round(figure.get_figwidth() * SCREEN_DPI)
    return f'<img {attributes} alt="{alt}" width="{width}" src="data:image/png;base64,{data}">'
