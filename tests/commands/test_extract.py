"""Tasks from a model."""

from pathlib import Path

DECODER = Path(__file__).parents[2] / "resources/examples/decoder.py"

AWKWARD = """
import types, torch
from torch import nn
batch, length = 2, 6
class Gate(nn.Module):
    def __init__(self, settings):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(settings.width))
    def forward(self, x, *, shift=0.0):
        return x.sigmoid() * self.gain + shift
class Cached(nn.Module):
    def forward(self, x, cache):
        return x + 1
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate, self.cached = Gate(types.SimpleNamespace(width=8)), Cached()
        self.attention = nn.MultiheadAttention(8, 2, batch_first=True)
    def forward(self, x):
        mask = torch.ones(x.shape[1], x.shape[1], dtype=torch.bool).triu(1)
        x = self.attention(x, x, x, attn_mask=mask, need_weights=False)[0]
        return self.cached(self.gate(x.flatten(0, 1), shift=0.5), object())
def get_inputs(): return [torch.randn(batch, length, 8)]
"""


def test_identical_submodules_become_one_task_whose_sizes_can_vary(evokernel, tmp_path):
    command = (
        "extract",
        DECODER,
        "--set",
        "tokens=5,features=64",
        "--pick",
        "layers.1.first_norm",
        "-o",
        tmp_path,
    )
    parts = evokernel(*command)["parts"]
    assert [part["share"] for part in parts] == sorted((part["share"] for part in parts), reverse=True)
    (norm,) = (part for part in parts if part["file"])
    assert (norm["name"], norm["calls"], norm["inputs"]) == ("add_rms_norm", 5, ["bfloat16[5, 64]"] * 2)

    assert Path(norm["file"]).read_text().count("torch.randn(") == 2  # though the first residual is zero
    problem = evokernel("inspect", norm["file"], "--vary", "tokens=1,3")
    assert [(i["name"], i["dtype"], i["formulas"]) for i in problem["inputs"]] == [
        ("x", "bfloat16", ["tokens", "64"]),
        ("residual", "bfloat16", ["tokens", "64"]),
        ("weight", "bfloat16", []),
    ]
    Path(norm["file"]).write_text("# mine")
    assert "exists, and differs" in evokernel(*command, status=2)["error"]
    assert Path(norm["file"]).read_text() == "# mine"


def test_awkward_submodules_are_written_or_refused_with_the_reason(evokernel, tmp_path):
    (tmp_path / "net.py").write_text(AWKWARD)
    parts = {
        p["name"]: p for p in evokernel("extract", tmp_path / "net.py", "-o", tmp_path / "tasks")["parts"]
    }
    assert parts["cached"]["file"] is None
    assert "it is given a value of type object" in parts["cached"]["failure"]
    gate, attention = (Path(parts[name]["file"]) for name in ("gate", "multihead_attention"))
    assert "torch.randn([batch * length, 8])" in gate.read_text()
    assert "self.part(x, shift=0.5)" in gate.read_text()
    assert "forward(query, query, query, attn_mask=attn_mask, need_weights=False)" in attention.read_text()
    assert [i["shape"] for i in evokernel("inspect", gate)["inputs"]] == [[12, 8], [8]]
    assert [i["shape"] for i in evokernel("inspect", attention)["inputs"]][:2] == [[2, 6, 8], [6, 6]]
