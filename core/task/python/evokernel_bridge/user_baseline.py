"""Makes and checks a user's own baseline: a `ModelNew` that may call any library."""

import copy
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from . import distributions
from .channel import Message
from .errors import cause_of, locate
from .instance import Instance, switch_off_dropout, weight_slots
from .model_new import adopt_weights, make_model
from .reference import Expectation, Oracle
from .refusals import Refusal


def _make(source: Message, instance: Instance, device: str) -> nn.Module:
    """With the weights of `instance`, matched by name or else by their first values."""
    sys.path.append(str(Path(source["name"]).parent))
    instance.task.offer_whole_modules(sys.path[-1], device)
    model = make_model(source["text"], source["name"], instance, device)
    switch_off_dropout(model)
    adopt_weights(model, instance)
    named = dict(zip((slot.name for slot in instance.slots), instance.weights, strict=True))
    for slot in weight_slots(model):
        if slot.name in named and named[slot.name].shape == slot.store[slot.key].shape:
            slot.store[slot.key] = named[slot.name]
        slot.store[slot.key] = slot.store[slot.key].clone()  # it may update its running statistics
    return model


def _fault(
    outputs: Sequence[Tensor], native: Sequence[Tensor], expected: Sequence[Expectation]
) -> str | None:
    forms = [[f"{t.dtype} {list(t.shape)}" for t in tensors] for tensors in (outputs, native)]
    if forms[0] != forms[1]:
        return f"it gives {', '.join(forms[0])}, and the task {', '.join(forms[1])}"
    for number, (output, expectation) in enumerate(zip(outputs, expected, strict=True)):
        if not expectation.accepts(output):
            error = (output.double() - expectation.value.double()).abs().max()
            return f"output {number} is wrong, by up to {error:.3g}"
    return None


def _check(model: nn.Module, instance: Instance) -> str | None:
    theirs = copy.copy(instance)
    theirs.model, theirs.slots = model, weight_slots(model)
    theirs.changed_buffers = []
    its_weights = [slot.store[slot.key] for slot in theirs.slots]
    oracle = Oracle(instance)
    own = instance.draw_arguments()
    for name, arguments in (
        ("the task's inputs", own),
        ("signed inputs", distributions.scaled(own, 3, signed=True)),
        ("large inputs", distributions.scaled(own, 100, signed=False)),
    ):
        tensors = arguments + instance.weights
        native = instance.run(tensors)
        if arguments is not own and not all(bool(output.isfinite().all()) for output in native):
            continue  # outside the task's domain
        outputs = theirs.run(arguments + its_weights)
        # It may keep its state in any form.
        outputs = outputs[: len(outputs) - len(theirs.changed_buffers)]
        count = len(native) - len(instance.changed_buffers)
        if fault := _fault(outputs, native[:count], oracle.expect(tensors)[:count]):
            return f"on {name} with random weights, {fault}" if instance.weights else f"on {name}, {fault}"
    return None


def load(source: Message, instance: Instance, device: str) -> nn.Module | str:
    """The model, or why it may not be timed."""
    varied = copy.copy(instance)
    try:
        with torch.device(device):
            varied.weights = distributions.random_weights(instance)
            with torch.random.fork_rng(devices=[]):
                model = _make(source, varied, device).to(device)
            return _check(model, varied) or model
    except Refusal as refusal:
        return str(refusal)
    except (Exception, SystemExit) as error:
        places = (locate(each, [source["name"]]) for each in (error.__cause__, error) if each)
        return next(filter(None, places), cause_of(error))
