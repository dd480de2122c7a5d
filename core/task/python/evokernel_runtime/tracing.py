"""Records a run of the original, to find its indices and whole divisors, and how it computes them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from .dry_run import DryRun
from .tensors import DispatchMode, dtype_name, named_arguments, storage_of, tensors_in, written_by

Interval = tuple[int, int]
Chain = tuple[tuple[str, int, int], ...]  # each "add", "mul" or "floor_divide", and the constant's extremes
# An index tensor; the tensor and axis that it indexes, or just their extent; and whether it may be negative.
Use = tuple[Tensor, tuple[Tensor, int] | int, bool]

_ALONG_AXIS = {
    *("gather", "scatter", "scatter_add", "scatter_reduce"),
    *("index_select", "index_add", "index_copy", "index_reduce", "index_fill"),
}
_BY_LIST = {"index", "_unsafe_index", "index_put", "_index_put_impl", "_unsafe_index_put"}
# Their results hold all the values of their first argument, and no others; or only some of them.
_REARRANGING = {
    *(
        "view",
        "_unsafe_view",
        "reshape",
        "_reshape_alias",
        "alias",
        "detach",
        "clone",
        "lift_fresh",
        "expand",
    ),
    *("squeeze", "unsqueeze", "permute", "transpose", "t", "flip", "roll", "repeat"),
}
_SELECTING = {"slice", "select", "split", "split_with_sizes", "unbind", "gather", "index", "index_select"}
# The last result of each is positions along an axis.
_RANKING = {
    "argmax",
    "argmin",
    "sort",
    "topk",
    "max",
    "min",
    "kthvalue",
    "median",
    "mode",
    "cummax",
    "cummin",
}


def _uses(name: str, given: dict[str, Any]) -> Iterator[Use]:
    whole = given.get("self")
    if name == "embedding" or name.startswith("_embedding_bag"):
        yield given["indices"], (given["weight"], 0), False
        if "offsets" in given:
            yield given["offsets"], given["indices"].numel() + 1, False
    if not isinstance(whole, Tensor):
        return
    if name in _ALONG_AXIS:
        yield given["index"], (whole, given["dim"]) if whole.dim() else 1, name == "index_fill"
    elif name in _BY_LIST:
        axis = 0
        for index in given["indices"]:
            is_mask = index is not None and index.dtype in (torch.bool, torch.uint8)
            if index is not None and not is_mask:
                yield index, (whole, axis), True
            axis += index.dim() if is_mask else 1
    elif name in ("take", "put"):
        yield given["index"], whole.numel(), True
    elif name in ("nll_loss_forward", "nll_loss2d_forward", "multi_margin_loss"):
        yield given["target"], (whole, min(whole.dim() - 1, 1)), False
    elif name.startswith("max_unpool"):
        yield given["indices"], math.prod(given["output_size"]), False


def _whole_divisor(name: str, given: dict[str, Any]) -> Tensor | None:
    divides = name in ("floor_divide", "remainder", "fmod") or (name == "div" and given.get("rounding_mode"))
    divisor = given.get("other")
    if not divides or not isinstance(divisor, Tensor):
        return None
    return None if torch.result_type(given["self"], divisor).is_floating_point else divisor


def _is_whole(tensor: Tensor) -> bool:
    return not tensor.is_floating_point() and not tensor.is_complex()


class _OneHot(TorchFunctionMode):
    """It checks its own indices, in ways that differ between releases."""

    def __init__(self, trace: "Trace") -> None:
        super().__init__()
        self.trace = trace

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        read_values, result = self.trace.reads_values, func(*args, **kwargs or {})
        if func is torch.nn.functional.one_hot:
            self.trace.reads_values = read_values
            self.trace.note_use((tensors_in((args, kwargs))[0], result.shape[-1], False), None)
        return result


class Trace(DispatchMode):
    """Tensors are numbered as they appear, the inputs first.

    A step is ("call", operator, arguments, keywords, results), ("constant", number, values, shape, type),
    ("divisor", number), or ("check", number, extent, may be negative, the value that is ignored,
    whether any such value was seen, what is done to the tensor's values first).
    """

    def __init__(self, inputs: Sequence[Tensor]) -> None:
        super().__init__()
        self.steps: list[tuple[Any, ...]] = []
        self.reads_values = False  # whether an input's value reached Python
        self._count = len(inputs)
        self._tensors = list(inputs)
        self._numbers = {tensor._cdata: number for number, tensor in enumerate(inputs)}
        self._touched: dict[int, tuple[set[int], set[int]]] = {}  # by step: tensors read, and memory written
        self._variable = {storage_of(tensor) for tensor in inputs}  # memory that depends on the inputs
        self._intervals: dict[int, Interval] = {}
        # The tensors that hold an input's values and no others, but for a chain of arithmetic with constants.
        self._holding: dict[int, tuple[int, Chain]] = {number: (number, ()) for number in range(len(inputs))}

    def _number(self, tensor: Tensor, is_result: bool = False) -> int:
        if tensor._cdata not in self._numbers:
            number = self._numbers[tensor._cdata] = len(self._tensors)
            self._tensors.append(tensor)
            if not is_result:
                self.steps.append(("constant", number))
        return self._numbers[tensor._cdata]

    def _varies(self, value: Any) -> bool:
        return isinstance(value, Tensor) and storage_of(value) in self._variable

    def _encoded(self, value: Any) -> Any:
        if isinstance(value, Tensor):
            return "tensor", self._number(value)
        if isinstance(value, list | tuple):
            return "list", tuple(map(self._encoded, value))
        if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
            return "torch", str(value).removeprefix("torch.")
        return ("device",) if isinstance(value, torch.device) else ("value", value)

    def _interval(self, value: Any) -> Interval | None:
        if not isinstance(value, Tensor):
            return (value, value) if isinstance(value, int) else None
        if not _is_whole(value) or value.numel() == 0:
            return None
        if not self._varies(value):
            with torch._C._DisableTorchDispatch():
                return int(value.min()), int(value.max())
        return (0, 1) if value.dtype == torch.bool else self._intervals.get(self._number(value))

    def _interval_after(self, name: str, given: dict[str, Any]) -> Interval | None:
        """What the last result lies in, whatever the inputs are."""
        source = given.get("self")
        if name in _RANKING and isinstance(source, Tensor) and ("dim" in given or name.startswith("arg")):
            axis = given.get("dim")
            return 0, (source.numel() if axis is None or not source.dim() else source.shape[axis]) - 1
        if name.startswith("max_pool") and name.endswith("with_indices") and isinstance(source, Tensor):
            return 0, math.prod(source.shape[-int(name[len("max_pool")]) :]) - 1
        own, other = self._interval(source), self._interval(given.get("other"))
        if name in _REARRANGING | _SELECTING or name == "_to_copy":
            return own
        if name == "clamp" and isinstance(given["min"], int) and isinstance(given["max"], int):
            return min(given["min"], given["max"]), given["max"]
        if name == "remainder" and other and other[0] > 0:
            return 0, other[1] - 1
        if not own or not other or given.get("alpha", 1) != 1:
            return None
        if name == "floor_divide":
            corners = [a // b for a in own for b in other] if other[0] > 0 else []
        else:
            combine = {"add": int.__add__, "sub": int.__sub__, "mul": int.__mul__}.get(name)
            corners = [combine(a, b) for a in own for b in other] if combine else []
        return (min(corners), max(corners)) if corners else None

    def note_use(self, use: Use, ignored: int | None) -> None:
        index, indexed, may_be_negative = use
        extent: Any = indexed if isinstance(indexed, int) else indexed[0].shape[indexed[1]]
        interval = self._interval(index)
        is_in_range = interval and interval[0] >= 0 and interval[1] < extent
        if is_in_range or not self._varies(index):
            return
        with torch._C._DisableTorchDispatch():
            has_seen_others = bool(((index < 0) | (index.long() >= extent)).any())
        if not isinstance(indexed, int) and (whole := self._number(indexed[0])) < self._count:
            extent = whole, indexed[1]  # which holds at other sizes too
        number = self._number(index)
        chain: Chain = ()
        if number in self._holding and (ignored is None or not self._holding[number][1]):
            number, chain = self._holding[number]
        else:
            self._touched[len(self.steps)] = {number}, set()
        self.steps.append(("check", number, extent, may_be_negative, ignored, has_seen_others, chain))

    def _note_divisor(self, divisor: Tensor) -> None:
        interval = self._interval(divisor)
        if self._varies(divisor) and (not interval or interval[0] <= 0 <= interval[1]):
            number = self._number(divisor)
            self._touched[len(self.steps)] = {number}, set()
            self.steps.append(("divisor", number))

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = func._schema.name.partition("::")[2].removesuffix("_")
        given = named_arguments(func, args, kwargs)
        if name == "div" and given.get("rounding_mode") == "floor":
            name = "floor_divide"
        for use in _uses(name, given):
            self.note_use(use, given.get("ignore_index"))
        if (divisor := _whole_divisor(name, given)) is not None:
            self._note_divisor(divisor)
        arguments = tuple(map(self._encoded, args))
        keywords = tuple((key, self._encoded(value)) for key, value in kwargs.items())
        operands = tensors_in((args, kwargs))
        is_variable = any(map(self._varies, operands))
        interval = self._interval_after(name, given) if is_variable else None
        returned = func(*args, **kwargs)

        results = tensors_in(returned)
        numbers = tuple(self._number(result, is_result=True) for result in results)
        written = {storage_of(tensor) for tensor in written_by(func, given)}
        self._touched[len(self.steps)] = {self._number(operand) for operand in operands}, written
        self.steps.append(("call", str(func), arguments, keywords, numbers))
        self.reads_values |= is_variable and name == "_local_scalar_dense"
        if is_variable:
            self._variable |= written | {storage_of(result) for result in results}
        if written:
            for known in (self._intervals, self._holding):
                for number in [n for n in known if storage_of(self._tensors[n]) in written]:
                    del known[number]
        elif results and _is_whole(results[-1]) and results[-1].dtype != torch.bool:
            self._note_values(name, given, operands, results[-1], interval)
        return returned

    def _link(self, name: str, given: dict[str, Any], source: Tensor) -> Chain | None:
        """What an operator does to the values of `source`, if it keeps their order."""
        is_first = given.get("self") is source
        other = given.get("other") if is_first else given.get("self") if name in ("add", "mul") else None
        constant = None if self._varies(other) else self._interval(other)
        if constant is None or source.dtype != torch.int64 or given.get("alpha", 1) != 1:
            return None
        low, high = constant
        if name in ("add", "sub") and (low == high or source.numel() == 1):
            return (("add", low, high),) if name == "add" else (("add", -high, -low),)
        if name in ("mul", "floor_divide") and low == high and low > 0:
            return ((name, low, high),)
        return None

    def _note_values(
        self, name: str, given: dict[str, Any], operands: list[Tensor], result: Tensor, known: Interval | None
    ) -> None:
        limits = torch.iinfo(result.dtype)
        if known and limits.min <= known[0] and known[1] <= limits.max:
            self._intervals[self._number(result)] = known
        source = next((operand for operand in operands if self._number(operand) in self._holding), None)
        if source is None or not _is_whole(source) or source.dtype == torch.bool:
            return
        widens = name == "_to_copy" and result.dtype == torch.int64
        takes_all = name in _REARRANGING or (name in ("slice", "select") and result.numel() == source.numel())
        link = (
            () if widens or (takes_all and result.dtype == source.dtype) else self._link(name, given, source)
        )
        if link is not None:
            position, chain = self._holding[self._number(source)]
            self._holding[self._number(result)] = position, chain + link

    def index_checks(self) -> tuple[tuple[Any, ...], tuple[Any, ...], tuple[int, ...]]:
        """The checks of inputs as they are; the steps to the others; the inputs that they write."""
        direct, steps, needed = [], [], set[int]()
        written: set[int] = set()
        for place in reversed(range(len(self.steps))):
            step = self.steps[place]
            if step[0] == "constant":
                if step[1] in needed:
                    tensor = self._tensors[step[1]]
                    dtype = dtype_name(tensor.dtype)
                    steps.append((*step, tuple(tensor.flatten().tolist()), tuple(tensor.shape), dtype))
            elif place not in self._touched:
                direct.append(step)
            else:
                operands, memory = self._touched[place]
                is_read = memory and memory & {storage_of(self._tensors[number]) for number in needed}
                if step[0] != "call" or is_read or (not memory and needed.intersection(step[4])):
                    needed |= operands
                    written |= memory
                    steps.append(step)
        changed = tuple(n for n in range(self._count) if storage_of(self._tensors[n]) in written)
        return tuple(dict.fromkeys(reversed(direct))), tuple(reversed(steps)), changed


def trace_of(dry_run: DryRun, tensors: Sequence[Tensor]) -> Trace:
    copies = [tensor.detach() for tensor in dry_run.copies_of(tensors)]
    trace = Trace(copies)
    with torch.no_grad(), _OneHot(trace), trace:
        dry_run.outputs(copies)
    return trace
