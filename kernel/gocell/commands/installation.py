"""The commands that manage the installation: setup, env, clean, install-kernel and lab."""

import os
import sys
from pathlib import Path
lazy import json
lazy import tempfile
lazy from importlib.metadata import files, version
lazy from importlib.util import find_spec

lazy from jupyter_client.kernelspec import KernelSpecManager

from gocell_compiler.support.errors import GocellError
lazy from gocell_compiler.cache.store import ENTRIES, LIBRARY, OUTPUT, Store
lazy from gocell_compiler.load.constraints import get_host_architecture
lazy from gocell_compiler.load.goroot import find_installed_goroot, read_go_version
lazy from gocell_compiler.workspace.semantic.environment import RESULT_PACKAGE

from ..errors import UsageError
from ..version import __version__
from .frontend import Frontend
from .options import Arguments
lazy from ..library import get_common_packages, open_session


def run_setup_command(frontend: Frontend, arguments: Arguments) -> None:
    """Fetch Go's library, and compile the named packages or else the common ones."""
    with open_session(frontend) as session:
        session.loader.get_package_index()
        named = [session.loader.resolve_import(path) for path in arguments.operands]
        built = session.build_packages([*named, RESULT_PACKAGE] if named else get_common_packages())
    print(f"{len(built)} packages are ready in {session.store.root}")


def run_env_command(_frontend: Frontend, arguments: Arguments) -> None:
    store = Store()
    goroot = find_installed_goroot(store)
    settings = {
        "GOCELL_VERSION": __version__,
        "GOCELL_CACHE": store.root,
        "GOCELL_GOROOT": goroot or "",
        "GOVERSION": read_go_version(goroot) if goroot else "",
        "GOOS": "linux",
        "GOARCH": get_host_architecture(),
        "LLVMLITE_VERSION": version("llvmlite"),
        "PYTHON": sys.executable,
        "PYTHON_VERSION": sys.version.split()[0],
    }
    if not arguments.operands:
        print("\n".join(f"{name}={value}" for name, value in settings.items()))
    elif (name := arguments.operands[0]) in settings:
        print(settings[name])
    else:
        raise UsageError(f"gocell env: unknown name {name}")


def run_clean_command(_frontend: Frontend, arguments: Arguments) -> None:
    store = Store()
    directories = [ENTRIES, OUTPUT] if arguments.keep_library else [ENTRIES, OUTPUT, LIBRARY]
    size = store.measure_size(*directories)
    store.remove_directories(*directories)
    print(f"Removed {size / 1e6:.0f} MB from {store.root}")


def run_install_kernel_command(_frontend: Frontend, arguments: Arguments) -> None:
    """Register the kernelspec that pip installed, with this interpreter's absolute path for `python`."""
    if arguments.user and arguments.prefix:
        raise UsageError("gocell install-kernel: --user and --prefix exclude each other")
    spec = json.loads(next(file for file in files("gocell") or () if file.name == "kernel.json").read_text())
    spec["argv"][0] = sys.executable
    prefix = arguments.prefix and str(Path(arguments.prefix).expanduser())
    manager = KernelSpecManager()
    manager.log.setLevel("ERROR")  # it warns of a prefix that this environment's Jupyter does not search
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)  # the installed copy inherits this mode
        Path(directory, "kernel.json").write_text(json.dumps(spec, indent=2))
        destination = manager.install_kernel_spec(directory, "gocell", user=not prefix, prefix=prefix)
    print(f"Installed the kernel {spec['display_name']} in {destination}")
    print("For its widgets, run `pip install anywidget` in Jupyter's environment.")


def run_lab_command(_frontend: Frontend, arguments: Arguments) -> None:
    """Copy the missing sample notebooks into the directory, and replace this process with JupyterLab."""
    if find_spec("jupyterlab") is None:
        raise GocellError("JupyterLab is not installed: run `pip install jupyterlab`")
    directory = Path(arguments.operands[0] if arguments.operands else "gocell-notebooks").absolute()
    directory.mkdir(parents=True, exist_ok=True)
    for sample in files("gocell") or ():
        if sample.suffix == ".ipynb" and not (directory / sample.name).exists():
            (directory / sample.name).write_bytes(sample.read_binary())

    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={directory}"]
    command.append("--LabApp.default_url=/lab/tree/tour.ipynb")
    if os.geteuid() == 0:  # as in most containers
        command.append("--allow-root")
    os.execv(sys.executable, [*command, *arguments.rest])
