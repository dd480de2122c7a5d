"""Holds generated Ascend kernels against the roofline of a modelled 910B2, at realistic sizes.

python3 tests/bench/roofline_bench.py [--only PATTERN] [--budget N] [--program EVOKERNEL]

Each task is searched at shrunken sizes, in a new workspace. Its best kernel is then estimated at the written
ones. docs/benchmarks.md has the results.
"""

import argparse
import dataclasses
import functools
import re
import tempfile
from pathlib import Path

import tomllib
from small_tasks import PROGRAM, answer_of, task_text

ROOT = Path(__file__).parents[2]
CHIP = tomllib.loads((ROOT / "resources/chips/910B2.toml").read_text())
SHARE_OF_MEMORY_PEAK = 0.89  # as in the emulator's costs.h
SHARE_OF_L2_PEAK = 0.65
LANES = 64
MULTIPLY_ADDS = {"float32": 1024, "float16": 4096, "bfloat16": 4096, "int8": 8192}


@dataclasses.dataclass
class Case:
    family: str
    name: str
    result: str
    sizes: dict
    dtype: str
    # The vector unit's cycles for 64 elements, by the shortest formula that we know. An exponential or a
    # logarithm takes two, a division four, and anything else one, as does each cast from or to 16 bits.
    vector_cycles: int
    shapes: dict = dataclasses.field(default_factory=lambda: {"x": "rows, columns"})
    elements: str = "rows * columns"
    multiply_adds: str = "0"

    def text(self):
        inputs = {
            name: f"torch.randn({each}, dtype=torch.{self.dtype})" for name, each in self.shapes.items()
        }
        return task_text(self.result, inputs, self.sizes)

    def limits(self, moved):
        """In microseconds."""
        fits = moved <= CHIP["l2_mib"] * 2**20
        speed = (
            CHIP["l2_tb_per_s"] * SHARE_OF_L2_PEAK if fits else CHIP["memory_tb_per_s"] * SHARE_OF_MEMORY_PEAK
        )
        elements, products = (eval(each, {}, self.sizes) for each in (self.elements, self.multiply_adds))
        return {
            "memory": moved / speed / 1e6,
            "vector": elements * self.vector_cycles / LANES / CHIP["vector_cores"] / CHIP["megahertz"],
            "cube": products / MULTIPLY_ADDS[self.dtype] / CHIP["cube_cores"] / CHIP["megahertz"],
        }


def cases():
    short, long = {"rows": 262144, "columns": 512}, {"rows": 512, "columns": 262144}
    usual = {"rows": 16384, "columns": 8192}
    for name, result, cycles in (
        ("relu", "x.relu()", 1),
        ("sigmoid", "x.sigmoid()", 8),
        ("softplus", "F.softplus(x)", 9),
        ("gelu", "F.gelu(x)", 14),
    ):
        yield Case("pointwise", name, result, usual, "float32", cycles)
        yield Case("pointwise", name, result, usual, "float16", cycles + 2)
    for name, result, cycles in (
        ("softmax", "x.softmax(-1)", 6),
        ("layer_norm", "F.layer_norm(x, x.shape[1:])", 5),
        ("rms_norm", "F.rms_norm(x, x.shape[1:], eps=1e-6)", 3),
        ("sum", "x.sum(-1)", 1),
        ("argmax", "x.argmax(-1)", 5),
    ):
        for length, sizes in (("short", short), ("usual", usual), ("long", long)):
            yield Case("rows", f"{name}, {length}", result, sizes, "float32", cycles)
    for size in (4096, 8192):
        shapes = {"a": "size, size", "b": "size, size"}
        yield Case("product", f"{size} cubed", "a @ b", {"size": size}, "float16", 0, shapes, "0", "size**3")
    for is_causal in (False, True):
        sizes = {"heads": 32, "tokens": 2048}
        scores = f"heads * tokens * {'(tokens + 1) / 2' if is_causal else 'tokens'}"
        result = f"F.scaled_dot_product_attention(q, k, v, is_causal={is_causal})"
        shapes = dict.fromkeys("qkv", "1, heads, tokens, 128")
        name = "causal" if is_causal else "unmasked"
        yield Case("attention", name, result, sizes, "float16", 7, shapes, scores, f"{scores} * 256")


def measure(case, options, folder):
    evokernel = functools.partial(answer_of, options.program, folder / "workspace")
    task, kernel = folder / "task.py", folder / "kernel.asc"
    task.write_text(case.text())
    best = evokernel("run", task, "--budget", options.budget)["tasks"][0]["best_commit"]
    kernel.write_text(evokernel("show", best)["source"])
    latency = evokernel("estimate", task, kernel)["latency"]
    limit, roofline = max(case.limits(latency["profile"]["bytes"]).items(), key=lambda each: each[1])
    time = latency["microseconds"]
    print(
        f"{case.family:10} {case.name:18} {case.dtype:8} {time:8.1f} us modelled, "
        f"{time / roofline:.2f} times the roofline ({limit})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="")
    parser.add_argument("--budget", type=int, default=12)
    parser.add_argument("--program", default=PROGRAM)
    options = parser.parse_args()
    for case in cases():
        if re.search(options.only, f"{case.family} {case.name} {case.dtype}"):
            with tempfile.TemporaryDirectory() as folder:
                measure(case, options, Path(folder))


if __name__ == "__main__":
    main()
