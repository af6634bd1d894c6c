"""Import every public package of the library at once: python -m tests.integration.library.imports

Print the packages that gocell rejects, and the functions that no object defines.
"""

import sys
import tempfile
from pathlib import Path

from gocell_compiler.driver.session import Session
from gocell_compiler.link.format import LinkObject
from gocell_compiler.load.index import list_public_packages
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.execution.programs import prepare_program


def _list_importable_paths(loader):
    for path in list_public_packages(loader.goroot, loader.architecture):
        try:
            yield loader.load_package(path).path
        except GocellError as error:
            print(error)


def _find_undefined_functions(packages):
    objects = [LinkObject.from_bytes(package.object_file.read_bytes()) for package in packages]
    defined = {symbol for obj in objects for symbol in obj.symbols}
    return sorted({name for obj in objects for name in obj.undefined_symbols if "." in name} - defined)


def main():
    with Session() as session, tempfile.TemporaryDirectory() as directory:
        paths = list(_list_importable_paths(session.loader))
        imports = "".join(f'import _ "{path}"\n' for path in paths)
        Path(directory, "main.go").write_text(f"package main\n{imports}func main() {{}}\n")
        status = prepare_program([Path(directory, "main.go")], session=session).run_process()
        print("undefined:", *_find_undefined_functions(session.build_packages(paths)), sep="\n    ")
    print(f"{len(paths)} packages, exit status {status}")
    return status


if __name__ == "__main__":
    sys.exit(main())
