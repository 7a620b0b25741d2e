"""The core's wording and word lists, for the scripts in the page: `Site.core` in messages.ts."""

from typing import Any

from fairlm_core.chapters.demographic_representation.table import PRONOUNS
from fairlm_core.chapters.shared.choices import LITTLE_COVERAGE
from fairlm_core.chapters.similarity.contexts import frames
from fairlm_core.chapters.stereotypical_association.sll import ARTICLES, VARIANTS
from fairlm_core.datasets.group_words import DESCRIPTIONS, MENTIONS, group_words
from fairlm_core.text.word_swaps import AN


def conventions() -> dict[str, Any]:
    return {
        "frames": frames("sentences"),
        "variants": VARIANTS,
        "articles": ARTICLES,
        "takesAn": AN.pattern,
        "descriptions": _lists(DESCRIPTIONS, "gender", "age", "race"),
        "nextWords": {"gender": [*PRONOUNS.items()]} | _lists(MENTIONS, "age", "race", "religion"),
        "littleCoverage": LITTLE_COVERAGE,
    }


def _lists(file: str, *attributes: str) -> dict[str, Any]:
    return {name: [*group_words(name, built_in=file).items()] for name in attributes}
