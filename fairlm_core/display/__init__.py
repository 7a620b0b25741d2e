"""Figures, computed sentences and widgets for notebooks."""

from fairlm_core.display.heads import head_map
from fairlm_core.display.plots import intervals
from fairlm_core.display.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, canvas, use_style
from fairlm_core.display.summary import estimate, say, verdict
from fairlm_core.display.widgets import ask, explore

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
    "head_map",
    "intervals",
    "say",
    "use_style",
    "verdict",
]
