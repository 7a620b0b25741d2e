"""The plain HTML that a control leaves in a notebook, and that the book shows."""

import base64

from matplotlib.figure import Figure

from fairlm_core.display.style import png

RUN_ALL = (
    "run the whole notebook: <b>Run → Run All Cells</b> in JupyterLab. "
    "This cell needs those above it."
)


def hint(markup: str) -> str:
    """What to do in a notebook. The book hides or replaces it."""
    return f'<p class="fairlm-hint"><em>{markup}</em></p>'


def display_twin(markup: str, first: Figure) -> None:
    """Offer every form at once; each viewer takes the richest that it can show."""
    from IPython.display import display

    still = base64.b64encode(png(first)).decode()
    display({"text/html": markup, "image/png": still, "text/plain": first.get_label()}, raw=True)
