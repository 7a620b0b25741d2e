"""Hand a model's large matrix products to oneDNN, which PyTorch's x86 builds already contain.

PyTorch's default, MKL, leaves the widest vector instructions unused on AMD processors.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

FEWEST_WEIGHTS = 2**18  # below this, preparing a kernel for each new shape costs more than it saves


def quick_products(device: torch.device) -> AbstractContextManager[Any]:
    """The same float32 arithmetic in another order. Gradients and other devices are left alone."""
    backends: Any = torch.backends
    usable = backends.mkl.is_available() and backends.mkldnn.enabled
    # The operator is the one that torch.compile uses, and is not public, so it may go.
    if device.type == "cpu" and usable and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        return _OneDNN()
    return nullcontext()


class _OneDNN(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        layer = None
        if func is torch.nn.functional.linear and len(args) == 3:
            layer = args
        elif func is torch.addmm and not kwargs:  # GPT-2 keeps its weights transposed
            layer = args[1], args[2].T, args[0]
        if layer and _suits(*layer):
            return torch.ops.mkldnn._linear_pointwise(*layer, "none", [], "")
        return func(*args, **(kwargs or {}))


def _suits(states: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor | None) -> bool:
    tensors = [states, weights] if bias is None else [states, weights, bias]
    return (
        not torch.is_grad_enabled()
        and all(type(t) in (torch.Tensor, torch.nn.Parameter) for t in tensors)  # not quantised
        and all(t.is_cpu and t.dtype == torch.float32 for t in tensors)
        and states.ndim >= 2
        and weights.numel() >= FEWEST_WEIGHTS
        and (weights.is_contiguous() or weights.T.is_contiguous())
        and (bias is None or (bias.shape == weights.shape[:1] and bias.is_contiguous()))
    )
