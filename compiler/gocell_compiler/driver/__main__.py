"""Compile one package up to a given stage, with the SSA verifier on. A tool for compiler developers."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from ..llvm.request import Request
from ..ssa.printer import format_function
from ..ssa.verifier import verify_function
from ..support.errors import GocellError
from .compile.backend import compile_object
from .compile.package import Compilation
from .compile.stages import configure_for_compilation
from .exportdata.reader import ExportReader
from .in_process import check_source
from .options import CompileOptions
from .session import Session
from .timings import Timings

_STAGE_NAMES = ("parse", "check", "ssa", "passes", "ir", "object")


def main() -> int:
    """Run the command, print each stage's time, and return the exit status."""
    parser = argparse.ArgumentParser(prog="python -m gocell_compiler.driver", description=__doc__)
    parser.add_argument("targets", nargs="+", help="an import path, or Go files")
    parser.add_argument("--stop", choices=_STAGE_NAMES, default="object")
    parser.add_argument("--print", action="store_true", help="print the SSA or IR")
    parser.add_argument("--func", default="", help="print only the functions whose symbols contain this")
    parser.add_argument("-O", dest="level", type=int, choices=range(4), default=2)
    parser.add_argument("--build", action="store_true", help="only build these packages, through the cache")
    args = parser.parse_args()
    timings = Timings()
    try:
        with Session() as session, configure_for_compilation():
            if args.build:
                (session.build_declarations if args.stop == "check" else session.build_packages)(
                    args.targets, timings
                )
            else:
                _compile_target(session, args, timings)
    except GocellError as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        build_seconds = sum(map(Counter, timings.package_seconds.values()), Counter[str]())
        print(timings, file=sys.stderr)
        print(
            *(f"{stage} {seconds:.1f} s" for stage, seconds in build_seconds.items()),
            sep=", ",
            file=sys.stderr,
        )
    return 0


def _compile_target(session: Session, args: argparse.Namespace, timings: Timings) -> None:
    """Compile `args.targets` up to the stage `args.stop`, and print the SSA or LLVM IR if `args.print`."""
    first, loader = args.targets[0], session.loader
    source = loader.load_program(args.targets) if Path(first).suffix == ".go" else loader.load_package(first)
    compilation = Compilation(source, ExportReader(), CompileOptions(args.level, verify=True), timings)
    if args.stop == "parse":
        compilation.parse_files()
        return

    # Only the passes need the imports' code. Earlier stages work even if generating it would fail.
    build = session.build_declarations if args.stop in ("check", "ssa") else session.build_packages
    checked = check_source(session, compilation, build)
    if args.stop == "check":
        return
    if args.stop == "ssa":
        functions = compilation.generate_ssa(checked)[1].functions
        with timings.measure_stage("verify"):
            for function in functions:
                if function.blocks:
                    verify_function(function, "ssagen")
    else:
        lowered, ir = compilation.emit_llvm_ir(checked)
        functions = lowered.functions
        if args.stop != "passes" and args.print:
            print(ir)
        if args.stop == "object":
            compile_requests = session.llvm.compile_requests
            compile_object(
                source.path, [Request(ir, args.level)], lowered.data, timings, compile_requests, session.store
            )
    if args.print and args.stop in ("ssa", "passes"):
        print(
            *(format_function(function) for function in functions if args.func in function.symbol), sep="\n"
        )


if __name__ == "__main__":
    sys.exit(main())
