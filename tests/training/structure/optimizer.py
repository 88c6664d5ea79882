"""AdamW for small parameters, and orthogonalised momentum (Muon) for the layers' matrices."""

from collections import defaultdict
from collections.abc import Mapping

import torch

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""The coefficients of the quintic iteration that drives singular values towards 1."""
_MOMENTUM, _WEIGHT_DECAY = 0.92, 0.03


class Optimizer:
    """Matrices of one shape are updated as a batch, which `torch.optim.Muon` does not do."""

    def __init__(self, weights: Mapping[str, torch.Tensor]) -> None:
        by_shape, others = defaultdict(list), []
        for name, value in weights.items():
            is_hidden = name[0].isdigit() and value.ndim == 2
            (by_shape[value.shape] if is_hidden else others).append(value)
        self._groups = [
            (group, torch.zeros_like(torch.stack(group))) for group in by_shape.values()
        ]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for group, momentum in self._groups:
            gradients = torch.stack([value.grad for value in group])
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalize(gradients.lerp_(momentum, _MOMENTUM))
            torch._foreach_mul_(group, 1 - learning_rate * _WEIGHT_DECAY)
            step_size = 0.2 * learning_rate * max(group[0].shape) ** 0.5
            torch._foreach_add_(group, updates.contiguous().unbind(), alpha=-step_size)


def _orthogonalize(matrices: torch.Tensor) -> torch.Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalize(matrices.mT).mT
    first, third, fifth = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=third, alpha=fifth)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=first)
    return matrices
