"""Measures the time of each stage, and records which packages were cached."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from ..support.errors import GocellError
from ..support.system_errors import explain_exception
lazy from .internal_errors import create_internal_error

_MAX_LISTED_PACKAGES = 6


@dataclass(slots=True)
class Timings:
    """The measurements of one compilation. Its string form is the report that `--time` prints."""

    seconds: dict[str, float] = field(default_factory=dict)  # by stage, excluding nested stages
    cached: list[str] = field(default_factory=list)  # import paths
    compiled: list[str] = field(default_factory=list)
    package_seconds: dict[str, dict[str, float]] = field(default_factory=dict)  # by path, then stage
    reused_cell: str = ""  # the earlier cell whose code was reused
    is_baseline: bool = False  # the cell started in the baseline tier

    @property
    def total(self) -> float:
        return sum(self.seconds.values())

    @contextmanager
    def measure_stage(self, name: str) -> Iterator[None]:
        """Add the block's time to the stage `name`. Convert a crash into an InternalCompilerError."""
        start = perf_counter() - self.total
        try:
            yield
        except Exception as error:
            if message := explain_exception(error):
                raise GocellError(message) from None
            if isinstance(error, GocellError | OSError):
                raise

            raise create_internal_error(error, name) from None
        finally:
            self.seconds[name] = self.seconds.get(name, 0.0) + perf_counter() - self.total - start

    def __str__(self) -> str:
        rows = [*self.seconds.items(), ("total", self.total)]
        lines = [f"{name:<10}{1000 * seconds:>10.1f} ms" for name, seconds in rows]
        cached = [path for path in self.cached if path not in self.compiled]
        for verb, paths in (("compiled", self.compiled), ("from the cache", cached)):
            if paths := list(dict.fromkeys(paths)):
                names = ", ".join(paths[::-1][:_MAX_LISTED_PACKAGES]) + ", ..." * (
                    len(paths) > _MAX_LISTED_PACKAGES
                )
                lines.append(f"{len(paths)} package{'s' * (len(paths) > 1)} {verb}: {names}")
        if self.reused_cell:
            lines.append(f"nothing compiled: the code of {self.reused_cell} serves")
        if self.is_baseline:
            lines.append("started in the baseline tier, and is optimized once hot; -O3 optimizes first")
        return "\n".join(lines)
