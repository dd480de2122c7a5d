"""Uses the exports of test_exported_module.py, and prints each use's traceback, or nothing, as JSON."""

import copy
import gc
import json
import os
import pickle
import sys
import traceback
import warnings
import weakref
from unittest import mock

import block
import cache
import config
import torch
from torch import nn
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close


def pair(package=block):
    original, fast = package.Model(), package.ModelNew()
    fast.load_state_dict(original.state_dict())
    return original.eval(), fast.eval()


def outcome(call, *arguments):
    """What it returns from a fixed seed, and the export's warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.manual_seed(1)
        returned = call(*arguments)
    return returned, [str(warning.message) for warning in caught if "original model" in str(warning.message)]


def agree(original, fast, inputs=None, cause=None, through=lambda model: model):
    """Twice, since a second call goes another way. With a `cause`, by the original and with one warning."""
    warned = []
    for _ in range(2):
        arguments = inputs or sys.modules[type(fast).__module__].get_inputs()
        expected, _ = outcome(through(original), *copy.deepcopy(arguments))
        got, said = outcome(through(fast), *copy.deepcopy(arguments))
        warned += said
        assert_close(got, expected, rtol=1e-4, atol=1e-4, check_stride=True)
        assert_close(fast.state_dict(), original.state_dict())
    assert [cause in warning for warning in warned] == [True] * bool(cause) if cause else not warned, warned


def after(change, cause=None):
    original, fast = pair()
    agree(original, fast)
    change(original)
    change(fast)
    agree(original, fast, cause=cause)


def raises(kind, call, *arguments):
    try:
        call(*arguments)
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind.__name__}")


def compiled(model):
    return torch.compile(model, fullgraph=True, backend="aot_eager")


def use_in_evaluation():
    original, fast = pair()
    fast.fallback = False
    agree(original, fast)
    x, ids = block.get_inputs()
    assert_close(fast(ids=ids, x=x).classes.sum(-1), torch.ones(6))
    for other in (copy.deepcopy(fast), pickle.loads(pickle.dumps(fast))):
        agree(original, other)
    with torch.inference_mode():
        agree(original, fast)


def use_in_training():
    after(nn.Module.train, "dropout")
    after(lambda model: model.norm.train(), "updating running statistics in `norm`")
    after(lambda model: model.drop.train(), "dropout in `drop`")
    after(lambda model: model.conv.train())
    after(lambda model: setattr(model.drop.train(), "p", 0.0))
    after(block.ModelNew.as_verified)


def use_changed_attributes():
    after(lambda model: setattr(model, "temperature", 3.0), "`temperature`")
    after(lambda model: model.shifts.__setitem__(0, 2.0), "`shifts[0]`")
    after(lambda model: setattr(model.norm, "eps", 1.0), "`norm.eps`")
    after(lambda model: setattr(model.conv, "bias", None), "`conv.bias`")
    after(lambda model: setattr(model, "label", "never read"))
    after(lambda model: setattr(model.conv, "weight", nn.Parameter(torch.ones(4, 3, 1, 1))))
    after(lambda model: model.conv.weight.data.mul_(2))


def use_other_layers():
    class Adapter(nn.Module):
        def __init__(self, base):
            super().__init__()
            self.base = base

        weight, bias = property(lambda self: self.base.weight), property(lambda self: self.base.bias)

        def forward(self, x):
            return self.base(x).square()

    parametrise = nn.utils.parametrize.register_parametrization
    after(lambda model: setattr(model, "conv", Adapter(model.conv)), "wrapped")
    after(lambda model: setattr(model, "drop", nn.ReLU()), "replaced")
    after(lambda model: parametrise(model.table, "weight", nn.Tanh()), "wrapped")
    after(lambda model: setattr(model.drop, "forward", torch.sigmoid), "`drop.forward`")
    after(lambda model: setattr(model, "conv", copy.deepcopy(model.conv)))


def use_hooks():
    after(lambda model: model.table.register_forward_hook(lambda _, __, y: y * 2), "a hook on `table`")
    after(lambda model: model.conv.register_forward_pre_hook(lambda _, x: x[0] + 1), "a hook on `conv`")
    after(lambda model: model.register_forward_hook(lambda _, __, y: y.image * 2))
    original, fast = pair()
    agree(original, fast)
    with nn.modules.module.register_module_forward_hook(lambda m, _, y: -y if type(m) is nn.Conv2d else y):
        agree(original, fast, cause="a hook on all modules")
    agree(original, fast)


def use_replaced_functions():
    original, fast = pair()
    agree(original, fast)
    with mock.patch.object(nn.functional, "conv2d", lambda x, *_: x[:, [0, 1, 2, 0]]):
        agree(original, fast, cause="another `torch.nn.functional.conv2d`")
    with mock.patch.object(nn.functional, "gelu", torch.relu):
        agree(*pair())


def use_a_divisor_of_zero():
    (_, fast), (x, ids) = pair(), block.get_inputs()
    fast.fallback = False
    ids[-1] = 7
    raises(ZeroDivisionError, fast, x, ids)


def use_memory_formats():
    x, ids = block.get_inputs()
    original, fast = pair()
    for image in (x.to(memory_format=torch.channels_last), torch.randn(2, 3, 4, 10)[..., ::2], x):
        agree(original, fast, [image, ids])
    after(lambda model: model.to(memory_format=torch.channels_last))


def use_indices_out_of_range():
    (_, fast), (x, ids) = pair(), block.get_inputs()
    fast.fallback = False
    fast(x, ids)
    for wrong in (10, -1, 2**40):
        assert str(wrong) in raises(IndexError, fast, x, ids.index_fill(0, torch.tensor(3), wrong))
    assert "index 12" in raises(IndexError, fast, x, torch.tensor([5, 7, 0, 0, 0, 0]))
    fast(x, torch.tensor([5, 4, 9, 9, 0, 0]))
    original, fast = pair(cache)
    history, newest, _ = cache.get_inputs()
    for wrong in (8, -9):
        raises(IndexError, fast, history, newest, torch.tensor([wrong]))
        raises(IndexError, cache.kernel, history, newest, torch.tensor([wrong]), *fast.state_dict().values())
    assert not fast.cache.any()
    agree(original, fast, [history, newest, torch.tensor([-2])], cause="negative")


def use_transforms():
    x, ids = block.get_inputs()

    def tangent(model):
        def call(x, ids):
            with forward_ad.dual_level():
                return forward_ad.unpack_dual(model(forward_ad.make_dual(x, torch.ones_like(x)), ids).image)

        return call

    for cause, through in {
        "vmap": lambda model: lambda x, ids: torch.vmap(model, (0, None))(torch.stack([x, -x]), ids),
        "forward-mode": tangent,
        "tracing": lambda model: lambda *inputs: make_fx(lambda a, b: model(a, b))(x, ids)(*inputs),
        "jit.trace": lambda model: torch.jit.trace(model, (x, ids), check_trace=False),
        "scalar": torch.fx.symbolic_trace,
        "autocast": torch.autocast("cpu"),
    }.items():
        original, fast = pair()
        agree(original, fast)
        agree(original, fast, cause=cause, through=lambda m, t=through: lambda *inputs: t(m)(*inputs))


def use_without_no_grad():
    original, fast = pair()
    fast.fallback, (x, ids) = False, block.get_inputs()
    with torch.enable_grad():
        gradients = []
        for model in (original, fast):
            image, classes = model(x.requires_grad_(), ids)
            model.train()
            gradients.append(
                torch.autograd.grad(image.square().sum() + classes[0, 0], [x, *model.parameters()])
            )
        assert_close(*gradients, rtol=1e-4, atol=1e-4)


def use_changed_buffers():
    original, fast = pair(cache)
    fast.fallback = False
    kept, total, version = fast.cache, fast.total, fast.cache._version
    agree(original, fast)
    assert fast.cache is kept and kept._version > version and kept.any()
    assert fast.total is not total and not total.any()
    history, newest, position = cache.get_inputs()
    assert fast(history, newest, position)[0] is history and history[0].equal(newest)


def use_arguments_that_share_memory():
    original, fast = pair(cache)
    agree(original, fast)
    history, _, position = cache.get_inputs()
    agree(original, fast, [history, history[1], position], cause="shares memory")


def use_under_torch_compile():
    original, fast = pair()
    x, ids = block.get_inputs()
    whole = compiled(fast)
    for inputs in ([x, ids], [x.to(memory_format=torch.channels_last), ids]):
        agree(original, fast, inputs, through=lambda model: whole if model is fast else model)
    raises(IndexError, whole, x, ids + 10)
    original.temperature = fast.temperature = 3.0
    agree(original, fast, cause="`temperature`", through=lambda model: whole if model is fast else model)
    original, fast = pair(cache)
    fast.fallback, whole = False, compiled(fast)
    agree(original, fast, through=lambda model: whole if model is fast else model)


def use_beside_other_helpers():
    assert config.SCALE == 100
    original, fast = pair()
    x, ids = torch.zeros(1, 3, 2, 2), torch.tensor([1])
    expected = original.norm(original.conv(x)) * 2.5 + 0.25
    assert_close(outcome(fast, x, ids)[0].image, expected)
    _, fast = pair(cache)
    outcome(fast, torch.zeros(5, 4), torch.ones(4), torch.tensor([0]))
    assert fast.cache[0, 0] == 7.5


def use_and_drop():
    _, fast = pair()
    fast(*block.get_inputs())
    weight = weakref.ref(fast.conv.weight)
    gc.disable()
    del fast
    assert weight() is None
    gc.enable()


def use_after_a_fork():
    original, fast = pair()
    agree(original, fast)
    if (child := os.fork()) == 0:
        os._exit(0 if fast(*block.get_inputs()).classes.shape == (6, 8) else 1)
    assert os.waitpid(child, 0)[1] == 0


def failure_of(use):
    try:
        with torch.no_grad():
            use()
    except Exception:
        return traceback.format_exc()
    return ""


uses = {name.removeprefix("use_"): use for name, use in globals().items() if name.startswith("use_")}
print(json.dumps({name: failure_of(uses[name]) for name in sys.argv[1:] or uses}))
