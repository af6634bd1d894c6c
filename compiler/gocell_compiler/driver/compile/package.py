"""The stages of one package from source to LLVM IR, without caching."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ...abi.mangling import get_init_symbol
from ...check.package import check_package
from ...datagen.builder import DataBuilder
from ...llvm.emit import emit_module
from ...llvm.goasm.program import translate_go_assembly
from ...llvm.targets import HOST, Target
from ...load import PackageSource
from ...ssa.ir import Module
from ...ssagen.generator import Generator
from ...syntax.nodes import File
from ...types.info import CheckedPackage
from ...types.model import Package
from ..artifacts import Artifacts
from ..exportdata.reader import ExportReader
from ..options import CompileOptions
from ..timings import Timings
from .stages import LoweredModule, lower_module
lazy from ...plus.translation import translate_package


@dataclass(slots=True)
class Compilation:
    """The inputs of compiling one package. Each method runs a stage and records it in `artifacts`."""

    source: PackageSource
    imports: ExportReader
    options: CompileOptions = field(default_factory=CompileOptions)
    timings: Timings = field(default_factory=Timings)
    artifacts: Artifacts | None = None
    target: Target = HOST

    def parse_files(self) -> list[File]:
        with self.timings.measure_stage("parse"):
            files = self.source.parse_files()
        if self.artifacts:
            self.artifacts.files = files
            self.artifacts.sources = [file.source for file in files]
        return files

    def check_files(self, files: list[File], importer: Callable[[str], Package]) -> CheckedPackage:
        """Type-check `files`, after translating any Go+ to Go. `importer` maps a path to its package."""
        if any(file.is_plus for file in self.source.files):
            with self.timings.measure_stage("translate"):
                files = translate_package(self.source.path, files, importer)
            if self.artifacts:
                self.artifacts.files, self.artifacts.sources = files, [file.source for file in files]
        with self.timings.measure_stage("check"):
            checked = check_package(
                self.source.path,
                files,
                importer,
                lenient=self.source.is_library,
                language_version=self.source.language_version,
            )
        if self.artifacts:
            self.artifacts.checked = checked
        return checked

    def generate_ssa(self, checked: CheckedPackage) -> tuple[Generator, Module]:
        """Return the unoptimized SSA of `checked`, and the generator, which later supplies wrappers."""
        with self.timings.measure_stage("ssa"):
            generator = Generator(self.imports.defines_symbol)
            generator.add_package(checked, get_init_symbol(self.source.path))
            return generator, generator.build_pending()

    def emit_llvm_ir(self, checked: CheckedPackage) -> tuple[LoweredModule, str]:
        """Generate and optimize the SSA of `checked`. Return its definitions and their LLVM IR."""
        pass_options = self.options.create_pass_options(self.artifacts)
        generator, module = self.generate_ssa(checked)
        data = DataBuilder(generator, self.imports.defines_symbol)
        lowered = lower_module(generator, data, module, self.imports.get_summary, pass_options, self.timings)
        with self.timings.measure_stage("ir"):
            assembly, adapters = translate_go_assembly(self.source.go_assembly, checked.package)
            ir = emit_module(
                [*lowered.functions, *adapters], data, self.source.assembly + assembly, self.target
            )
        if self.artifacts:
            self.artifacts.functions, self.artifacts.ir = lowered.functions, [ir]
            self.artifacts.level, self.artifacts.llvm_settings = self.options.level, self.options.llvm
        return lowered, ir
