"""The check on a plan's length, which `evident_browse` and `evident_observe` share."""

from evident.evidence.errors import Unavailable


def require_within_step_limit(steps: int, max_steps: int) -> None:
    if steps > max_steps:
        raise Unavailable(
            "too_many_steps",
            f"The plan has {steps} steps and max_steps is {max_steps}; split it, or raise the "
            "setting.",
        )
