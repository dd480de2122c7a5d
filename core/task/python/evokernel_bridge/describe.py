"""Makes a problem of a task: its sizes, signature and graph."""

import ast
import math
import resource
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from evokernel_runtime.sizes import Sizes, written_sizes
from evokernel_runtime.tensors import dtype_name

from .channel import Message
from .cost import Cost, counted_flops, measure, traced_operators
from .errors import TaskError, cause_of, locate, raise_if_passing
from .fit import LIMITS, fit
from .formulas import text_of
from .graph import export_graph, tensor_spec
from .instance import Instance, Position
from .task import Task
from .varying import Variation, listed, study

DTYPES = {"float32", "float64", "float16", "bfloat16", "int64", "int32", "int16", "int8", "uint8", "bool"}
EXPORT_SECONDS = 60
# Checking holds several sets of inputs, their float64 copies and the intermediates.
MEMORY_PER_TASK_BYTE = 16
PYTORCH_BYTES = 2 << 30
# Above this, a task that nothing is checked against is not run: in 16 bits, that can take a processor hours.
MOST_FLOPS_UNCHECKED = 10**10


@contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    """In processor time, since the failure is kept and a busy machine is no cause."""

    def expire(*_: object) -> None:
        raise TimeoutError(f"it took over {seconds} s")

    signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _scalar(name: str, value: bool | int | float) -> Message:
    if isinstance(value, bool):
        return {"name": name, "type": "bool", "literal": str(value).lower()}
    if isinstance(value, int):
        return {"name": name, "type": "int64_t", "literal": str(value)}
    special = repr(value).replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')
    return {"name": name, "type": "double", "literal": repr(value) if math.isfinite(value) else special}


def _form(value: object) -> str:
    if isinstance(value, Position):
        return f"results[{value}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_form(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = "".join(f"{_form(item)}, " for item in value).rstrip()
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)


def _signature(instance: Instance) -> Message:
    with torch.device(instance.device):
        outputs = instance.run(instance.tensors)
    result_count = len(outputs) - len(instance.changed) - len(instance.changed_buffers)
    arguments, weights = instance.argument_names, [slot.name for slot in instance.slots]
    results = ["result"] if result_count == 1 else [f"result{i}" for i in range(result_count)]
    named = [(name, "argument") for name in arguments] + [(name, "weight") for name in weights]
    named += [(name, "result") for name in results]
    named += [(arguments[i], "changed argument") for i in instance.changed]
    named += [(weights[i], "changed buffer") for i in instance.changed_buffers]
    specs = []
    for (name, role), tensor in zip(named, instance.tensors + outputs, strict=True):
        if dtype_name(tensor.dtype) not in DTYPES:
            raise TaskError(f"`{name}` is of type {dtype_name(tensor.dtype)}, which kernels cannot be given")
        specs.append(tensor_spec(name, tensor, role))
    return {
        "inputs": specs[: len(instance.tensors)],
        "outputs": specs[len(instance.tensors) :],
        "result_form": _form(instance.returned),
        "scalars": [_scalar(name, value) for name, value in instance.scalars.items()],
    }


def _limit_new_memory(amount: int) -> None:
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    wanted = PYTORCH_BYTES + amount
    resource.setrlimit(resource.RLIMIT_DATA, (wanted if hard < 0 else min(wanted, hard), hard))


def sizes_asked(task: Task) -> Sizes:
    """Those that are written, but for those that the user has set."""
    written = written_sizes(ast.parse(task.text, task.file))
    if both := sorted(set(task.sizes) & set(task.varying)):
        raise TaskError(f"`{both[0]}` is given to both --set and --vary")
    overrides = task.at_greatest().sizes
    if unknown := sorted(set(overrides) - set(written)):
        raise TaskError(f"it has no size `{unknown[0]}`; its sizes are: {', '.join(written) or 'none'}")
    return written | overrides


def _choose_sizes(task: Task, request: Message) -> tuple[Task, Cost | None, list[str]]:
    fixed = {*task.sizes, *task.varying}
    task = task.at(sizes_asked(task))
    cost, limit, warnings = measure(task), LIMITS.get(request["fit"]), []
    if cost is None:
        # Its size is unknown, so it gets only as much memory as a task that can be checked would need.
        _limit_new_memory(request["memory_bytes"] // MEMORY_PER_TASK_BYTE * 4)
        warnings.append("its sizes were not fitted, since it cannot be built without real values; use --set")
    if cost and limit:
        sizes, cost = fit(task, cost, limit, fixed)
        task = task.at(sizes)
        if limit.load(cost) > 1:
            over = f"{limit.load(cost):.2f}"
            warnings.append(f"no sound sizes fit `{request['fit']}`; the nearest are {over} times its limit")
    if cost and request["checks"] and cost.bytes * MEMORY_PER_TASK_BYTE > request["memory_bytes"]:
        remedy = "name its sizes at module level, or lower them with --set" if limit else "use --fit laptop"
        raise TaskError(
            f"its tensors take {cost.bytes / 2**30:.1f} GiB, and checking needs {MEMORY_PER_TASK_BYTE} times "
            f"that, more than this machine's {request['memory_bytes'] / 2**30:.0f} GiB; {remedy}"
        )
    return task, cost, warnings


def _add_variation(problem: Message, instance: Instance, cost: Cost | None) -> Variation:
    task, specs = instance.task, problem["inputs"] + problem["outputs"]
    variation = study(instance, [spec["name"] for spec in specs], "meta" if cost and cost.complete else "cpu")
    for spec, shape in zip(specs, variation.shapes, strict=True):
        if any(extent.free_symbols for extent in shape):
            spec["formulas"] = list(map(text_of, shape))
    costs = [measure(task.at(task.sizes | sizes)) for sizes in listed(task)]
    flops = [each.flops if each else 0 for each in costs]
    # Guesses are scaled to the real count at the greatest sizes.
    problem["listed_flops"] = [each * problem["flops"] // max(flops[-1], 1) for each in flops]
    return variation


def describe(task: Task, request: Message) -> Message:
    task, cost, warnings = _choose_sizes(task, request)
    # A module's own constants have values only if its tensors do.
    fits = cost is not None and cost.bytes * MEMORY_PER_TASK_BYTE <= request["memory_bytes"]
    needs_values = request["checks"] or not (cost and cost.complete) or (request["exports"] and fits)
    instance = Instance(task, "cpu" if needs_values else "meta")
    is_spared = (
        cost is not None and cost.complete and cost.flops > MOST_FLOPS_UNCHECKED and not request["checks"]
    )
    called = Instance(task, "meta") if is_spared else instance
    problem: Message = _signature(called) | {
        "sizes": task.sizes,
        "written_sizes": written_sizes(ast.parse(task.text, task.file)),
        "runnable": {"name": "", "text": ast.unparse(task.tree()), "modules": task.runnable_modules()},
        "flops": cost.flops if cost and cost.complete else counted_flops(instance),
        "warnings": warnings,
    }
    variation = _add_variation(problem, called, cost) if task.varying else None
    if not request["exports"]:
        return problem
    try:
        with _time_limit(EXPORT_SECONDS):
            problem["graph"] = export_graph(instance, variation)
        if any(r["dtype"] not in DTYPES for node in problem["graph"]["nodes"] for r in node["results"]):
            raise NotImplementedError("an intermediate is of a type that kernels do not have")
    except Exception as error:
        raise_if_passing(error)
        problem["graph"], problem["export_failure"] = None, locate(error, task.files) or cause_of(error)
        problem["traced_operators"] = traced_operators(instance)
    return problem
