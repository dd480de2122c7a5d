"""Runs each operator of a task again in float64, beside the run in the task's own types.

The task's Python sees its own types, so casts, `finfo` and default epsilons mean what they do in PyTorch.
"""

import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode

from . import operator_kinds as kinds
from . import rankings, thresholds
from .errors import raise_if_passing
from .rounding import PRECISIONS, STEPS_IN_A_SUM, fits, rounded, shaken, shaken_alike, widened
from .shadow import EXACT, FIRST_NOISY, Shadow

Result = Shadow | Callable[[], Shadow]  # positions are worked out only if they are used


def _tensors_in(value: Any) -> list[Tensor]:
    return [leaf for leaf in pytree.tree_leaves(value) if isinstance(leaf, Tensor)]


def _for_each(worlds: Sequence[Tensor], change: Callable[[Tensor], Tensor]) -> list[Tensor]:
    """Worlds that were one stay one."""
    changed = {id(world): world for world in worlds}
    changed = {key: change(world) for key, world in changed.items()}
    return [changed[id(world)] for world in worlds]


def _view_like(flat: Tensor, tensor: Tensor) -> Tensor:
    return flat.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def _whole(tensor: Tensor) -> Tensor:
    return tensor.as_strided([tensor.untyped_storage().nbytes() // tensor.element_size()], [1], 0)


class _Call:
    """One call of an operator, to be made again on other tensors."""

    def __init__(self, func: Any, args: Any, kwargs: dict[str, Any]) -> None:
        self.func, self.name = func, kinds.name_of(func, args, kwargs)
        formals = func._schema.arguments
        self.named = {formal.name: formal.default_value for formal in formals}
        self.named |= dict(zip(self.named, args, strict=False)) | kwargs
        self.leaves, self._structure = pytree.tree_flatten((args, kwargs))
        self.tensors = [leaf for leaf in self.leaves if isinstance(leaf, Tensor)]
        self.written = _tensors_in(
            [self.named[f.name] for f in formals if f.alias_info and f.alias_info.is_write]
        )
        self.is_pointwise = kinds.is_pointwise(func, self.name)

    def round_numbers(self, dtype: torch.dtype) -> None:
        """A bound or a fill value is converted to the tensor's type before it is used."""
        if dtype.is_floating_point and "upsample" not in self.name:
            as_stored = lambda number: torch.tensor(number, dtype=torch.float64).to(dtype).item()  # noqa: E731
            self.leaves = [as_stored(leaf) if isinstance(leaf, float) else leaf for leaf in self.leaves]

    def __call__(self, operands: Sequence[Tensor], is_wide: bool = True) -> list[Tensor]:
        own = [
            operand.clone() if any(tensor is each for each in self.written) else operand
            for operand, tensor in zip(operands, self.tensors, strict=True)
        ]
        supply = iter(own)
        leaves = [next(supply) if isinstance(leaf, Tensor) else leaf for leaf in self.leaves]
        if is_wide:
            leaves = [
                torch.float64 if isinstance(x, torch.dtype) and x.is_floating_point else x for x in leaves
            ]
        args, kwargs = pytree.tree_unflatten(leaves, self._structure)
        if self.name in kinds.SEQUENCES:
            kwargs = kwargs | {"dtype": torch.float64}
        results = _tensors_in(self.func(*args, **kwargs))
        changed = [each for each, operand in zip(own, operands, strict=True) if each is not operand]
        return [widened(result) for result in results or changed]


class Shadowing(TorchDispatchMode):
    """Keeps a `Shadow` for each storage. A tensor that has none is exact as it stands.

    `working` is the narrowest floating type of the task's inputs. A kernel may keep more bits than that
    between operators, but must carry out a cast to fewer.
    """

    def __init__(self, working: torch.dtype, noisy_worlds: int) -> None:
        super().__init__()
        self.working = working
        self.world_count = FIRST_NOISY + noisy_worlds
        self.operators: set[str] = set()
        self.ties: list[rankings.Ties] = []
        self.has_mixed = False  # an element may owe something to several thresholds or ties
        self.failure: Exception | None = None  # of an operator that float64 would not take
        self._flats: weakref.WeakKeyDictionary[Any, Result] = weakref.WeakKeyDictionary()

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False

    def _flat_of(self, tensor: Tensor) -> Shadow | None:
        storage = tensor.untyped_storage()
        flat = self._flats.get(storage)
        if callable(flat):
            flat = self._flats[storage] = flat()
        # A view as another type has the task's own bits.
        is_usable = flat and flat.dtype == tensor.dtype and flat.exact.numel() == _whole(tensor).numel()
        return flat if is_usable else None

    def shadow_of(self, tensor: Tensor) -> Shadow:
        if flat := self._flat_of(tensor):
            return Shadow(_for_each(flat.worlds, lambda world: _view_like(world, tensor)), tensor.dtype)
        return Shadow([widened(tensor)] * self.world_count, tensor.dtype)

    def _keep(self, tensor: Tensor, result: Result, is_in_place: bool) -> None:
        storage = tensor.untyped_storage()
        if not is_in_place and tensor.is_contiguous() and tensor.nbytes == storage.nbytes():
            flatten = lambda s: Shadow(_for_each(s.worlds, lambda w: w.reshape(-1)), s.dtype)  # noqa: E731
            self._flats[storage] = (lambda: flatten(result())) if callable(result) else flatten(result)
            return
        shadow = result() if callable(result) else result
        before = self._flat_of(tensor) or Shadow(
            [widened(_whole(tensor)).clone()] * self.world_count, tensor.dtype
        )
        after: dict[tuple[int, int], Tensor] = {}
        for old, new in zip(before.worlds, shadow.worlds, strict=True):
            if (id(old), id(new)) not in after:
                is_taken = any(key[0] == id(old) for key in after)
                flat = after[id(old), id(new)] = old.clone() if is_taken else old
                _view_like(flat, tensor).copy_(new)
        worlds = [after[id(old), id(new)] for old, new in zip(before.worlds, shadow.worlds, strict=True)]
        self._flats[storage] = Shadow(worlds, tensor.dtype)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if kinds.is_view(func):
            return func(*args, **kwargs)
        call = _Call(func, args, kwargs)
        self.operators.add(call.name)
        if call.name in kinds.CONSTANTS or any(
            t.layout != torch.strided or t.is_complex() for t in call.tensors
        ):
            return func(*args, **kwargs)
        is_plain = not any(map(self._flat_of, call.tensors))
        # What is about to be overwritten is needed afterwards.
        for storage, flat in list(self._flats.items()) if call.written else ():
            self._flats[storage] = flat() if callable(flat) else flat
        earlier = {id(tensor): self.shadow_of(tensor) for tensor in call.written}
        for shadow in earlier.values():
            shadow.worlds = _for_each(shadow.worlds, Tensor.clone)
        returned = func(*args, **kwargs)
        natives = _tensors_in(returned) or call.written
        if any(t.layout != torch.strided or t.is_complex() for t in natives):
            return returned
        if natives and not (is_plain and self._is_exact_as_it_is(call, natives)):
            operands = [earlier.get(id(tensor)) or self.shadow_of(tensor) for tensor in call.tensors]
            for native, result in zip(natives, self._results(call, operands, natives), strict=True):
                self._keep(native, result, id(native) in earlier)
        return returned

    def _cast(self, call: _Call, native: Tensor) -> Tensor | None:
        """The source, if this is a cast that changes values."""
        source = call.tensors[-1] if call.name in ("_to_copy", "copy") else None
        if source is None or source.dtype == native.dtype:
            return None
        if source.is_floating_point() and native.is_floating_point():
            return None if torch.promote_types(source.dtype, native.dtype) == native.dtype else source
        return source if source.is_floating_point() or native.is_floating_point() else None

    def _is_exact_as_it_is(self, call: _Call, natives: Sequence[Tensor]) -> bool:
        if call.name in kinds.ORDERINGS or self._cast(call, natives[0]) is not None:
            return False
        if not call.tensors and call.name not in kinds.SEQUENCES:
            return True
        return call.name in kinds.SELECTIONS | kinds.THRESHOLDS or not any(
            map(Tensor.is_floating_point, natives)
        )

    def _results(self, call: _Call, operands: list[Shadow], natives: Sequence[Tensor]) -> Sequence[Result]:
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
        shadow = Shadow([widened(native).clone()] * self.world_count, native.dtype)
        if precision := PRECISIONS.get(native.dtype):
            size = max(STEPS_IN_A_SUM * precision.step, torch.finfo(native.dtype).eps)
            shadow.worlds[FIRST_NOISY:] = [shaken(world, size) for world in shadow.noisy]
        return shadow

    def _computed(self, call: _Call, operands: list[Shadow], natives: Sequence[Tensor]) -> Sequence[Result]:
        dtype = natives[0].dtype
        if self._cast(call, natives[0]) is not None:
            return [self._converted(operands[-1], natives[0])]
        if call.name in kinds.THRESHOLDS:
            return [self._threshold(call, operands, dtype)]
        if call.name not in kinds.SELECTIONS and dtype.is_floating_point:
            return self._arithmetic(call, operands, natives)
        call.round_numbers(dtype)
        if (
            call.name in kinds.RANKINGS
            and natives[-1].dtype == torch.int64
            and (natives[1:] or "arg" in call.name)
        ):
            return self._ranking(call, operands[0], natives)
        return self._in_each_world(call, operands, natives)

    def _in_each_world(
        self,
        compute: Callable[[Sequence[Tensor]], list[Tensor]],
        operands: Sequence[Shadow],
        natives: Sequence[Tensor],
        worlds: int | None = None,
    ) -> list[Shadow]:
        known: dict[tuple[int, ...], list[Tensor]] = {}
        results = []
        for world in range(self.world_count):
            values = [
                operand.worlds[world if world < (worlds or self.world_count) else EXACT]
                for operand in operands
            ]
            key = tuple(map(id, values))
            if key not in known:
                known[key] = compute(values)
            results.append(known[key])
        shadows = [Shadow([each[i] for each in results], native.dtype) for i, native in enumerate(natives)]
        for shadow in shadows:
            if not shadow.dtype.is_floating_point:
                shadow.worlds[FIRST_NOISY:] = [shadow.exact] * len(shadow.noisy)
        return shadows

    def _arithmetic(self, call: _Call, operands: list[Shadow], natives: Sequence[Tensor]) -> list[Shadow]:
        if call.is_pointwise:  # PyTorch would bring integers to float32
            operands = [Shadow(_for_each(o.worlds, Tensor.double), o.dtype) for o in operands]
        results = self._in_each_world(call, operands, natives, FIRST_NOISY)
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
            elif is_rounded:
                values = call([operand.worlds[world] for operand in operands])
            for place, result in floats:
                result.worlds[world] = rounded(
                    values[place], result.dtype, 1 if call.is_pointwise else STEPS_IN_A_SUM
                )
        return results

    def _term(self, call: _Call, place: int, operand: Shadow, world: int) -> Tensor:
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
        convert = lambda values: widened(values[0].to(dtype)).expand(native.shape).contiguous()  # noqa: E731
        is_between_floats = source.dtype.is_floating_point and dtype.is_floating_point
        if is_between_floats and torch.finfo(dtype).eps <= torch.finfo(self.working).eps:
            worlds = _for_each(source.worlds, lambda world: world.expand(native.shape).clone())
            if source.is_rounded or not fits(source.exact, dtype):
                worlds[FIRST_NOISY:] = [rounded(world, dtype) for world in worlds[FIRST_NOISY:]]
            return Shadow(worlds, dtype)
        if source.is_rounded:
            result = thresholds.both_ways("cast", [source], convert, dtype)
        else:
            result = Shadow(_for_each(source.worlds, lambda world: convert([world.to(source.dtype)])), dtype)
        return result if dtype.is_floating_point else thresholds.with_undefined_casts(source, result)

    def _threshold(self, call: _Call, operands: list[Shadow], dtype: torch.dtype) -> Shadow:
        if not any(operand.is_rounded for operand in operands):
            # PyTorch defines the result, so its own types give it.
            own = lambda values: call([v.to(o.dtype) for v, o in zip(values, operands, strict=True)], False)  # noqa: E731
            return self._in_each_world(own, operands, [torch.empty((), dtype=dtype)])[0]
        compute = lambda values: call(values)[0]  # noqa: E731
        if call.name in kinds.COMPARISONS:
            call.round_numbers(operands[0].dtype)
        if call.name in ("eq", "ne"):
            difference = lambda values: values[0] - (values[1] if values[1:] else call.leaves[1])  # noqa: E731
            result = thresholds.equality(call.name, operands, compute, difference)
        else:
            result = thresholds.both_ways(call.name, operands, compute, dtype)
        # Against a value that is drawn from the row itself, one element's luck is another's too.
        self.has_mixed |= result.has_forked and len({operand.exact.shape for operand in operands}) > 1
        return result

    def _ranking(self, call: _Call, keys: Shadow, natives: Sequence[Tensor]) -> list[Result]:
        named, shape = call.named, natives[-1].shape
        find: Callable[[], rankings.Ranked]
        if keys.exact.numel() == 0 or natives[-1].numel() == 0:
            return list(self._in_each_world(call, [keys], natives))
        if call.name in kinds.EXTREMES:
            find = functools.partial(rankings.extreme, keys, named["dim"], call.name.endswith("max"), shape)
        elif call.name in kinds.ORDERINGS:
            descending = named.get("largest") or named.get("descending", False)
            how = rankings.Ordering(
                named["dim"], descending, named.get("k"), bool(named.get("stable")), named.get("sorted", True)
            )
            find = functools.partial(rankings.ordering, keys, how, shape)
        else:
            find = functools.partial(rankings.by_shaking, keys, lambda values: call([values])[1])

        @functools.cache
        def positions() -> Shadow:
            ranked = find()
            self.ties += [ranked.ties] if ranked.ties else []
            self.has_mixed |= ranked.positions.has_forked
            return ranked.positions

        if len(natives) == 1:
            return [positions]
        if named.get("sorted", True):
            return [self._in_each_world(call, [keys], natives)[0], positions]
        taken = lambda values: [values[0].gather(named["dim"], values[1])]  # noqa: E731
        return [self._in_each_world(taken, [keys, positions()], natives[:1])[0], positions]
