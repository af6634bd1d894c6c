import pytest

from gocell_compiler.check.package import check_package
from gocell_compiler.passes.context import PassOptions
from gocell_compiler.passes.manager import optimize_functions
from gocell_compiler.source.files import SourceFile
from gocell_compiler.ssagen.generator import Generator
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.types.universe import UNSAFE


@pytest.fixture(scope="session")
def optimize_source():
    """Return a function that compiles Go `source` through `passes`, with the verifier on.

    The source may import only unsafe. The result maps symbols to functions, and `options` go to PassOptions.
    """

    def run_passes(source, passes, **options):
        file, errors = parse_file(SourceFile("case.go", source))
        assert not errors
        generator = Generator(lambda symbol: False)
        generator.add_package(
            check_package("main", [file], lambda path: UNSAFE, allow_bodiless=True), "main..init"
        )
        functions = generator.build_pending().functions
        optimize_functions(
            functions, lambda symbol: None, generator, PassOptions(tuple(passes), verify=True, **options)
        )
        return {function.symbol: function for function in functions if function.symbol != "main..init"}

    return run_passes
