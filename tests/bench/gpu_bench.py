"""Times generated CUDA beside PyTorch on this machine's GPU. It needs no network.

python tests/bench/gpu_bench.py [--only PATTERN] [--program EVOKERNEL] [--json FILE]

Each task gets the recipe `cuda/usual-steps`, alone and with each other recipe that changes its kernel, and
keeps the fastest. A sample's is then verified, exported, and timed as `ModelNew`. The verifier's references
for the large tasks would take too long, so their kernels are called through ctypes. All are compared with
PyTorch in a wider type.
"""

import argparse
import contextlib
import copy
import ctypes
import dataclasses
import importlib
import json
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import tomllib
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

RESOURCES = Path(__file__).parents[2] / "resources"
USUAL = "cuda/usual-steps"
FLUSH_BYTES = 256 << 20
FLUSHES = 12  # as in the verifier: the host has queued the whole call before it starts
# Each is relative to the element, and then to the mean magnitude.
TOLERANCES = {"float32": (1e-4, 1e-4), "float16": (2e-3, 4e-3), "bfloat16": (1.6e-2, 3e-2)}
MOST_WRONG_SHARE = 2e-3  # ties and thresholds may fall either way


@dataclasses.dataclass
class Case:
    task: str
    dtype: str = "float32"
    sizes: dict = dataclasses.field(default_factory=dict)
    rival: str = ""  # besides eager and torch.compile
    recipe: str = ""
    steps: str = ""
    library: str = ""
    tried: int = 0
    usual_us: float = 0
    has_failed: bool = False

    @property
    def name(self):
        return "_".join([self.task, self.dtype, *map(str, self.sizes.values())]) if self.sizes else self.task

    def flags(self, folder):
        sizes = [word for name, size in self.sizes.items() for word in ("--set", f"{name}={size}")]
        return [
            self.task,
            "-t",
            "cuda",
            "-w",
            folder / self.name / "workspace",
            "--dtype",
            self.dtype,
            *sizes,
        ]

    def on_gpu(self):
        """The model, what it is made of, and its arguments."""
        task, dtype = {"__name__": __name__}, getattr(torch, self.dtype)
        exec((RESOURCES / f"tasks/{self.task}.py").read_text(), task)
        task.update(self.sizes)
        with torch.device("cuda"):
            model = task["Model"](*task["get_init_inputs"]()).to(dtype)
            arguments = [converted(tensor, dtype) for tensor in task["get_inputs"]()]
        for module in model.modules():
            if getattr(module, "track_running_stats", False):
                module.track_running_stats = False  # as the kernel's model must
        return model, task["get_init_inputs"](), arguments


def all_cases():
    cases = [Case(file.stem) for file in sorted((RESOURCES / "tasks").glob("*.py"))]
    wide = {"tokens": 8192, "features": 4096}
    for dtype in ("float32", "bfloat16"):
        cases += [Case(task, dtype, wide, "copy") for task in ("bias_gelu", "layer_norm", "add_rms_norm")]
        cases.append(Case("swiglu", dtype, {"tokens": 8192, "hidden": 4096}, "copy"))
        cases.append(Case("softmax", dtype, {"queries": 8192, "keys": 4096}, "copy"))
        cases.append(Case("matmul", dtype, {"size": 4096}))
    cases.append(Case("matmul", "bfloat16", {"size": 1024}))
    cases.append(Case("feed_forward", "bfloat16", {"tokens": 4096, "features": 1024}))
    cases.append(Case("conv_relu", "bfloat16", {"batch": 32, "channels": 128, "side": 56}))
    for width in (64, 128):
        cases.append(
            Case("causal_attention", "bfloat16", {"tokens": 4096, "heads": 16, "head_size": width}, "flash")
        )
    return cases


def converted(tensor, dtype):
    return tensor.to(dtype) if tensor.is_floating_point() else tensor


def tensors_of(returned):
    return list(returned) if isinstance(returned, tuple) else [returned]


def recipes():
    """The usual steps, and then those with each other recipe's."""
    items = [
        item
        for name in ("cuda", "common")
        for item in tomllib.loads((RESOURCES / f"memory/{name}.toml").read_text())["item"]
        if "cuda" in item["targets"] and "steps" in item
    ]
    usual = next(item["steps"] for item in items if item["id"] == USUAL)
    return {USUAL: usual} | {item["id"]: f"{usual}\n{item['steps']}" for item in items if item["id"] != USUAL}


def run(command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def write_kernels(case, program, folder):
    """Each distinct kernel's recipe, steps and file."""
    (folder / case.name).mkdir()
    kernels = {}
    for recipe, steps in recipes().items():
        source = run([program, "compile", *case.flags(folder), "--steps", steps])
        file = folder / case.name / f"{len(kernels)}.cu"
        if kernels.setdefault(source[source.index("#ifndef") :], (recipe, steps, file))[2] == file:
            file.write_text(source)
    return list(kernels.values())


def build(file, capability):
    variant = "{}{}".format(*capability) + "a" * (capability == (9, 0))
    flags = [
        "-std=c++20",
        "-O3",
        "--expt-relaxed-constexpr",
        f"-gencode=arch=compute_{variant},code=sm_{variant}",
    ]
    run(["nvcc", *flags, "-shared", "-Xcompiler=-fPIC,-fno-gnu-unique", "-lcuda", file, "-o", f"{file}.so"])


def through_ctypes(file, model, arguments):
    library = ctypes.CDLL(str(file))
    library.workspace_bytes.restype = ctypes.c_size_t
    workspace = torch.empty(library.workspace_bytes(None) + 1, dtype=torch.uint8, device="cuda")
    weights, results = list(model.state_dict().values()), tensors_of(model(*arguments))

    def pointers(tensors):
        return (ctypes.c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))

    def call(*given):
        outputs = [torch.empty(like.shape, dtype=like.dtype, device="cuda") for like in results]
        library.run(
            pointers([*given, *weights]), pointers(outputs), None, ctypes.c_void_p(workspace.data_ptr()), None
        )
        return tuple(outputs)

    return call


def device_times(calls, arguments, rounds):
    """Medians in microseconds, taken in turns, each with a cold cache."""
    flush = torch.empty(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
    times = {name: [] for name in calls}
    for _ in range(rounds + 1):
        for name, call in calls.items():
            start, end = (torch.cuda.Event(enable_timing=True) for _ in "se")
            for _ in range(FLUSHES):
                flush.zero_()
            start.record()
            call(*arguments)
            end.record()
            end.synchronize()
            times[name].append(start.elapsed_time(end) * 1e3)
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def loop_times(calls, arguments, rounds=5, count=40):
    """Microseconds a call by the host's clock, with calls back to back and a warm cache."""
    times = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            for _ in range(count):
                call(*arguments)
            torch.cuda.synchronize()
            times[name].append((time.perf_counter() - start) * 1e6 / count)
    return {name: statistics.median(each) for name, each in times.items()}


def choose(case, kernels):
    model, _, arguments = case.on_gpu()
    calls = {recipe: through_ctypes(f"{file}.so", model, arguments) for recipe, _, file in kernels}
    times = device_times(calls, arguments, 7)
    case.recipe, case.steps, file = min(kernels, key=lambda kernel: times[kernel[0]])
    case.library, case.tried, case.usual_us = f"{file}.so", len(kernels), times[USUAL]


@contextlib.contextmanager
def noting_failure(case):
    try:
        yield
    except Exception as error:
        case.has_failed = True
        print(f"FAILED {case.name}: {error}", flush=True)


def verify_and_export(case, program, folder):
    schedule = folder / case.name / "best.schedule"
    schedule.write_text(case.steps)
    task, *flags = case.flags(folder)
    export = [
        program,
        "export",
        task,
        *flags,
        "--as",
        "torch",
        "--no-fallback",
        "-o",
        folder / f"fast_{task}",
    ]
    with noting_failure(case):
        run([program, "verify", task, schedule, *flags])
        # With the GPU hidden it neither checks nor times the package, which is done here.
        run(export, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})


def require_agreement(case, call, model, arguments):
    wide = torch.float64 if case.dtype == "float32" else torch.float32
    expected = copy.deepcopy(model).to(wide)(*(converted(tensor, wide) for tensor in arguments))
    relative, share = TOLERANCES[case.dtype]
    for got, exact in zip(tensors_of(call(*arguments)), tensors_of(expected), strict=True):
        size = exact.to(wide).abs()
        is_right = (got.to(wide) - exact).abs() <= relative * size + share * size.mean()
        if 1 - is_right.float().mean() > MOST_WRONG_SHARE:
            raise RuntimeError(f"{case.name} does not agree with PyTorch")


def contenders(case, folder):
    model, made_of, arguments = case.on_gpu()
    if case.sizes:
        ours = through_ctypes(case.library, model, arguments)
    else:
        sys.path.append(str(folder))
        ours = importlib.import_module(f"fast_{case.task}").ModelNew(*made_of).cuda().as_verified()
        ours.load_state_dict(model.state_dict())
    require_agreement(case, ours, model, arguments)
    calls = {"ours": ours, "eager": model, "compiled": torch.compile(model, dynamic=False)}
    if case.rival == "copy":
        moved = sum(tensor.nbytes for tensor in [*arguments, *tensors_of(model(*arguments))])
        source = torch.randn(moved // 8, device="cuda")
        calls["copy"] = lambda *_: source.clone()
    if case.rival == "flash":
        calls["flash"] = sdpa_kernel(SDPBackend.FLASH_ATTENTION)(model.forward)
    for call in calls.values():
        call(*arguments)
    torch.cuda.synchronize()
    return calls, arguments


def set_up_pytorch():
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False  # equal precision
    torch._dynamo.config.cache_size_limit = 64


def time_cases(cases, folder, all_ready, turn):
    set_up_pytorch()
    ready = []
    for case in cases:
        with noting_failure(case):
            ready += [] if case.has_failed else [(case, contenders(case, folder))]
    all_ready.wait()
    with turn:
        return [
            {"name": case.name, "device_us": device_times(*each, 15), "loop_us": loop_times(*each)}
            | dataclasses.asdict(case)
            for case, each in ready
        ]


def speedup(times):
    return min(times["eager"], times["compiled"]) / times["ours"]


def report(rows):
    print(f"\n{torch.cuda.get_device_name()}, PyTorch {torch.__version__}. Microseconds, measured.")
    print(f"{'':42}{'ours':>8}{'eager':>8}{'compile':>8}{'gain':>7}{'in a loop':>10}  kernels, recipe")
    for row in rows:
        times, rival = row["device_us"], row["rival"]
        beside = f"; {times[rival] / times['ours']:.2f}x {rival}" if rival else ""
        print(
            f"{row['name']:42}{times['ours']:8.1f}{times['eager']:8.1f}{times['compiled']:8.1f}"
            f"{speedup(times):6.2f}x{speedup(row['loop_us']):9.2f}x  {row['tried']}, {row['recipe']}{beside}"
        )
    if samples := [row for row in rows if not row["sizes"]]:
        for key, words in (("device_us", "by the device's time"), ("loop_us", "in a loop")):
            mean = statistics.geometric_mean(speedup(row[key]) for row in samples)
            print(f"{len(samples)} samples, over the faster of eager and torch.compile, {words}: {mean:.2f}x")


@contextlib.contextmanager
def stage(name):
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", help="the cases whose names have this pattern")
    parser.add_argument("--program", default="evokernel")
    parser.add_argument("--json", type=Path, help="write every figure to this file")
    options = parser.parse_args()
    cases = [case for case in all_cases() if re.search(options.only, case.name)]
    cores = sorted(os.sched_getaffinity(0))
    workers = min(len(cores), len(cases))
    set_up_pytorch()
    # A program takes all the cores that it may, so each thread gives those that it starts only one.
    threads = ThreadPoolExecutor(len(cores), initializer=lambda: os.sched_setaffinity(0, {cores.pop()}))
    with tempfile.TemporaryDirectory() as scratch, threads:
        folder = Path(scratch)
        with stage("Generating and building"):
            kernels = list(threads.map(lambda case: write_kernels(case, options.program, folder), cases))
            capability = torch.cuda.get_device_capability()
            list(
                threads.map(
                    lambda kernel: build(kernel[2], capability), [k for each in kernels for k in each]
                )
            )
        with stage("Choosing"):
            for case, own in zip(cases, kernels, strict=True):
                choose(case, own)
            torch.cuda.empty_cache()
        with stage("Verifying and exporting"):
            samples = [case for case in cases if not case.sizes]
            list(threads.map(lambda case: verify_and_export(case, options.program, folder), samples))
        os.environ |= {"TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1"}
        spawning = multiprocessing.get_context("spawn")
        with (
            stage("Timing"),
            spawning.Manager() as shared,
            ProcessPoolExecutor(workers, spawning) as processes,
        ):
            meeting = folder, shared.Barrier(workers), shared.Lock()
            shares = [processes.submit(time_cases, cases[n::workers], *meeting) for n in range(workers)]
            found = {row["name"]: row for share in shares for row in share.result()}
    rows = [found[case.name] for case in cases if case.name in found]
    report(rows)
    if options.json:
        options.json.write_text(json.dumps(rows))
    return len(rows) != len(cases)


if __name__ == "__main__":
    sys.exit(main())
