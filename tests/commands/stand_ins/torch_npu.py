"""Stands in for torch_npu: its device is the CPU, and whatever it times takes 100 us."""

import fcntl
import os
from types import SimpleNamespace

import torch
from evokernel_bridge.instance import Instance

# It holds the card, as the stand-in for ACL does.
fcntl.flock(
    os.open(os.environ["ASCEND_HOME_PATH"] + "/set_env.sh", os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB
)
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
