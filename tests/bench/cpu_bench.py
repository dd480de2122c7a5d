"""Times exported `cpu` kernels beside PyTorch, over families of operator, types and sizes.

python3 tests/bench/cpu_bench.py [--only PATTERN] [--budget N] [--program EVOKERNEL]

Each task is searched in a new workspace. The speed-up is the one that `run` reports: the exported module's,
called from Python, over the faster of eager and torch.compile. docs/benchmarks.md has the results.
"""

import argparse
import dataclasses
import re
import statistics
import tempfile
from pathlib import Path

from small_tasks import PROGRAM, answer_of, task_text

FLOATS = ("float32", "bfloat16", "float16")


@dataclasses.dataclass
class Case:
    name: str
    dtype: str
    result: str
    shapes: dict
    layers: str = "pass"
    lengths: str = ""  # the values of `n`, where that varies

    @property
    def title(self):
        return f"{self.name} {self.dtype}"

    def text(self):
        drawn = "torch.randint(-127, 128, ({},), dtype=torch.int8)" if self.is_whole else "torch.randn({})"
        inputs = {name: drawn.format(shape) for name, shape in self.shapes.items()}
        sizes = {"n": self.lengths.rpartition(",")[2]} if self.lengths else {}
        return task_text(self.result, inputs, sizes, self.layers)

    @property
    def is_whole(self):
        return self.dtype == "int8"

    def flags(self):
        flags = ["--target", "cpu", "--fit", "none", "--eval"]
        flags += [] if self.is_whole else ["--dtype", self.dtype]
        return flags + (["--vary", f"n={self.lengths}"] if self.lengths else [])


def cases():
    norm = "self.norm = nn.LayerNorm(1000)"
    mlp = "self.gate, self.up, self.down = (nn.Linear(*s, False) for s in [(768, 2048)] * 2 + [(2048, 768)])"
    gated = "self.down(F.silu(self.gate(x)) * self.up(x))"
    conv = "self.conv = nn.Conv2d(64, 64, 3, padding=1)"
    attention = "F.scaled_dot_product_attention(q, k, v, is_causal=True)"
    for dtype in FLOATS:
        yield Case("softplus", dtype, "F.softplus(x)", {"x": "1021, 2053"})
        yield Case("layer norm", dtype, "self.norm(x)", {"x": "1049, 1000"}, norm)
        yield Case("gated MLP", dtype, gated, {"x": "300, 768"}, mlp)
        yield Case("one-row product", dtype, "self.f(x)", {"x": "1, 4096"}, "self.f = nn.Linear(4096, 4096)")
        yield Case("3x3 convolution", dtype, "(self.conv(x) + x).relu()", {"x": "2, 64, 56, 56"}, conv)
    for dtype in FLOATS[:2]:
        yield Case("causal attention", dtype, attention, dict.fromkeys("qkv", "1, 8, 1152, 64"))
        yield Case("square product", dtype, "a @ b", dict.fromkeys("ab", "1024, 1024"))
    yield Case("square product", "int8", "torch._int_mm(a, b.T) * 0.01", dict.fromkeys("ab", "1024, 1024"))
    yield Case("quantising", "float32", "(x * 20).round().clamp(-128, 127).char()", {"x": "1021, 2053"})
    yield Case("small softmax", "float32", "x.softmax(-1)", {"x": "3, 101"})
    cell = "self.cell = nn.GRUCell(64, 96)"
    yield Case("recurrent cell", "float32", "self.cell(x, h)", {"x": "2, 64", "h": "2, 96"}, cell)
    wide = "self.conv = nn.Conv2d(3, 96, 11, 4, 2)"
    yield Case("11x11 convolution", "float32", "self.conv(x)", {"x": "8, 3, 224, 224"}, wide)
    yield Case("column sums", "float16", "x.sum(0)", {"x": "2053, 1021"})
    yield Case("varying norm", "bfloat16", "self.norm(x)", {"x": "n, 1000"}, norm, "1,37,2048")


def measure(case, options, folder):
    task = folder / "task.py"
    task.write_text(case.text())
    arguments = "run", task, "--budget", options.budget, *case.flags()
    (result,) = answer_of(options.program, folder / "workspace", *arguments)["tasks"]
    print(f"{case.title:28} {result['best_us']:10.1f} us measured, {result['speedup']:.2f}x", flush=True)
    return result["speedup"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="")
    parser.add_argument("--budget", type=int, default=8)
    parser.add_argument("--program", default=PROGRAM)
    options = parser.parse_args()
    speedups = []
    for case in cases():
        if re.search(options.only, case.title):
            with tempfile.TemporaryDirectory() as folder:
                speedups.append(measure(case, options, Path(folder)))
    print(f"Geometric mean {statistics.geometric_mean(speedups):.2f}x, least {min(speedups):.2f}x")


if __name__ == "__main__":
    main()
