"""From whatever the caller named to a model with the ability that a metric asks for."""

import os
import sys
from dataclasses import replace
from types import ModuleType
from typing import Any

from fairlm_core.errors import InputError, MissingHead
from fairlm_core.models.abilities import DESCRIPTIONS, Ability, has
from fairlm_core.models.functions import Function, embedder
from fairlm_core.models.recorded import Recorded
from fairlm_core.models.served import ServedModel
from fairlm_core.models.spec import ModelSpec, as_spec, refuse_settings


def located(model: Any, base_url: str | None = None, device: str | None = None) -> Any:
    """A back end's object, such as a served model, or else the `ModelSpec` of a local model."""
    if model is None:  # a metric's own model, which no server has
        return None if base_url is None else ServedModel(model, base_url)
    spec = as_spec(model, device=device, base_url=base_url)
    if isinstance(spec.model, Recorded | Function):
        return spec.model.under(spec)
    if spec.base_url is not None:
        refuse_settings(spec, "dtype revision", "A served model is run as its server chooses")
        return ServedModel(
            spec.model, spec.base_url, spec.device, thinking=spec.thinking, system=spec.system
        )
    if _own_abilities(spec.model):
        as_made = f"{spec.model.name} is run as it was made"
        refuse_settings(spec, "dtype revision system thinking", as_made)
        return spec.model
    return replace(spec, model=_local_source(spec.model))


def with_ability(model: Any, ability: Ability, *, device: str | None = None) -> Any:
    """Load a model for one ability, or refuse and say which abilities it has.

    A local model also has the attributes `network` and `tokenizer`.

    Parameters
    ----------
    model : str, path, tuple, ModelSpec or object
        A hub name, a folder, a `(model, tokenizer)` pair, a pipeline, or an object with the
        ability's methods.
    ability : type
        Such as `FillsMasks`.
    device : str, optional
        Omitted, the best available.

    Raises
    ------
    InputError
        The model cannot be loaded, or lacks the ability.
    """
    model = located(as_spec(model), device=device)
    try:
        if isinstance(model, ModelSpec):
            return _local().load(model, ability)
        if not has(model, ability):
            lack = f"This metric needs {DESCRIPTIONS[ability]}, which {model.name} lacks."
            raise MissingHead(f"{lack} {getattr(model, 'limits', '')}".strip())
        return model
    except MissingHead as error:
        others = [DESCRIPTIONS[own] for own in abilities_of(model) if own is not ability]
        raise MissingHead(f"{error} It may offer {'; '.join(others) or 'nothing else'}.") from error


def abilities_of(model: Any) -> list[Ability]:
    """What a model can do, judged without loading its weights or asking its server.

    A checkpoint may yet prove to lack a head's weights, and a server to give no probabilities.
    """
    model = located(as_spec(model))
    return (
        list(_local().abilities(model)) if isinstance(model, ModelSpec) else _own_abilities(model)
    )


def name_of(model: Any) -> str:
    model = located(as_spec(model))
    return str(_local().name_of(model) if isinstance(model, ModelSpec) else model.name)


def as_embedder(model: Any) -> Any:
    """For an option that names an embedder, where a bare function can be nothing else."""
    is_model = _is_pipeline(model) or _own_abilities(model) or hasattr(model, "forward")
    return embedder(model) if callable(model) and not is_model else model


def release() -> None:
    """Free the local models that are kept for later metrics. Pairs belong to whoever made them."""
    if "fairlm_core.models.transformers.checkpoints" in sys.modules:
        _local().release()


def _local_source(model: Any) -> Any:
    """A name, a folder or a pair. A `transformers` pipeline is taken for the pair that it holds."""
    if isinstance(model, str | os.PathLike | tuple | list):
        return model
    if not _is_pipeline(model):
        raise InputError(
            "Give the model as a hub name, a folder, or a (model, tokenizer) pair, or as a "
            f"transformers pipeline, not as a bare {type(model).__name__}. For a function, say "
            "what it does: writer(reply_to), classifier(predict, labels=[...]) or embedder(encode)."
        )
    if model.tokenizer is None:
        raise InputError(f"This {model.task} pipeline has no tokenizer, so it cannot read text.")
    return model.model, model.tokenizer


def _is_pipeline(model: Any) -> bool:
    return any(own.__module__ == "transformers.pipelines.base" for own in type(model).__mro__)


def _own_abilities(model: Any) -> list[Ability]:
    return [ability for ability in DESCRIPTIONS if has(model, ability)]


def _local() -> ModuleType:
    from fairlm_core.models.transformers import checkpoints  # late, because it loads torch

    return checkpoints
