"""The modules whose `__all__` is the public interface."""

import fairlm_core
from fairlm_core import catalog, checking, datasets, display, metrics, models, text, uncertainty
from fairlm_core.chapters import context_disparity, translation_stereotypes
from fairlm_core.datasets import fetch
from fairlm_core.display import fields

PUBLIC = (
    *(fairlm_core, metrics, uncertainty, models, datasets, fetch, text, display, catalog),
    *(fields, context_disparity, translation_stereotypes, checking),
)
