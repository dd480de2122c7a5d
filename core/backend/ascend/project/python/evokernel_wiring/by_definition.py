"""Wires an operator to a task where no model says how: by name, then by order, unless wiring.json says."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from evokernel_bridge.channel import Message
from evokernel_bridge.instance import Instance
from evokernel_bridge.refusals import Refusal
from torch import Tensor

from .operators import Operator

_SECTIONS = {"operator": str, "inputs": dict, "attributes": dict, "outputs": dict}


def _unwired(cause: str) -> Refusal:
    return Refusal(f"wiring failure: {cause}")


def read_wiring(text: str) -> Message:
    try:
        wiring = json.loads(text or "{}")
    except ValueError as error:
        raise _unwired(f"wiring.json is not JSON: {error}") from None
    if not isinstance(wiring, dict) or not all(
        isinstance(wiring[key], _SECTIONS.get(key, ())) for key in wiring
    ):
        raise _unwired(
            "wiring.json may have `operator`, and the objects `inputs`, `attributes` and `outputs`"
        )
    return wiring


def choose_operator(operators: Sequence[Operator], wiring: Message) -> Operator:
    chosen = [operator for operator in operators if wiring.get("operator", operator.type) == operator.type]
    if len(chosen) != 1:
        raise _unwired(f"set `operator` in wiring.json to one of: {', '.join(o.type for o in operators)}")
    return chosen[0]


def _section(wiring: Message, name: str, declared: Sequence[Message]) -> Message:
    section: Message = wiring.get(name, {})
    known = [part["name"] for part in declared]
    if unknown := [key for key in section if key not in known]:
        raise _unwired(
            f"wiring.json names `{unknown[0]}`, and the operator's {name} are: {', '.join(known) or 'none'}"
        )
    return section


def _named(name: Any, known: Message) -> Any:
    if not isinstance(name, str) or name not in known:
        raise _unwired(f"wiring.json names `{name}`, and the task has: {', '.join(known)}")
    return known[name]


def _constant(operator: Operator, position: int, values: Any, tensors: Sequence[Tensor]) -> Tensor:
    """Of the type that the task's own tensors have, if the definition allows it."""
    allowed = [getattr(torch, variant[position]["type"]) for variant in operator.definition["variants"]]
    dtype = next((tensor.dtype for tensor in tensors if tensor.dtype in allowed), allowed[0])
    try:
        return torch.tensor(values, dtype=dtype)
    except (TypeError, ValueError, RuntimeError):
        raise _unwired(f"wiring.json: {values!r} is not a tensor's name or an array of numbers") from None


def _inputs(operator: Operator, instance: Instance, wiring: Message) -> list[Tensor | None]:
    names = instance.argument_names + [slot.name for slot in instance.slots]
    tensors = dict(zip(names, instance.tensors, strict=True))
    given = {part["name"]: part["name"] for part in operator.inputs if part["name"] in tensors}
    given |= _section(wiring, "inputs", operator.inputs)
    spare = (name for name in names if name not in given.values())
    inputs: list[Tensor | None] = []
    for position, part in enumerate(operator.inputs):
        source = given[part["name"]] if part["name"] in given else next(spare, None)
        if source is None and not part["optional"]:
            raise _unwired(
                f"no tensor is left for input `{part['name']}`. Give one under `inputs` in wiring.json"
            )
        if isinstance(source, str):
            inputs.append(_named(source, tensors))
        else:
            inputs.append(None if source is None else _constant(operator, position, source, instance.tensors))
    return inputs


def _attributes(operator: Operator, instance: Instance, wiring: Message) -> list[Any]:
    plain = (bool, int, float, str, list, tuple)
    known = {name: value for name, value in vars(instance.model).items() if isinstance(value, plain)}
    known |= instance.scalars | _section(wiring, "attributes", operator.attributes)
    values = []
    for part in operator.attributes:
        if part["required"] and part["name"] not in known:
            raise _unwired(
                f"attribute `{part['name']}` has no value. Give one under `attributes` in wiring.json"
            )
        value = known.get(part["name"], part["default"])
        values.append(float(value) if part["kind"] == "float" and isinstance(value, int) else value)
    return values


def call_by_definition(
    operator: Operator,
    instance: Instance,
    wiring: Message,
    expected: Sequence[Message],
    changed: dict[str, Tensor],
) -> list[Tensor]:
    """The task's outputs, or as many as the operator has. `changed` are the arguments among them."""
    inputs, attributes = _inputs(operator, instance, wiring), _attributes(operator, instance, wiring)
    given = _section(wiring, "outputs", operator.outputs)
    specs = {spec["name"]: spec for spec in expected}
    results = {name: tensor for name, tensor in changed.items() if any(tensor is each for each in inputs)}
    # Where the operator has an output for each of the task's, they pair off.
    if len(operator.outputs) >= len(specs):
        results = {}
    spare = (name for name in specs if name not in given.values() and name not in results)
    infers = operator.definition["infers_shape"] and len(given) < len(operator.outputs)
    inferred = operator.infer(inputs, attributes) if infers else []
    by_name = dict(zip((part["name"] for part in operator.inputs), inputs, strict=True))

    outputs = []
    for position, part in enumerate(operator.outputs):
        name = given[part["name"]] if part["name"] in given else next(spare, None)
        if by_name.get(part["name"]) is not None:
            tensor = by_name[part["name"]]
        elif inferred and part["name"] not in given:
            tensor = inferred[position]
        elif isinstance(name, list):
            like = _constant(operator, len(inputs) + position, 0, instance.tensors)
            tensor = operator.recorder.new(name, like.dtype)
        elif name is None and not part["optional"]:
            raise _unwired(
                f"no output is left for `{part['name']}`. Give its shape under `outputs` in wiring.json"
            )
        else:
            spec = None if name is None else _named(name, specs)
            tensor = spec and operator.recorder.new(spec["shape"], getattr(torch, spec["dtype"]))
        outputs.append(tensor)
        if isinstance(name, str) and tensor is not None:
            results[name] = tensor
    operator.launch(inputs, attributes, outputs)
    return [results[name] for name in specs if name in results]
