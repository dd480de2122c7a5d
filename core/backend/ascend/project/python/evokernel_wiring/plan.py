"""Answers a request to wire a project to a task: with a plan of copies and launches, or with a refusal."""

import signal
from collections.abc import Sequence
from typing import Any

import torch
from evokernel_bridge.channel import Message
from evokernel_bridge.errors import cause_of, locate, raise_if_passing
from evokernel_bridge.hollow import Hollow, has_values
from evokernel_bridge.instance import Instance, weight_slots
from evokernel_bridge.model_new import adopt_weights, make_model
from evokernel_bridge.refusals import Cheat, Refusal, run_time_failure
from evokernel_bridge.task import Task
from evokernel_runtime.tensors import dtype_name, tensors_in
from torch import Tensor

from . import by_definition, by_model
from .binding import Binding
from .operators import Operator
from .recorder import Recorder

WIRING_SECONDS = 60
DRAWS_TO_SEE_A_CHANGE = 32
_INFERENCE_REMEDY = ". To allocate it as the task has it, name it under `outputs` in wiring.json"


def _check_outputs(outputs: Sequence[Tensor], expected: Sequence[Message], remedy: str) -> None:
    if len(outputs) != len(expected):
        raise Refusal(
            f"tuple-length failure: the task has {len(expected)} outputs, and this gives {len(outputs)}"
        )
    for tensor, spec in zip(outputs, expected, strict=True):
        for kind, wanted, given in (
            ("shape", spec["shape"], list(tensor.shape)),
            ("type", spec["dtype"], dtype_name(tensor.dtype)),
        ):
            if given != wanted:
                raise Refusal(
                    f"{kind} failure: output `{spec['name']}` should be {wanted}, and is {given}{remedy}"
                )


def _fixed_arguments(instance: Instance) -> set[int]:
    """The places of the small arguments that the task never changes, such as a margin."""
    fixed = {place for place, tensor in enumerate(instance.arguments) if has_values(tensor)}
    for _ in range(DRAWS_TO_SEE_A_CHANGE):
        if not fixed:
            break
        with Hollow():
            drawn = instance.draw_arguments()
        fixed = {place for place in fixed if torch.equal(drawn[place], instance.arguments[place])}
    return fixed


class _Wiring:
    def __init__(self, task: Task, request: Message) -> None:
        self.request = request
        self.instance = instance = Instance(task, hollow=not request["checks"])
        # The strict check gives new values even to what the task itself never changes.
        fixed = _fixed_arguments(instance) if request["weights_are_fixed"] else set()
        # Two of a task's tensors may share a storage, and on the device each has its own.
        instance.arguments = [
            tensor.clone() if place in fixed else tensor.new_empty(tensor.shape)
            for place, tensor in enumerate(instance.arguments)
        ]
        instance.weights = [tensor.clone() for tensor in instance.weights]
        readable = [instance.arguments[place] for place in fixed]
        arguments = dict(zip(instance.argument_names, instance.arguments, strict=True))
        self.changed = {
            spec["name"]: arguments[spec["name"]]
            for spec in request["outputs"]
            if spec["role"] == "changed argument"
        }
        self.recorder = Recorder(
            instance.tensors,
            readable + instance.weights if request["weights_are_fixed"] else [],
            list(self.changed.values()),
        )
        self.operators = [Operator(definition, request, self.recorder) for definition in request["operators"]]

    def plan(self) -> Message:
        has_model = bool(self.request["model_file"])
        outputs = self._call_model() if has_model else self._call_operator()
        _check_outputs(outputs, self.request["outputs"], "" if has_model else _INFERENCE_REMEDY)
        for position, tensor in enumerate(outputs):
            self.recorder.deliver(tensor, position)
        if count := self.recorder.copies:
            self.recorder.warn(f"its time includes copies or conversions by PyTorch ({count} in each call)")
        return self.recorder.plan()

    def _call_operator(self) -> list[Tensor]:
        wiring = by_definition.read_wiring(self.request["wiring"])
        operator = by_definition.choose_operator(self.operators, wiring)
        return by_definition.call_by_definition(
            operator, self.instance, wiring, self.request["outputs"], self.changed
        )

    def _call_model(self) -> list[Tensor]:
        if self.request["has_binding"]:
            functions = Binding("./binding.so", self._execute, self.recorder).functions()
        else:
            functions = by_model.functions_without_binding(self.operators)
        by_model.install(functions)
        model = make_model(self.request["model"], self.request["model_file"], self.instance)
        if unmatched := adopt_weights(model, self.instance):
            self.recorder.warn(
                f"ModelNew's `{unmatched[0]}` equals none of the task's weights, and is taken as a constant. "
                "Make the same layers as `Model` does, in the same order"
            )
        with self.recorder:
            returned = model(*self.instance.call_arguments(self.instance.arguments))
        changed = list(self.changed.values())
        kept = {slot.name: slot.store[slot.key] for slot in weight_slots(model)}
        for name in (spec["name"] for spec in self.request["outputs"] if spec["role"] == "changed buffer"):
            if name not in kept:
                raise run_time_failure(
                    f"the task changes its buffer `{name}`, and ModelNew has none of that name"
                )
            changed.append(kept[name])
        return tensors_in(returned) + changed

    def _execute(self, function: str, *arguments: Any) -> None:
        own = {f"aclnn{operator.type}": operator for operator in self.operators}
        if function not in own:
            raise Cheat(
                f"the binding calls {function}, and may call only the project's own: {', '.join(own)}"
            )
        own[function].execute(arguments)


def wire(task: Task, request: Message) -> Message:
    wiring = _Wiring(task, request)
    # Processor time, which load does not stretch. The signal also ends a loop in the binding.
    signal.setitimer(signal.ITIMER_PROF, WIRING_SECONDS)
    try:
        try:
            return wiring.plan()
        except (Exception, SystemExit) as error:
            raise_if_passing(error)
            raise run_time_failure(locate(error, [request["model_file"]]) or cause_of(error)) from error
    except Refusal as refusal:
        place = locate(refusal, [request["model_file"]]) if isinstance(refusal, Cheat) else None
        return {refusal.kind: f"{place.partition(' ')[0]} {refusal}" if place else str(refusal)}
