"""Writes random tasks to learn on: a main operator at random sizes, and a few others after it."""

import argparse
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

POINTWISE = [
    "x.relu()",
    "x * 0.5 + 0.25",
    "x.sigmoid()",
    "x.tanh()",
    "functional.gelu(x)",
    "functional.silu(x)",
    "functional.leaky_relu(x, 0.1)",
    "functional.softplus(x)",
    "x.clamp(-1, 1)",
    "x + x.sigmoid()",
]

TASK = """import torch
from torch import nn
from torch.nn import functional


class Model(nn.Module):
    def __init__(self):
        super().__init__()
{layers}

    def forward(self, {names}):
{lines}
        return x


def get_inputs():
    return [{inputs}]


def get_init_inputs():
    return []
"""


@dataclass
class Graph:
    """A task so far, whose latest value is `x`."""

    draw: random.Random
    shape: list[int] = field(default_factory=list)
    inputs: dict[str, list[int]] = field(default_factory=dict)
    layers: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def size(self, least: float, most: float, multiple: int = 1) -> int:
        """Small sizes are as likely as large ones, and one in five is ragged."""
        exact = math.exp(self.draw.uniform(math.log(least), math.log(most)))
        step = multiple if self.draw.random() < 0.8 else 1
        return max(step, round(exact / step) * step)

    def start(self, shape: list[int]) -> None:
        self.shape = list(shape)
        self.inputs["x"] = list(shape)

    def apply(self, expression: str) -> None:
        self.lines.append(f"x = {expression}")

    def layer(self, constructor: str) -> None:
        name = f"self.layer{len(self.layers)}"
        self.layers.append(f"{name} = nn.{constructor}")
        self.apply(f"{name}(x)")

    def text(self) -> str:
        return TASK.format(
            layers="\n".join(8 * " " + line for line in self.layers),
            names=", ".join(self.inputs),
            lines="\n".join(8 * " " + line for line in self.lines),
            inputs=", ".join(f"torch.randn({shape})" for shape in self.inputs.values()),
        )


def pointwise(graph: Graph) -> None:
    graph.apply(graph.draw.choice(POINTWISE))


def reduction(graph: Graph) -> None:
    axis = graph.draw.randrange(1, len(graph.shape))
    if graph.shape[axis] >= 4:
        graph.apply(f"x.{graph.draw.choice(['sum', 'mean', 'amax', 'logsumexp'])}({axis}, keepdim=True)")
        graph.shape[axis] = 1


def normalisation(graph: Graph) -> None:
    channels, rank = graph.shape[1], len(graph.shape) - 2
    layers = [f"LayerNorm({graph.shape[-1]})"] if graph.shape[-1] >= 8 else []
    if channels >= 8:
        layers += ["Softmax(1)", f"BatchNorm{max(rank, 1)}d({channels})"]
    if channels >= 16 and channels % 4 == 0:
        layers += [f"GroupNorm(4, {channels})"]
    if rank > 0 and math.prod(graph.shape[2:]) >= 16:
        layers += [f"InstanceNorm{rank}d({channels})"]
    if layers:
        graph.layer(graph.draw.choice(layers))


def pooling(graph: Graph) -> None:
    window = graph.draw.choice([2, 2, 3, 4])
    if len(graph.shape) > 2 and min(graph.shape[2:]) >= 2 * window:
        stride = graph.draw.choice([window, window, 1])
        graph.layer(f"{graph.draw.choice(['Max', 'Avg'])}Pool{len(graph.shape) - 2}d({window}, {stride})")
        graph.shape[2:] = [(side - window) // stride + 1 for side in graph.shape[2:]]


def scan(graph: Graph) -> None:
    graph.apply(f"x.cumsum({graph.draw.randrange(1, len(graph.shape))})")


def image(graph: Graph, channels: int, elements: float) -> int:
    """Starts with a batch of images of about so many elements, and gives their rank."""
    rank, batch = graph.draw.choice([1, 2, 2, 2, 3]), graph.size(2, 16, 2)
    graph.start([batch, channels, *[max(8, round((elements / batch / channels) ** (1 / rank)))] * rank])
    return rank


def convolution(graph: Graph, is_transposed: bool = False, is_depthwise: bool = False) -> None:
    given = graph.size(4, 48, 4)
    made = given if is_depthwise else graph.size(8, 64, 8)
    taps, stride = graph.draw.choice([1, 3, 3, 3, 3, 5]), graph.draw.choice([1, 1, 2])
    work = graph.size(4e6, 1.5e8) / (1 if is_depthwise else made) / taps**2
    rank = image(graph, given, min(work, 8e5 * given / made / (stride**2 if is_transposed else 1)))
    taps = min(taps, 3) if rank == 3 else taps
    padding = graph.draw.choice([0, taps // 2])
    graph.layer(
        f"Conv{'Transpose' * is_transposed}{rank}d({given}, {made}, {taps}, {stride}, {padding}, "
        f"groups={given if is_depthwise else 1})"
    )
    side = graph.shape[2]
    side = (
        (side - 1) * stride - 2 * padding + taps
        if is_transposed
        else (side + 2 * padding - taps) // stride + 1
    )
    graph.shape[1:] = [made, *[side] * rank]


def linear(graph: Graph) -> None:
    depth, columns = graph.size(64, 1024, 32), graph.size(64, 1024, 32)
    graph.start([max(8, min(graph.size(8, 1024, 8), 2**27 // depth // columns)), depth])
    graph.layer(f"Linear({depth}, {columns})")
    graph.shape[1] = columns


def product(graph: Graph) -> None:
    batch = graph.draw.choice([[], [], [graph.size(2, 16, 2)]])
    rows, depth, columns = (graph.size(16, 256 if batch else 1024, 16) for _ in range(3))
    graph.start([*batch, rows, depth])
    is_turned = graph.draw.random() < 0.3
    graph.inputs["y"] = [*batch, columns, depth] if is_turned else [*batch, depth, columns]
    graph.apply("x @ y.mT" if is_turned else "x @ y")
    graph.shape[-1] = columns


def on_a_tensor(first: Callable[[Graph], None]) -> Callable[[Graph], None]:
    def head(graph: Graph) -> None:
        elements = graph.size(3e4, 4e6)
        if first is not pooling and graph.draw.random() < 0.5:
            columns = graph.size(64, 16384, 32)
            graph.start([max(2, elements // columns), columns])
        else:
            image(graph, graph.size(8, 64, 8), elements)
        first(graph)

    return head


HEADS: dict[str, Callable[[Graph], None]] = {
    "convolution": convolution,
    "transposed": lambda graph: convolution(graph, is_transposed=True),
    "linear": linear,
    "normalisation": on_a_tensor(normalisation),
    "reduction": on_a_tensor(reduction),
    "product": product,
    "depthwise": lambda graph: convolution(graph, is_depthwise=True),
    "pooling": on_a_tensor(pooling),
    "pointwise": on_a_tensor(pointwise),
    "scan": on_a_tensor(scan),
}
WEIGHTS = [4, 3, 3, 2, 2, 2, 1, 1, 1, 1]
STAGES = 5 * ["first"] + 30 * ["second"] + 25 * ["third"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    kinds = [
        kind
        for turn in range(max(WEIGHTS))
        for kind, weight in zip(HEADS, WEIGHTS, strict=True)
        if turn < weight
    ]
    for number, stage in enumerate(STAGES):
        kind, graph = kinds[number % len(kinds)], Graph(random.Random(number))
        HEADS[kind](graph)
        for _ in range(graph.draw.choice([0, 1, 2, 3] if graph.lines else [1, 2])):
            graph.draw.choice([pointwise, pointwise, pointwise, normalisation, pooling, reduction])(graph)
        (folder / stage).mkdir(parents=True, exist_ok=True)
        (folder / stage / f"graph_{number:02}_{kind}.py").write_text(graph.text())


if __name__ == "__main__":
    main()
