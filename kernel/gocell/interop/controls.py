"""The controls of `%go interact`: parses each parameter's setting, and creates a widget for it."""

import math
import re
import shlex
from decimal import Decimal
from fractions import Fraction
from typing import Any

import ipywidgets

from gocell_compiler.support.errors import GocellError
from gocell_compiler.types.constants import represent_constant
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.model import Type
from gocell_compiler.types.predicates import is_boolean, is_float, is_integer, is_string

from ..errors import UsageError

_MIN_STEP_COUNT = 50  # of a float slider that has no STEP
_SIGNIFICANT_DIGITS = 12  # of a float slider. Further digits are the rounding error of its position
_SEPARATOR_OR_QUOTED = re.compile(r""",|"(?:\\.|[^"\\])*"|'[^']*'|\\.""")


def parse_settings(words: list[str]) -> dict[str, list[str]]:
    """Return the values of each NAME=A,B,C by name. A comma that `words` quote or escape is text."""
    settings = {}
    for word in words:
        spaced = _SEPARATOR_OR_QUOTED.sub(lambda match: "'' ''" if match[0] == "," else match[0], word)
        first, *others = shlex.split(spaced)
        name, equals_sign, value = first.partition("=")
        if not equals_sign:
            raise UsageError(f"cannot read {word}: write NAME=SETTING")
        if name in settings:
            raise UsageError(f"{name} has two settings")
        settings[name] = [value, *others]
    return settings


def create_control(name: str, t: Type, values: list[str]) -> Any:
    """Return a widget for the parameter `name` of type `t`. `values` is its setting, or [""] for none."""
    common = {
        "description": name,
        "style": {"description_width": "initial"},  # the default cuts a name off at 80 pixels
        "layout": {"width": f"calc(300px + {len(name)}ch)", "max_width": "99%"},
    }
    text = ",".join(values)
    if is_boolean(t):
        if text not in ("", "true", "false"):
            raise UsageError(f"cannot read {name}={text}: write true or false")
        return ipywidgets.Checkbox(text == "true", **common)
    if is_string(t):
        if len(values) > 1:
            return ipywidgets.Dropdown(options=values, **common)
        return ipywidgets.Text(text, **common)
    if not (is_integer(t) or is_float(t)):
        raise GocellError(
            f"there is no control for {name}, of type {format_type(t)}: use numbers, bools and strings"
        )
    try:
        if "," in text:
            return ipywidgets.Dropdown(options=[_parse_number(t, word) for word in text.split(",")], **common)
        bounds = [_parse_number(t, word) for word in text.split(":")] if text else []
        return _create_slider(is_integer(t), bounds, common)
    except ValueError:
        raise UsageError(f"cannot read {name}={text}: write LOW:HIGH, LOW:HIGH:STEP or A,B,C") from None


def get_value(control: Any) -> object:
    """Return the value that `control` shows, which is without the rounding error of a slider's position."""
    if isinstance(control, ipywidgets.FloatSlider):
        magnitude = Decimal(max(abs(control.min), abs(control.max))).adjusted()
        return round(control.value, _SIGNIFICANT_DIGITS - 1 - magnitude)
    return control.value


def _parse_number(t: Type, word: str) -> float:
    number = int(word) if is_integer(t) else float(word)
    is_finite = isinstance(number, int) or math.isfinite(number)
    if not is_finite or represent_constant(Fraction(number), t) is None:
        raise UsageError(f"{word} does not fit in {format_type(t)}")
    return number


def _create_slider(is_integral: bool, bounds: list[float], common: dict[str, Any]) -> Any:
    """`bounds` is empty, [low, high] or [low, high, step]. Raises ValueError if it is none of these."""
    low, high, *steps = (Decimal(str(number)) for number in bounds or (0, 100 if is_integral else 1))
    # A float's default step is a power of ten, so that the values have few digits.
    [step] = steps or [Decimal(10) ** (0 if is_integral else ((high - low) / _MIN_STEP_COUNT).adjusted())]
    if not low < high or not step > 0:
        raise ValueError
    numbers = {"value": low + int((high - low) / step / 2) * step, "min": low, "max": high, "step": step}
    common = common | {"continuous_update": False}  # updates faster than the function would be queued
    if is_integral:
        return ipywidgets.IntSlider(**{key: int(number) for key, number in numbers.items()}, **common)
    # Without a type, a d3 format omits trailing zeros, but it would show a rounding error at 0 as 5e-17.
    decimal_count = max(0, *(-int(number.as_tuple().exponent) for number in (low, high, step)))
    readout_format = f".{decimal_count}f" if low < 0 < high else f".{_SIGNIFICANT_DIGITS}"
    floats = {key: float(number) for key, number in numbers.items()}
    return ipywidgets.FloatSlider(**floats, readout_format=readout_format, **common)
