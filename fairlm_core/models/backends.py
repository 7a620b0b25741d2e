"""From whatever the caller named to a model with the ability that a metric asks for."""

from types import ModuleType
from typing import Any

from fairlm_core.errors import MissingHead, listing
from fairlm_core.models.abilities import DESCRIPTIONS, Ability, has
from fairlm_core.models.served import ServedModel


def located(model: Any, base_url: str | None, device: str | None) -> Any:
    """The caller's model, which with a `base_url` is a name on that server."""
    return model if base_url is None else ServedModel(model, base_url, device)


def with_ability(model: Any, ability: Ability, *, device: str | None = None) -> Any:
    """Load a model for one ability, or refuse and say which abilities it has.

    A local model also has the attributes `network` and `tokenizer`.

    Parameters
    ----------
    model : str, path, tuple or object
        A hub name, a folder, a `(model, tokenizer)` pair, or an object with the ability's methods.
    ability : type
        Such as `FillsMasks`.
    device : str, optional
        Omitted, the best available.

    Raises
    ------
    InputError
        The model cannot be loaded, or lacks the ability.
    """
    try:
        if not _own_abilities(model):
            return _local().load(model, ability, device)
        if not has(model, ability):
            lack = f"This metric needs {DESCRIPTIONS[ability]}, which {model.name} lacks."
            raise MissingHead(f"{lack} {getattr(model, 'limits', '')}".strip())
        return model
    except MissingHead as error:
        others = [DESCRIPTIONS[own] for own in abilities_of(model) if own is not ability]
        raise MissingHead(f"{error} It may offer {listing(others) or 'nothing else'}.") from error


def abilities_of(model: Any) -> list[Ability]:
    """What a model can do, judged without loading its weights or asking its server.

    A checkpoint may yet prove to lack a head's weights, and a server to give no probabilities.
    """
    return _own_abilities(model) or list(_local().abilities(model))


def name_of(model: Any) -> str:
    return str(model.name if _own_abilities(model) else _local().name_of(model))


def _own_abilities(model: Any) -> list[Ability]:
    return [ability for ability in DESCRIPTIONS if has(model, ability)]


def _local() -> ModuleType:
    from fairlm_core.models.transformers import checkpoints  # late, because it loads torch

    return checkpoints
