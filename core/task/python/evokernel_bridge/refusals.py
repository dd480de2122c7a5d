"""The ways in which running someone's `ModelNew`, or wiring their project, can end in a verdict."""


class Refusal(BaseException):
    """Not an Exception, so that a model's own `except Exception` cannot fall back to something else."""

    kind = "failure"


class Cheat(Refusal):
    kind = "cheat"


class NotEmulated(Refusal):
    kind = "not_emulated"


def run_time_failure(cause: str) -> Refusal:
    return Refusal(f"run-time failure: {cause}")
