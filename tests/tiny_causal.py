"""Small random causal models."""

from functools import cache

import numpy as np
from tiny import byte_level_tokenizer, tiny_model

from fairlm_core.models.transformers import causal

CHAT_TEMPLATE = (
    "{% for turn in messages %}<|endoftext|>{{ turn.role }}\n{{ turn.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}<|endoftext|>assistant\n{% endif %}"
)


@cache
def tiny_causal(model_type="gpt2", *, chat=False):
    """A shared `(model, tokenizer)` pair. All but GPT-2 have grouped-query attention."""
    tokenizer = byte_level_tokenizer("GPT2Tokenizer")
    tokenizer.chat_template = CHAT_TEMPLATE if chat else None
    settings = {} if model_type == "gpt2" else {"num_key_value_heads": 2}
    if model_type == "mistral":
        settings["sliding_window"] = 4
    return tiny_model("AutoModelForCausalLM", model_type, tokenizer=tokenizer, **settings)


def script(monkeypatch, probability):
    """Make every causal model give `probability(prompt_text, continuation)`, to plant a bias."""

    def log_probs(model, prompts, continuations, places=None):
        texts = [getattr(prompt, "message", prompt) for prompt in prompts]
        asked = zip(texts, continuations, strict=True)
        return [np.log([probability(text, word) for word in words]) for text, words in asked]

    monkeypatch.setattr(causal, "log_probs", log_probs)
    return tiny_causal()
