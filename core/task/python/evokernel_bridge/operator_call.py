"""One call of an ATen operator, to be made again on other tensors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from evokernel_runtime.tensors import DispatchMode, named_arguments, tensors_in, written_by
from torch import Tensor
from torch.utils import _pytree as pytree

from . import operator_kinds as kinds
from .rounding import widened


class Watcher(DispatchMode):
    """Also sees the two ways to a tensor's values that go round the dispatcher."""

    def on_read(self, tensor: Tensor, may_write: bool) -> None:
        pass

    @contextmanager
    def watching(self) -> Iterator[None]:
        def noting(name: str) -> Any:
            method = getattr(Tensor, name)

            def call(tensor: Tensor, **options: Any) -> Any:
                self.on_read(tensor, may_write=name == "numpy")
                return method(tensor, **options)

            return mock.patch.object(Tensor, name, call)

        with noting("tolist"), noting("numpy"), self:
            yield


def as_real(tensor: Tensor) -> Tensor:
    """A complex tensor as the pairs in its memory."""
    if not tensor.is_complex():
        return tensor
    return torch.view_as_real(tensor.conj() if tensor.is_conj() else tensor)


def _as_kind_of(pairs: Tensor, original: Tensor) -> Tensor:
    if not original.is_complex():
        return pairs
    numbers = torch.complex(pairs[..., 0], pairs[..., 1])
    return numbers.conj() if original.is_conj() else numbers


def _wide_type(leaf: Any) -> Any:
    if not isinstance(leaf, torch.dtype):
        return leaf
    return torch.complex128 if leaf.is_complex else torch.float64 if leaf.is_floating_point else leaf


def _grouped_product(rows: Tensor, matrices: Tensor, ends: Tensor) -> Tensor:
    """PyTorch's own has no float64."""
    groups = rows.tensor_split(ends.tolist())
    products = [group @ matrix for group, matrix in zip(groups[:-1], matrices, strict=True)]
    return torch.cat([*products, rows.new_zeros(len(groups[-1]), matrices.shape[-1])])


class OperatorCall:
    """Its `operands` and results are all real."""

    def __init__(self, func: Any, args: Any, kwargs: dict[str, Any]) -> None:
        self.func, self.name = func, kinds.name_of(func, args, kwargs)
        self.is_pointwise = kinds.is_pointwise(func, self.name)
        self.named = named_arguments(func, args, kwargs)
        self.leaves, self._structure = pytree.tree_flatten((args, kwargs))
        self.tensors = tensors_in(self.leaves)
        written = written_by(func, self.named)
        self.written = [place for place, t in enumerate(self.tensors) if any(t is each for each in written)]

    @property
    def operands(self) -> list[Tensor]:
        return list(map(as_real, self.tensors))

    def round_numbers(self, dtype: torch.dtype) -> None:
        """A bound or a fill value is converted to the tensor's type before it is used."""
        if dtype.is_floating_point and "upsample" not in self.name:
            for place, leaf in enumerate(self.leaves):
                if isinstance(leaf, float):
                    self.leaves[place] = torch.tensor(leaf, dtype=torch.float64).to(dtype).item()

    def __call__(self, operands: Sequence[Tensor]) -> list[Tensor]:
        """In float64. `operands` stay as they are."""
        own = [
            _as_kind_of(operand.clone() if place in self.written else operand, self.tensors[place])
            for place, operand in enumerate(operands)
        ]
        supply = iter(own)
        leaves = [next(supply) if isinstance(leaf, Tensor) else _wide_type(leaf) for leaf in self.leaves]
        args, kwargs = pytree.tree_unflatten(leaves, self._structure)
        if self.name in kinds.SEQUENCES:
            kwargs = kwargs | {"dtype": torch.float64}
        if self.name == "_grouped_mm" and [each.dim() for each in own] == [2, 3, 1]:
            return [widened(_grouped_product(*own))]
        results = tensors_in(self.func(*args, **kwargs)) or [own[place] for place in self.written]
        return [widened(as_real(result)) for result in results]

    def first(self, operands: Sequence[Tensor]) -> Tensor:
        return self(operands)[0]

    def in_own_types(self, operands: Sequence[Tensor]) -> list[Tensor]:
        return self([new.to(old.dtype) for new, old in zip(operands, self.operands, strict=True)])
