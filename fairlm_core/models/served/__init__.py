"""The back end for a model on an OpenAI-compatible server."""

from collections.abc import Iterable, Sequence

import numpy as np

from fairlm_core.models.cache import Array
from fairlm_core.models.messages import Prompt, Reply, per_prompt, quoted, several
from fairlm_core.models.served import writing
from fairlm_core.models.served.echoes import Echoes
from fairlm_core.models.served.endpoint import Endpoint
from fairlm_core.models.served.scores import Scorer
from fairlm_core.models.tokens import ScoredText


class ServedModel(Endpoint):
    """It `Writes`, and scores text as far as its server gives log-probabilities."""

    limits = "That needs the weights, which a server hides."

    def unknown_notes(self, texts: Iterable[str], places: Sequence[str] | None = None) -> list[str]:
        return []  # a server does not show its tokens

    def write(
        self,
        prompts: Sequence[Prompt],
        places: Sequence[str] | None = None,
        *,
        new_tokens: int,
        temperature: float = 0,
        seed: int = 0,
    ) -> list[Reply]:
        """A reply cannot be given its first words, so a prefill is passed over."""
        prompts = several(prompts, "the prompts")
        places = places or quoted(prompts)
        return writing.write(self, prompts, places, new_tokens, temperature, seed)

    def log_probs(
        self,
        prompts: Sequence[Prompt],
        continuations: Sequence[Sequence[str]],
        places: Sequence[str] | None = None,
        *,
        shares: bool = False,
    ) -> list[Array]:
        prompts = several(prompts, "the prompts")
        lists = [[[text.strip()] for text in own] for own in per_prompt(continuations)]
        return Scorer(self).log_probs(prompts, lists, places or quoted(prompts), shares=shares)

    def any_of_log_probs(
        self,
        prompts: Sequence[Prompt],
        lists: Sequence[Sequence[str]],
        places: Sequence[str],
        *,
        shares: bool = False,
    ) -> Array:
        each = [lists] * len(prompts)
        return np.array(Scorer(self).log_probs(prompts, each, places, shares=shares))

    def sentence_log_probs(
        self, texts: Sequence[str], places: Sequence[str] | None = None, *, start: bool | str = True
    ) -> list[ScoredText]:
        """A server does not name its start token, so it adds its own or is given one spelt out."""
        texts = several(texts, "the texts")
        self.system.put(texts)
        given = start if isinstance(start, str) else ""
        return Echoes(self).sentences(texts, places or quoted(texts), given)
