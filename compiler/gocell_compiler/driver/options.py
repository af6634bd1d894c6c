"""The options of a compilation."""

import os
from dataclasses import dataclass, field, fields

from ..llvm.request import DEFAULT_SETTINGS, LlvmSettings
lazy from ..passes.context import INLINE_BUDGET, Pass, PassOptions  # a cached program needs no passes
lazy from ..passes.registry import get_default_passes, schedule_passes
lazy from .artifacts import Artifacts

# A dataclass evaluates its annotations, which would import the passes. An alias is evaluated only on demand.
type CustomPasses = tuple[Pass, ...]


def is_verification_enabled() -> bool:
    return os.environ.get("GOCELL_VERIFY") == "1"


@dataclass(frozen=True, slots=True)
class CodegenOptions:
    """The options that a user can set on a cell or a program, and that affect its generated code."""

    level: int | None = None  # the optimization level; None selects the caller's default
    passes: tuple[str, ...] | None = None  # replaces the level's pipeline
    without: tuple[str, ...] = ()  # passes to remove from the pipeline
    llvm: LlvmSettings = DEFAULT_SETTINGS
    inline_budget: int | None = None
    custom_passes: CustomPasses = ()  # written by the user, so their output is never cached

    def create_compile_options(self, default_level: int = 2, polls: bool = False) -> CompileOptions:
        """Return these options, completed with `polls`, and with `default_level` if `level` is None."""
        values = {option.name: getattr(self, option.name) for option in fields(CodegenOptions)}
        values["level"] = default_level if self.level is None else self.level
        return CompileOptions(**values, polls=polls)


@dataclass(frozen=True, slots=True)
class CompileOptions(CodegenOptions):
    """The complete options of one compilation."""

    level: int = 2
    verify: bool = field(default_factory=is_verification_enabled)  # verify the SSA after every pass
    polls: bool = False  # insert the safepoint polls that make loops interruptible

    def create_pass_options(self, artifacts: Artifacts | None = None) -> PassOptions:
        """Return the pass manager's options, which record snapshots and remarks in `artifacts` if given."""
        passes = get_default_passes(self.level) if self.passes is None else self.passes
        schedule_passes(PassOptions(passes + self.without, self.custom_passes))  # rejects unknown names
        return PassOptions(
            tuple(name for name in passes if name not in self.without),
            custom_passes=self.custom_passes,
            inline_budget=INLINE_BUDGET if self.inline_budget is None else self.inline_budget,
            polls=self.polls,
            verify=self.verify,
            observer=artifacts.record_pass if artifacts else None,
            remarks=artifacts.remarks if artifacts else None,
        )
