"""Runs each operator of a task again in float64, beside the run in the task's own types.

The task's Python sees its own types, so casts, `finfo` and default epsilons mean what they do in PyTorch.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from evokernel_runtime.tensors import tensors_in
from torch import Tensor

from . import operator_kinds as kinds
from . import rankings, thresholds
from .errors import raise_if_passing
from .operator_call import OperatorCall, Watcher, as_real
from .rounding import (
    PRECISIONS,
    STEPS_IN_A_SUM,
    finite_magnitude,
    fits,
    rounded,
    shaken,
    shaken_alike,
    widened,
)
from .shadow import FIRST_NOISY, Shadow
from .shadow_store import Result, ShadowStore


def _is_lossy_cast(call: OperatorCall, native: Tensor) -> bool:
    """Whether it is a cast that changes values."""
    if call.name not in ("_to_copy", "copy"):
        return False
    source, target = call.operands[-1].dtype, native.dtype
    if source.is_floating_point and target.is_floating_point:
        return torch.promote_types(source, target) != target
    return source.is_floating_point or target.is_floating_point


def _is_exact_as_it_is(call: OperatorCall, natives: Sequence[Tensor]) -> bool:
    if call.name in kinds.ORDERINGS or _is_lossy_cast(call, natives[0]):
        return False
    if not call.tensors and call.name not in kinds.SEQUENCES:
        return True
    return call.name in kinds.SELECTIONS | kinds.THRESHOLDS or not any(map(Tensor.is_floating_point, natives))


class Shadowing(Watcher):
    """`working` is the narrowest floating type of the task's inputs.

    A kernel may keep more bits than that between operators, but must carry out a cast to fewer.
    """

    def __init__(self, working: torch.dtype, noisy_worlds: int) -> None:
        super().__init__()
        self.working = working
        self.world_count = FIRST_NOISY + noisy_worlds
        self.operators: set[str] = set()
        self.ties: list[rankings.Ties] = []
        self.has_mixed = False  # an element may owe something to several thresholds or ties
        self.greatest_k = 1  # of its top-ks
        self.has_unsorted = False  # a top-k whose whole order is open
        self.failure: Exception | None = None  # of an operator that float64 would not take
        self.shadows = ShadowStore(self.world_count)

    def on_read(self, tensor: Tensor, may_write: bool) -> None:
        if may_write:
            self.shadows.forget(tensor)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if kinds.is_view(func):
            return func(*args, **kwargs)
        call = OperatorCall(func, args, kwargs)
        self.operators.add(call.name)
        if call.name in kinds.CONSTANTS or any(tensor.layout != torch.strided for tensor in call.tensors):
            return func(*args, **kwargs)
        given = call.operands
        is_plain = not any(map(self.shadows.has, given))
        if call.written:
            self.shadows.settle()
        overwritten = {place: self.shadows.of(given[place]).map(Tensor.clone) for place in call.written}
        returned = func(*args, **kwargs)
        natives = list(map(as_real, tensors_in(returned))) or [given[place] for place in call.written]
        if not natives or natives[0].layout != torch.strided:
            return returned
        if is_plain and _is_exact_as_it_is(call, natives):
            return returned
        operands = [overwritten.get(place) or self.shadows.of(tensor) for place, tensor in enumerate(given)]
        for native, result in zip(natives, self._results(call, operands, natives), strict=True):
            self.shadows.keep(native, result)
        return returned

    def _results(
        self, call: OperatorCall, operands: list[Shadow], natives: Sequence[Tensor]
    ) -> Sequence[Result]:
        if not call.is_pointwise and any(operand.has_forked for operand in operands):
            self.has_mixed = True
        try:
            results = self._computed(call, operands, natives)
            for result, native in zip(results, natives, strict=True):
                if not callable(result) and any(world.shape != native.shape for world in result.worlds):
                    raise ValueError(f"`{call.name}` gives other shapes in float64")
            return results
        except Exception as error:
            raise_if_passing(error)
            self.failure = error
            return [self._as_pytorch_has_it(native) for native in natives]

    def _as_pytorch_has_it(self, native: Tensor) -> Shadow:
        shadow = self.shadows.as_it_stands(native).map(Tensor.clone)
        if precision := PRECISIONS.get(native.dtype):
            size = max(STEPS_IN_A_SUM * precision.step, torch.finfo(native.dtype).eps)
            shadow.worlds[FIRST_NOISY:] = [shaken(world, size) for world in shadow.noisy]
        return shadow

    def _computed(
        self, call: OperatorCall, operands: list[Shadow], natives: Sequence[Tensor]
    ) -> Sequence[Result]:
        dtype = natives[0].dtype
        if _is_lossy_cast(call, natives[0]):
            return [self._converted(operands[-1], natives[0])]
        if call.name in kinds.THRESHOLDS:
            return [self._threshold(call, operands, dtype)]
        if call.name not in kinds.SELECTIONS and dtype.is_floating_point:
            return self._arithmetic(call, operands, natives)
        call.round_numbers(dtype)
        gives_positions = natives[-1].dtype == torch.int64 and (natives[1:] or "arg" in call.name)
        if call.name in kinds.RANKINGS and gives_positions:
            return self._ranking(call, operands[0], natives)
        return self._in_each_world(call, operands, natives)

    def _in_each_world(
        self,
        compute: Callable[[Sequence[Tensor]], list[Tensor]],
        operands: Sequence[Shadow],
        natives: Sequence[Tensor],
    ) -> list[Shadow]:
        known: dict[tuple[int, ...], list[Tensor]] = {}
        results = []
        for world in range(self.world_count):
            values = [operand.worlds[world] for operand in operands]
            key = tuple(map(id, values))
            if key not in known:
                known[key] = compute(values)
            results.append(known[key])
        shadows = [Shadow([each[i] for each in results], native.dtype) for i, native in enumerate(natives)]
        return [shadow if shadow.dtype.is_floating_point else shadow.without_noise() for shadow in shadows]

    def _arithmetic(
        self, call: OperatorCall, operands: list[Shadow], natives: Sequence[Tensor]
    ) -> list[Shadow]:
        if call.is_pointwise:  # PyTorch would bring integers to float32
            operands = [operand.map(Tensor.double) for operand in operands]
        results = self._in_each_world(call, [operand.without_noise() for operand in operands], natives)
        floats = [(place, result) for place, result in enumerate(results) if result.dtype.is_floating_point]
        is_rounded = any(operand.is_rounded for operand in operands)
        if not is_rounded and all(fits(result.exact, result.dtype) for _, result in floats):
            return results
        for world in range(FIRST_NOISY, self.world_count):
            values = [result.exact for result in results]
            if not call.is_pointwise and operands:
                values = call(
                    [self._term(call, place, operand, world) for place, operand in enumerate(operands)]
                )
                if call.name in kinds.NORMS and values[1].numel() > 0:
                    # A mean's rounding moves its whole group one way, which no later sum averages out.
                    reach = finite_magnitude(values[1] * values[2]).max().item()
                    values[0] = values[0] + 2 * PRECISIONS[natives[0].dtype].step * reach
            elif is_rounded:
                values = call([operand.worlds[world] for operand in operands])
            for place, result in floats:
                result.worlds[world] = rounded(
                    values[place], result.dtype, 1 if call.is_pointwise else STEPS_IN_A_SUM
                )
        return results

    def _term(self, call: OperatorCall, place: int, operand: Shadow, world: int) -> Tensor:
        """An operand of a sum, with the errors of summing put down to it."""
        values = operand.worlds[world]
        if not operand.dtype.is_floating_point:
            return values
        narrow = operand.dtype if operand.dtype.itemsize == 2 else self.working
        if call.name in kinds.PRODUCTS and narrow.itemsize == 2 and operand.dtype != torch.float64:
            # Matrix units take 16 bits. An error in attention's probabilities acts as one in its values.
            if call.name == kinds.ATTENTION and place == 2:
                values = shaken(values, torch.finfo(narrow).eps / 4)
            elif operand.is_rounded and operand.dtype != narrow:
                values = values.to(narrow).double()
        step = PRECISIONS[operand.dtype].step
        if call.name in kinds.SOFTMAXES or (call.name == kinds.ATTENTION and place == 3):
            return shaken_alike(values, step)  # a row that is masked whole must stay even
        if call.name == kinds.ATTENTION and place == 1:  # each score is the result of a sum too
            values = values * shaken(values.new_ones((*values.shape[:-1], 1)), STEPS_IN_A_SUM * step)
        return shaken(values, STEPS_IN_A_SUM * step)

    def _converted(self, source: Shadow, native: Tensor) -> Shadow:
        dtype = native.dtype

        def convert(values: Sequence[Tensor]) -> Tensor:
            return widened(values[0].to(dtype)).expand(native.shape).contiguous()

        is_between_floats = source.dtype.is_floating_point and dtype.is_floating_point
        if is_between_floats and torch.finfo(dtype).eps <= torch.finfo(self.working).eps:
            worlds = source.map(lambda world: world.expand(native.shape).clone()).worlds
            if source.is_rounded or not fits(source.exact, dtype):
                worlds[FIRST_NOISY:] = [rounded(world, dtype) for world in worlds[FIRST_NOISY:]]
            return Shadow(worlds, dtype)
        if source.is_rounded:
            result = thresholds.both_ways("cast", [source], convert, dtype)
        else:
            result = Shadow(source.map(lambda world: convert([world.to(source.dtype)])).worlds, dtype)
        return result if dtype.is_floating_point else thresholds.with_undefined_casts(source, result)

    def _threshold(self, call: OperatorCall, operands: list[Shadow], dtype: torch.dtype) -> Shadow:
        if not any(operand.is_rounded for operand in operands):
            # PyTorch defines the result, so its own types give it.
            return self._in_each_world(call.in_own_types, operands, [torch.empty((), dtype=dtype)])[0]
        if call.name in kinds.COMPARISONS:
            call.round_numbers(operands[0].dtype)
        if call.name in ("eq", "ne"):
            result = thresholds.equality(call.name, operands, call.first, call.named["other"])
        else:
            result = thresholds.both_ways(call.name, operands, call.first, dtype)
        # Against a value that is drawn from the row itself, one element's luck is another's too.
        self.has_mixed |= result.has_forked and len({operand.exact.shape for operand in operands}) > 1
        return result

    def _ranking(self, call: OperatorCall, keys: Shadow, natives: Sequence[Tensor]) -> list[Result]:
        named, shape = call.named, natives[-1].shape
        find: Callable[[], rankings.Ranked]
        if keys.exact.numel() == 0 or natives[-1].numel() == 0:
            return list(self._in_each_world(call, [keys], natives))
        if call.name in kinds.EXTREMES:
            find = functools.partial(rankings.extreme, keys, named["dim"], call.name.endswith("max"), shape)
        elif call.name in kinds.ORDERINGS:
            self.greatest_k = max(self.greatest_k, named.get("k", 1))
            descending = named.get("largest") or named.get("descending", False)
            how = rankings.Ordering(
                named["dim"], descending, named.get("k"), bool(named.get("stable")), named.get("sorted", True)
            )
            find = functools.partial(rankings.ordering, keys, how, shape)
        else:
            find = functools.partial(rankings.by_shaking, keys, lambda values: call([values])[1])

        @functools.cache
        def positions() -> Shadow:
            found, ties = find()
            self.ties += [ties] if ties else []
            self.has_mixed |= found.has_forked
            return found

        if len(natives) == 1:
            return [positions]
        if named.get("sorted", True):
            return [self._in_each_world(call, [keys], natives)[0], positions]
        self.has_unsorted = True
        taken = self._in_each_world(
            lambda of: [of[0].gather(named["dim"], of[1])], [keys, positions()], natives[:1]
        )
        return [taken[0], positions]
