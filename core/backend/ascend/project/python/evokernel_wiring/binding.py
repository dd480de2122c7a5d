"""Calls a compiled binding, and carries out the tensor calls that it makes."""

import ctypes
import functools
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import torch
from evokernel_bridge.errors import cause_of
from evokernel_bridge.refusals import Refusal
from evokernel_runtime.tensors import dtype_name
from torch import Tensor

from .operators import Boxed
from .recorder import Recorder

_Callback = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)


class _TypeOption(str):
    """The type in a TensorOptions; empty if it has none."""


class Binding:
    def __init__(self, library: str, execute: Callable[..., None], recorder: Recorder) -> None:
        self._call = ctypes.CDLL(library).evokernel_binding_call
        self._call.restype = ctypes.c_char_p
        self._callback = _Callback(self._serve)
        self._own: dict[str, Callable[..., Any]] = {
            "execute": execute,
            "read": lambda t: list(recorder.read(t)),
            "write": lambda t, data: t.copy_(
                torch.tensor(data, dtype=torch.uint8).view(t.dtype).view(t.shape)
            ),
            "dtype": lambda t: dtype_name(t.dtype),
        }
        self._tensors: list[Tensor] = []
        self._reply = ctypes.create_string_buffer(0)
        self._refusal: Refusal | None = None

    def functions(self) -> dict[str, Callable[..., Any]]:
        """By name; those of a TORCH_LIBRARY are under "library.name"."""
        return {name: functools.partial(self._invoke, name) for name in self._ask([])}

    def _invoke(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._ask([name, arguments, list(keywords.items())])

    def _ask(self, request: list[Any]) -> Any:
        answer = self._call(self._encode(request).encode(), self._callback)
        if self._refusal:
            raise self._refusal
        return self._decode(iter(answer.decode().split()))

    def _serve(self, message: bytes) -> int:
        try:
            text = self._encode(self._carry_out(*self._decode(iter(message.decode().split()))))
        except BaseException as error:
            if isinstance(error, Refusal):
                self._refusal = error
            text = f"e x{cause_of(error).encode().hex()}"
        self._reply = ctypes.create_string_buffer(text.encode())
        return ctypes.addressof(self._reply)

    def _carry_out(self, name: str, *arguments: Any) -> Any:
        if name in self._own:
            return self._own[name](*arguments)
        function: Any = functools.reduce(getattr, name.removeprefix("torch.").split("."), torch)
        dtype = next((a for a in arguments if isinstance(a, _TypeOption)), "")
        options = {"dtype": getattr(torch, dtype)} if dtype else {}
        return function(*(a for a in arguments if not isinstance(a, _TypeOption)), **options)

    def _encode(self, value: Any) -> str:
        match value:
            case None:
                return "n 0"
            case bool():
                return f"b {value:d}"
            case numbers.Integral():
                return f"i {value}"
            case numbers.Real():
                return f"f {float(value)!r}"
            case str():
                return f"s x{value.encode().hex()}"
            case Tensor():
                self._tensors.append(value)
                return f"t {len(self._tensors) - 1}"
            case list() | tuple():
                return " ".join([f"l {len(value)}", *map(self._encode, value)])
        raise TypeError(f"incompatible function arguments: a binding cannot take a {type(value).__name__}")

    def _decode(self, words: Iterator[str]) -> Any:
        kind, word = next(words), next(words)
        if kind == "l":
            return tuple([self._decode(words) for _ in range(int(word))])
        if kind == "a":
            return Boxed(self._decode(words))
        if kind in "sde":
            text = bytes.fromhex(word[1:]).decode(errors="replace")
            if kind == "e":
                raise RuntimeError(text)
            return _TypeOption(text) if kind == "d" else text
        if kind == "f":
            return float(word)
        number = int(word)
        return self._tensors[number] if kind == "t" else {"n": None, "b": bool(number), "i": number}[kind]
