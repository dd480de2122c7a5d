"""The shape of what `forward` returns."""

from math import inf, nan  # noqa: F401 (it may return these)
from typing import Any

from torch import Tensor


def arranged(results: list[Tensor]) -> Any:
    return tuple(results)  # FORM
