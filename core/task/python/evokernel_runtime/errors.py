"""What a call raises in place of a result."""


class Unverified(ValueError):
    """A call that the kernel was not verified for."""

    def __str__(self) -> str:
        return f"the kernel was not verified for {self.args[0]}"


class IndexOutOfRange(IndexError, RuntimeError):
    """PyTorch raises one or the other, by the operator."""


class DivisionByZero(ZeroDivisionError, RuntimeError):
    """PyTorch raises a RuntimeError of that name."""
