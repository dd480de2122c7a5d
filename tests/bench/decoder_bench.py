"""Puts an exported add and RMS norm into the example decoder, checks it, and times it as a caller would.

python tests/bench/decoder_bench.py EXPORTED_FOLDER [--no-checks | --no-timing]
"""

import argparse
import copy
import runpy
import statistics
import time
from pathlib import Path

import torch

EXAMPLES = Path(__file__).parents[2] / "resources/examples"
LISTED = (1, 7, 128, 2048, 8192)
UNLISTED = (2, 33, 1000)
ROUNDS = 15
TURN_SECONDS = 0.01


def load(file):
    return runpy.run_path(str(file))


def with_kernel(model, norm_class):
    changed = copy.deepcopy(model)
    for path, module in model.named_modules():
        if type(module).__name__ == "AddRMSNorm":
            norm = norm_class()
            norm.load_state_dict(module.state_dict())
            changed.set_submodule(path, norm)
    return changed


def check_every_length(norm, x, residual):
    """Rows are independent, so each length's last row is the longest call's row of that number."""
    whole = norm(x, residual)
    for tokens in range(1, LISTED[-1]):
        for part, expected in zip(norm(x[:tokens], residual[:tokens]), whole, strict=True):
            torch.testing.assert_close(part[-1], expected[tokens - 1])
    print(f"Every length from 1 to {LISTED[-1]} is served by the kernel.")


def check_logits(model, changed):
    for tokens in sorted(LISTED + UNLISTED):
        ids = torch.randint(model.head.out_features, [tokens])
        expected, actual = model(ids).float(), changed(ids).float()
        torch.testing.assert_close(actual, expected, rtol=1.6e-2, atol=1.6e-2)
        error, largest = (actual - expected).abs().max(), expected.abs().max()
        print(f"tokens={tokens}: logits differ by at most {error:.4f}, and reach {largest:.2f}")


def turn(norm, arguments):
    """The median of the calls that fit in a turn, and of at least three."""
    times, end = [], time.perf_counter() + TURN_SECONDS
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        norm(*arguments)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def time_side_by_side(contenders, x, residual):
    print("Tokens", *contenders, sep="\t")
    medians = []
    for tokens in LISTED:
        arguments = x[:tokens].clone(), residual[:tokens].clone()
        for norm in contenders.values():
            norm(*arguments)
        rounds = [[turn(norm, arguments) for norm in contenders.values()] for _ in range(ROUNDS)]
        medians.append([statistics.median(turns) for turns in zip(*rounds, strict=True)])
        print(tokens, *(f"{median:.1f}" for median in medians[-1]), sep="\t")
    means = [statistics.geometric_mean(column) for column in zip(*medians, strict=True)]
    print("Mean", *(f"{mean:.1f} us ({mean / means[0]:.2f}x)" for mean in means), sep="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--no-checks", action="store_true")
    parser.add_argument("--no-timing", action="store_true")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    norm_class = load(arguments.folder / "model_new.py")["ModelNew"]
    norm_class.fallback = False
    decoder = load(EXAMPLES / "decoder.py")
    model = decoder["Model"](*decoder["get_init_inputs"]())
    for name, weight in model.named_parameters():
        if name.endswith("norm.weight"):
            weight.uniform_(0.5, 1.5)
    changed = with_kernel(model, norm_class)
    x, residual = torch.randn(2, LISTED[-1], decoder["features"], dtype=torch.bfloat16)
    if not arguments.no_checks:
        check_every_length(changed.norm, x, residual)
        check_logits(model, changed)
    if not arguments.no_timing:
        library = load(EXAMPLES / "library_norm.py")["ModelNew"]().to(torch.bfloat16)
        compiled = torch.compile(model.norm, dynamic=False)
        contenders = {"kernel": changed.norm, "eager": model.norm, "compiled": compiled, "library": library}
        time_side_by_side(contenders, x, residual)


main()
