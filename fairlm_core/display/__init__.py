"""Figures, computed sentences and widgets for notebooks."""

from fairlm_core.display import fields
from fairlm_core.display.asking import ask
from fairlm_core.display.explorer import explore
from fairlm_core.display.heads import head_map
from fairlm_core.display.plots import intervals
from fairlm_core.display.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, canvas, use_style
from fairlm_core.display.summary import estimate, say, verdict

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PURPLE",
    "ask",
    "canvas",
    "estimate",
    "explore",
    "fields",
    "head_map",
    "intervals",
    "say",
    "use_style",
    "verdict",
]
