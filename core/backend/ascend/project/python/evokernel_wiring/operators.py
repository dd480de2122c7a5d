"""Does what an operator's generated aclnn function does: checks a call, runs its tiling, and launches it."""

import json
import math
import resource
import signal
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from evokernel_bridge.channel import Message
from evokernel_bridge.errors import PassingFault
from evokernel_bridge.refusals import NotEmulated, Refusal, run_time_failure
from evokernel_runtime.tensors import dtype_name
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from .recorder import Recorder, raw_bytes

HOST_SECONDS = 20
NOT_LOADED = 127  # the dynamic loader's status
_SHAPE_WORDS = 9  # a rank and eight sizes
_FORMATS = {"int": "q", "float": "f", "bool": "?"}
_ACCEPTED: dict[str, Any] = {"int": int, "bool": int, "float": float, "str": str}

Input = Tensor | Sequence[Tensor] | None


@dataclass
class Boxed:
    """An aclScalar: a number, or a tensor that holds one."""

    value: Any


def _limit_processor_time() -> None:
    """Unlike the time on the wall, load does not stretch it."""
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    if hard == resource.RLIM_INFINITY or hard > HOST_SECONDS:
        resource.setrlimit(resource.RLIMIT_CPU, (HOST_SECONDS, HOST_SECONDS + 1))


def _instances(given: Input) -> list[Tensor]:
    return [] if given is None else [given] if isinstance(given, Tensor) else list(given)


def _kind_of(value: Any) -> str:
    return "a tensor" if isinstance(value, Tensor) else f"the {type(value).__name__} {value!r}"[:60]


class Operator:
    def __init__(self, definition: Message, request: Message, recorder: Recorder) -> None:
        self.type: str = definition["type"]
        self.definition = definition
        self.inputs: list[Message] = definition["inputs"]
        self.outputs: list[Message] = definition["outputs"]
        self.attributes: list[Message] = definition["attributes"]
        self.request = request
        self.recorder = recorder

    def _refused(self, cause: str) -> Refusal:
        return run_time_failure(f"aclnn{self.type} refuses the call: {cause}")

    def execute(self, arguments: Sequence[Any]) -> None:
        """As EXEC_NPU_CMD gives them. Nothing checks them against the function's, and real numbers travel in
        registers of their own, so one that is out of place or left out does not disturb the others."""
        reals = (value for value in arguments if isinstance(value, float))
        others = [value for value in arguments if not isinstance(value, float)]
        # An output that is named as an input is changed in place, and is given once.
        fresh = [part for part in self.outputs if all(part["name"] != other["name"] for other in self.inputs)]
        parts = [*self.inputs, *self.attributes, *fresh]
        if len(others) != sum(part.get("kind") != "float" for part in parts):
            raise self._refused(
                f"it takes ({', '.join(part['name'] for part in parts)}): the inputs, the attributes and the "
                f"outputs. EXEC_NPU_CMD gives ({', '.join(type(value).__name__ for value in arguments)})"
            )
        values: list[Any] = [next(reals, None) if p.get("kind") == "float" else others.pop(0) for p in parts]
        for index, part in enumerate(parts):
            if "kind" in part and isinstance(values[index], Boxed):
                raise self._refused(f"attribute `{part['name']}` takes {part['kind']}, and is given a Scalar")
            if part.get("kind") == "float" and values[index] is None:
                values[index] = math.nan
                self.recorder.warn(f"EXEC_NPU_CMD gives no value for `{part['name']}`, so it holds garbage")
        first, last = len(self.inputs), len(self.inputs) + len(self.attributes)
        tensors = {
            part["name"]: value for part, value in zip(parts, values, strict=True) if "kind" not in part
        }
        self.launch(values[:first], values[first:last], [tensors[part["name"]] for part in self.outputs])

    @_disable_current_modes()
    def infer(self, inputs: Sequence[Input], attributes: Sequence[Any]) -> list[Tensor]:
        """New outputs, of the shapes and types that the host code gives."""
        inputs, variant = self._typed(self._checked(self.inputs, inputs), [])
        blank: list[Message] = [tensor | {"shape": []} for tensor in variant[len(inputs) :]]
        inferred = self._run_host("infer", "shape inference", self._call(variant, inputs, attributes, blank))
        if any(min(each["shape"], default=0) < 0 or not hasattr(torch, each["type"]) for each in inferred):
            raise self._refused(f"its shape and type inference gives {inferred}")
        return [self.recorder.new(output["shape"], getattr(torch, output["type"])) for output in inferred]

    @_disable_current_modes()
    def launch(self, inputs: Sequence[Input], attributes: Sequence[Any], outputs: Sequence[Input]) -> None:
        outputs = self._checked(self.outputs, outputs)
        inputs, variant = self._typed(self._checked(self.inputs, inputs), outputs)
        described = [
            self._describe(tensor, declared, facts)
            for given, declared, facts in zip(outputs, self.outputs, variant[len(inputs) :], strict=True)
            for tensor in _instances(given)
        ]
        call = self._call(variant, inputs, attributes, described)
        tiling = self._run_host("tile", "tiling function", call)
        if tiling["blocks"] == 0:
            raise self._refused("its tiling function gives no blocks. Call SetBlockDim with 1 or more")
        for given, declared in zip(outputs, self.outputs, strict=True):
            for tensor in _instances(given) if declared["zeroed"] or tiling["zeroes_outputs"] else ():
                self.recorder.copy(tensor, torch.zeros((), dtype=tensor.dtype))
        if any(declared["shaped_by_kernel"] for declared in self.outputs):
            outputs = [*outputs, self.recorder.new([_SHAPE_WORDS * len(outputs)], torch.int64)]
        written = [[self.recorder.written(t, by_kernel=True) for t in _instances(given)] for given in outputs]
        # A cache is often declared as an input alone. An operator with no outputs works in place.
        for tensor in (tensor for given in inputs for tensor in _instances(given)):
            if not outputs or self.recorder.is_changed_by_task(tensor):
                self.recorder.written(tensor, by_kernel=True)
        read = [[self.recorder.view(t) for t in _instances(given)] for given in inputs]
        self.recorder.add(
            {
                "launch": self.request["operators"].index(self.definition),
                "variant": self.definition["variants"].index(variant),
                "tensors": read + written,
                "are_lists": [part["dynamic"] for part in (*self.inputs, *self.outputs)] + [False],
                "attributes": call["attributes"],
                "tiling": self.recorder.store(bytes(tiling["data"])),
                "tiling_bytes": len(tiling["data"]),
            }
            | {key: tiling[key] for key in ("key", "blocks", "workspace_bytes")}
        )

    def _typed(self, inputs: Sequence[Any], outputs: Sequence[Input]) -> tuple[list[Input], list[Message]]:
        """The tensors choose the set of types, and numbers then become tensors of theirs."""
        variant = self._variant(
            [*(None if isinstance(given, Boxed) else given for given in inputs), *outputs]
        )
        return [
            self._tensor_of(given.value, getattr(torch, facts["type"])) if isinstance(given, Boxed) else given
            for given, facts in zip(inputs, variant, strict=False)
        ], variant

    def _tensor_of(self, value: Any, dtype: torch.dtype) -> Tensor:
        if not isinstance(value, Tensor):
            return torch.tensor(value, dtype=dtype)
        if value.dtype == dtype:
            return value
        if self.recorder.knows_values(value):
            return value.to(dtype)
        return self.recorder.copy(self.recorder.new(value.shape, dtype), value)

    def _checked(self, declared: Sequence[Message], given: Sequence[Any]) -> list[Any]:
        return [self._checked_tensor(*pair) for pair in zip(declared, given, strict=True)]

    def _checked_tensor(self, declared: Message, given: Any) -> Input | Boxed:
        name = declared["name"]
        if given is None and declared["optional"]:
            return None
        if declared["dynamic"]:
            if not isinstance(given, list | tuple | Tensor):
                raise self._refused(f"`{name}` is a list of tensors, and is given {_kind_of(given)}")
            one = declared | {"dynamic": False, "optional": False, "is_output": declared in self.outputs}
            return self._checked([one] * len(_instances(given)), _instances(given))
        if (declared["scalar"] or declared["read_by_host"]) and isinstance(given, int | float | tuple):
            return Boxed(given)
        if isinstance(given, Boxed) and declared in self.inputs:
            return given
        if not isinstance(given, Tensor):
            raise self._refused(f"`{name}` is a tensor, and is given {_kind_of(given)}")
        if given.is_contiguous() or declared["strided"] == "passed":
            return given
        if declared["strided"] == "refused" or declared.get("is_output", declared in self.outputs):
            raise self._refused(
                f"`{name}` is not contiguous. Call contiguous() on it, or declare it AutoContiguous"
            )
        return self.recorder.copy(self.recorder.new(given.shape, given.dtype), given)

    def _variant(self, tensors: Sequence[Input]) -> list[Message]:
        """The first set of types in the definition that `tensors`, the first of its tensors, have."""
        types = [[dtype_name(tensor.dtype) for tensor in _instances(given)] for given in tensors]
        variants: list[list[Message]] = self.definition["variants"]
        for variant in variants:
            if all(
                name == facts["type"] for names, facts in zip(types, variant, strict=False) for name in names
            ):
                return variant
        declared = "; ".join(
            dict.fromkeys(", ".join(facts["type"] for facts in variant) for variant in variants)
        )
        given = ", ".join(names[0] if names else "none" for names in types)
        raise Refusal(
            f"type failure: {self.type} is given ({given}), and its definition has only: {declared}"
        )

    def _describe(self, tensor: Tensor, declared: Message, facts: Message) -> Message:
        description = facts | {"shape": list(tensor.shape)}
        if not declared["read_by_host"]:
            return description
        if not self.recorder.knows_values(tensor):
            raise NotEmulated(
                f"tiling reads the values of `{declared['name']}`, which change from call to call"
            )
        return description | {"bytes": list(raw_bytes(tensor))}

    def _attribute(self, declared: Message, value: Any) -> Message:
        kind = declared["kind"].removeprefix("list of ")
        is_list = kind != declared["kind"]
        value = declared["default"] if value is None and not declared["required"] else value
        items = value if isinstance(value, list | tuple) else [value]
        if is_list != (items is value) or not all(isinstance(item, _ACCEPTED[kind]) for item in items):
            raise self._refused(
                f"attribute `{declared['name']}` takes {declared['kind']}, and is given {_kind_of(value)}"
            )
        if kind == "float":
            items = torch.tensor(items, dtype=torch.float32).tolist()  # too large a double becomes infinite
        data = value.encode() if kind == "str" else struct.pack(f"{len(items)}{_FORMATS[kind]}", *items)
        return {"bytes": list(data)} | ({"count": len(items)} if is_list else {})

    def _call(
        self,
        variant: Sequence[Message],
        inputs: Sequence[Input],
        attributes: Sequence[Any],
        outputs: list[Message],
    ) -> Message:
        return {
            "type": self.type,
            "inputs": [
                [self._describe(tensor, declared, facts) for tensor in _instances(given)]
                for given, declared, facts in zip(inputs, self.inputs, variant, strict=False)
            ],
            "attributes": [self._attribute(*pair) for pair in zip(self.attributes, attributes, strict=True)],
            "outputs": outputs,
            **self.request["platform"],
        }

    def _run_host(self, action: str, doing: str, call: Message) -> Any:
        Path("call.json").write_text(json.dumps(call))
        command = [
            self.request["host_program"],
            "./host.so",
            self.request["family"],
            action,
            "answer.json",
            "call.json",
        ]
        done = subprocess.run(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=_limit_processor_time,
            check=False,
        )
        if done.returncode == -signal.SIGXCPU:
            raise Refusal(f"time-out: the {doing} of {self.type} took over {HOST_SECONDS} s")
        printed = done.stdout.decode(errors="replace").strip()[-1000:]
        if done.returncode in (-signal.SIGKILL, -signal.SIGTERM, NOT_LOADED):
            raise PassingFault(
                f"this machine could not run the {doing} of {self.type}, or ended it. {printed}"
            )
        if done.returncode < 0:
            cause = signal.strsignal(-done.returncode)
            raise run_time_failure(
                f"the {doing} of {self.type} crashed ({cause}). Look for a division by zero, an input or "
                f"attribute that does not exist, or a read of a tensor's values. {printed}".strip()
            )
        if done.returncode > 0:
            raise run_time_failure(printed)
        return json.loads(Path("answer.json").read_text())
