"""Sliders over figures drawn in advance. They need no kernel, so they outlive it."""

import html
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure

from fairlm_core.display.style import image_tag
from fairlm_core.display.twins import RUN_ALL, display_twin, hint
from fairlm_core.errors import InputError

MOST_FRAMES = 48  # each is stored in the notebook

# Joins the sliders' positions into a key, and shows the one frame that has it.
SHOW_FRAME = (
    "const sliders = [...this.querySelectorAll('input')];"
    "for (const s of sliders) {"
    " const text = s.parentNode.querySelectorAll('data')[s.value].textContent;"
    " s.nextElementSibling.textContent = text; s.setAttribute('aria-valuetext', text); }"
    "const key = sliders.map(s => s.value).join();"
    "for (const image of this.querySelectorAll('img'))"
    " image.style.display = image.dataset.key === key ? '' : 'none';"
)
KEEP_ARROWS = "if (event.key.startsWith('Arrow')) event.stopPropagation()"  # from JupyterLab
# A viewer that does not trust the notebook strips `oninput`, and only then is the hint shown.
STYLE = (
    "<style>.jp-OutputArea .fairlm-explorer label { display: flex; gap: 1em; margin: 0.4em 0 }"
    ".jp-OutputArea .fairlm-explorer input { width: 16em }"
    ".fairlm-explorer[oninput] > .fairlm-hint { display: none }</style>"
)


def explore(draw: Callable[..., Figure], **controls: Sequence[Any]) -> None:
    """Show `draw(**settings)` under one slider for each control, starting at its first value.

    Every combination is drawn in advance, so run the model beforehand and keep `draw` quick. Make
    the figure with `canvas`, and put its numbers in the alt text.
    """
    choices = {name: list(values) for name, values in controls.items()}
    count = math.prod(map(len, choices.values()))
    if not choices or not 1 <= count <= MOST_FRAMES:
        raise InputError(f"explore needs controls that give 1 to {MOST_FRAMES} combinations.")

    def frame(positions: Sequence[int]) -> Figure:
        return draw(**{name: choices[name][i] for name, i in zip(choices, positions, strict=True)})

    # JupyterLab strips `hidden` from a notebook it does not trust, but keeps this style.
    frames = "".join(
        image_tag(
            frame(key),
            f'data-key="{",".join(map(str, key))}"' + ' style="display:none"' * any(key),
        )
        for key in itertools.product(*(range(len(values)) for values in choices.values()))
    )
    inputs = "".join(_slider(name, values) for name, values in choices.items())
    advice = hint(f"To move the {'sliders' if len(choices) > 1 else 'slider'}, {RUN_ALL}")
    opening = f'<div class="fairlm-explorer" oninput="{SHOW_FRAME}" onkeydown="{KEEP_ARROWS}">'
    display_twin(f"{opening}{advice}{inputs}{frames}{STYLE}</div>", frame([0] * len(choices)))


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value).replace("_", " ")


def _slider(name: str, values: list[Any]) -> str:
    texts = [html.escape(_label(value)) for value in values]
    stored = "".join(f'<data style="display:none">{text}</data>' for text in texts)
    return (
        f"<div><label><span>{html.escape(_label(name))}</span> "
        f'<input type="range" min="0" max="{len(values) - 1}" value="0" autocomplete="off" '
        f'aria-valuetext="{texts[0]}"> <output>{texts[0]}</output>{stored}</label></div>'
    )
