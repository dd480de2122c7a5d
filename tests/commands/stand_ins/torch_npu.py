"""Stands in for torch_npu: its device is the CPU, and whatever it times takes 100 us."""

from types import SimpleNamespace

import torch
from evokernel_bridge.instance import Instance

torch.npu = SimpleNamespace(
    is_available=lambda: True,
    synchronize=lambda: None,
    Event=lambda enable_timing: SimpleNamespace(record=lambda: None, elapsed_time=lambda end: 0.1),
    matmul=SimpleNamespace(allow_hf32=False),
    conv=SimpleNamespace(allow_hf32=True),
)
_move, _make = torch.Tensor.to, Instance.__init__
torch.Tensor.to = lambda self, where: _move(self, "cpu" if where == "npu" else where)
Instance.__init__ = lambda self, task, device: _make(self, task, {"npu": "cpu"}[device])
