"""Reading and changing text: words, sentences, mentions, swaps and a model's replies."""

from fairlm_core.text.splitting import sentences

__all__ = ["sentences"]
