"""The channel operand of a send or a receive."""

from typing import Literal

from ..types.model import Chan, Type, TypeParam
from ..types.typesets import get_core_type, get_specific_types
from .context import Checker
from .messages import Message, explain_missing_core_type
from .operands import Operand


def check_channel_operand(c: Checker, x: Operand, direction: Literal["send", "recv"]) -> Type | None:
    """Return the element type of `x`, or None after an error. Spec: "Send statements", "Receive operator"."""
    core = get_core_type(x.type)
    if isinstance(core, Chan) and core.direction in ("both", direction):
        return core.elem
    action = "send to" if direction == "send" else "receive from"
    types = get_specific_types(x.type)
    reason = next((found for t in types if (found := _explain_unusable_channel(t, direction))), None)
    if isinstance(x.type, TypeParam):
        reason = reason or (explain_missing_core_type(x.type) if types else "no specific channel type")
        c.report_error(x.expr, t"invalid operation: cannot {action} {x}: {reason}")
    else:
        c.report_error(x.expr, t"invalid operation: cannot {action} {reason} {x}")
    return None


def _explain_unusable_channel(t: Type, direction: str) -> Message | None:
    """Describe `t` if it is not a channel that permits `direction`."""
    channel = t.underlying
    if not isinstance(channel, Chan):
        return t"non-channel {t}"
    if channel.direction in ("both", direction):
        return None
    return t"{'receive' if direction == 'send' else 'send'}-only channel {t}"
