"""Records what is done with a task's tensors, as a plan of copies and launches that needs no values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from evokernel_bridge.channel import Message
from evokernel_bridge.operator_kinds import is_view
from evokernel_bridge.refusals import Cheat, NotEmulated
from evokernel_runtime.tensors import DispatchMode, dtype_name, tensors_in, whole_storage
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

MOST_STEPS = 4096
MOST_CONSTANT_BYTES = 64 << 20

_ALLOCATIONS = {"empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided"}
_USE_ONLY_THE_SHAPE = _ALLOCATIONS | {
    "zeros_like",
    "ones_like",
    "full_like",
    "new_zeros",
    "new_ones",
    "new_full",
}
_RULE = "The model and the binding may only allocate, copy and dispatch: do the arithmetic in the kernel"


@dataclass
class Buffer:
    """The storage of some tensors on the device."""

    index: int
    keeper: Tensor  # so that its storage's identity is not used again
    place: Message = field(default_factory=dict)  # {"input": 0} or {"output": 0}; empty for the workspace
    is_constant: bool = False  # still holds the values that it was made with
    is_computed: bool = False  # holds something that a kernel wrote


def _identity(tensor: Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def raw_bytes(tensor: Tensor) -> bytes:
    return bytes(tensor.contiguous().reshape(-1).view(torch.uint8).numpy())


class Recorder(DispatchMode):
    """A tensor with a buffer depends on the task's, and may only be viewed or copied. Others are constant."""

    def __init__(
        self, inputs: Sequence[Tensor], readable: Sequence[Tensor], changed: Sequence[Tensor]
    ) -> None:
        """The host may read the values of `readable`, since they are the same in every trial. The task
        changes `changed` in place."""
        super().__init__()
        self.steps: list[Message] = []
        self.buffers: dict[int, Buffer] = {}
        self.copies = 0
        self.warnings: list[str] = []
        self._readable = {_identity(tensor) for tensor in readable}
        self._changed = {_identity(tensor) for tensor in changed}
        self._unwritten: dict[int, Tensor] = {}
        self._constant_bytes = 0
        for index, tensor in enumerate(inputs):
            self.buffers.setdefault(_identity(tensor), Buffer(len(self.buffers), tensor, {"input": index}))

    def warn(self, warning: str) -> None:
        self.warnings.append(warning)

    def is_changed_by_task(self, tensor: Tensor) -> bool:
        return _identity(tensor) in self._changed

    def knows_values(self, tensor: Tensor) -> bool:
        return self.is_constant(tensor) or _identity(tensor) in self._readable

    @_disable_current_modes()
    def read(self, tensor: Tensor) -> bytes:
        if not self.knows_values(tensor):
            raise NotEmulated("the host reads the values of one of the task's tensors")
        return raw_bytes(tensor)

    def is_constant(self, tensor: Tensor) -> bool:
        buffer = self.buffers.get(_identity(tensor))
        return buffer is None or buffer.is_constant

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = func.overloadpacket.__name__
        tensors = tensors_in((args, kwargs))
        if is_view(func) or name in _USE_ONLY_THE_SHAPE:
            result = func(*args, **kwargs)
            return self.allocated(result) if name in _ALLOCATIONS else result
        changes_buffer = func._schema.is_mutable and _identity(kwargs.get("out", tensors[0])) in self.buffers
        if all(map(self.is_constant, tensors)) and not changes_buffer:
            for tensor in tensors:
                self._unwritten.pop(_identity(tensor), None)
            return func(*args, **kwargs)
        return self._record(name, args, kwargs)

    def _record(self, name: str, args: Any, kwargs: Message) -> Any:
        match name:
            case "clone" | "_to_copy":
                layout = kwargs.get("memory_format") or torch.preserve_format
                made = torch.empty_like(args[0], dtype=kwargs.get("dtype"), memory_format=layout)
                return self.copy(self.allocated(made), args[0])
            case "copy_":
                return self.copy(args[0], args[1])
            case "zero_" | "fill_":
                return self.copy(args[0], torch.as_tensor(args[1] if args[1:] else 0, dtype=args[0].dtype))
            case "_local_scalar_dense" if self.knows_values(args[0]):
                return args[0].item()
            case "_local_scalar_dense":
                raise NotEmulated("the host reads the value of one of the task's tensors with item()")
        raise Cheat(f"PyTorch's `{name}` is called on the task's tensors. {_RULE}")

    def allocated(self, tensor: Tensor) -> Tensor:
        self._unwritten[_identity(tensor)] = tensor
        return tensor

    def new(self, shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return self.allocated(torch.empty(shape, dtype=dtype))

    def add(self, step: Message) -> None:
        if len(self.steps) == MOST_STEPS:
            raise NotEmulated(f"one call of the model makes over {MOST_STEPS} launches and copies")
        self.steps.append(step)

    def copy(self, target: Tensor, source: Tensor) -> Tensor:
        read = self.view(source.expand(target.shape))
        self.add({"copy": read, "to": self.written(target, self.buffer(source).is_computed)})
        self.copies += 1
        return target

    def written(self, tensor: Tensor, by_kernel: bool) -> Message:
        buffer = self.buffer(tensor)
        if "input" in buffer.place:
            buffer = self._made_writable(buffer)
        buffer.is_constant = False
        buffer.is_computed |= by_kernel
        return self.view(tensor)

    def view(self, tensor: Tensor) -> Message:
        return {
            "buffer": self.buffer(tensor).index,
            "offset": tensor.storage_offset() * tensor.element_size(),
            "type": dtype_name(tensor.dtype),
            "shape": list(tensor.shape),
            "strides": list(tensor.stride()),
        }

    def buffer(self, tensor: Tensor) -> Buffer:
        key = _identity(tensor)
        if key not in self.buffers:
            self.buffers[key] = Buffer(len(self.buffers), tensor, is_constant=key not in self._unwritten)
            if key not in self._unwritten:
                self._upload(whole_storage(tensor))
        return self.buffers[key]

    def _made_writable(self, read_only: Buffer) -> Buffer:
        """The task's inputs cannot be written, so from here on a copy stands for this one."""
        whole = whole_storage(read_only.keeper)
        source, key = self.view(whole), _identity(whole)
        self.buffers[-1 - read_only.index] = read_only
        self.buffers[key] = Buffer(len(self.buffers) - 1, whole)
        self._readable.discard(key)
        self.add({"copy": source, "to": self.view(whole), "free": True})
        return self.buffers[key]

    def _upload(self, values: Tensor) -> None:
        """A fill takes the device's time in each call. Other constants are there already."""
        is_fill = values.numel() > 1 and bool((values == values[0]).all())
        data = raw_bytes(values[:1] if is_fill else values)
        self._constant_bytes += len(data)
        if self._constant_bytes > MOST_CONSTANT_BYTES:
            raise NotEmulated(
                f"the model has over {MOST_CONSTANT_BYTES >> 20} MiB of tensors that the task does not"
            )
        self.add({"constant": self.store(data), "to": self.view(values), "is_fill": is_fill})

    def store(self, data: bytes) -> int:
        """Where `data` starts in the plan's file of constants."""
        with Path("constants").open("ab") as file:
            file.write(bytes(-file.tell() % 64))
            start = file.tell()
            file.write(data)
        return start

    def deliver(self, tensor: Tensor, output: int) -> None:
        """Makes `tensor` the task's output of that number, with no copy where it fills a buffer."""
        buffer = self.buffer(tensor)
        if not buffer.is_computed:
            raise Cheat(
                f"output {output} does not come from the project's kernel. Return what the operator writes"
            )
        if buffer.place or not tensor.is_contiguous() or tensor.nbytes != tensor.untyped_storage().nbytes():
            buffer = self.buffer(self.copy(self.new(tensor.shape, tensor.dtype), tensor))
        buffer.place = {"output": output}

    def plan(self) -> Message:
        buffers = sorted(self.buffers.values(), key=lambda buffer: buffer.index)
        Path("constants").touch()
        return {
            "buffers": [b.place | {"bytes": b.keeper.untyped_storage().nbytes()} for b in buffers],
            "steps": self.steps,
            "warnings": self.warnings,
        }
