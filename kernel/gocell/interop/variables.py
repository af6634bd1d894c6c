"""The options `-i` and `-o`, which transfer variables and functions between Python and Go."""

from typing import Any

from gocell_compiler.support.errors import GocellError
from gocell_compiler.types.formatting import format_type
from gocell_compiler.types.model import Signature, TypeName
lazy from gocell_compiler.workspace.tools.inspection import list_declarations

from ..notebook import Notebook
from . import wire
from .exchange import exchange_encoded, exchange_value, prefix_errors
from .writeback import CallArguments


class GoFunction:
    """Calls the latest declaration of a Go function. A panic or a final non-nil error raises GoError."""

    def __init__(self, notebook: Notebook, name: str, signature: str) -> None:
        self._notebook = notebook
        self.__name__ = name
        self.__doc__ = signature

    def __call__(self, *args: object) -> Any:
        name, arguments = self.__name__, CallArguments(args)
        code = f"_kernel.Call(ADDRESS, {name})"
        errors = []
        with self._notebook.serve_request():
            try:
                results = exchange_encoded(
                    self._notebook, name, code, arguments.encode_request(), arguments.read_reply
                )
            except GocellError as go_error:
                errors.append(str(go_error))
            try:
                arguments.write_back()
            except wire.ConversionError as error:
                errors.append(f"{name}{error}")
            if errors:
                raise GocellError("\n".join(errors))
        return tuple(results) if len(results) > 1 else results[0] if results else None

    def __repr__(self) -> str:
        return f"<Go function {self.__name__}: {self.__doc__}>"


def send_to_go(notebook: Notebook, name: str, namespace: dict[str, Any]) -> None:
    """Copy `namespace[name]` to the Go variable `name`.

    A variable that Go code declared keeps its type. Otherwise the type is inferred from the value.
    """
    if name not in namespace:
        raise GocellError(f"-i {name}: Python has no variable {name}")
    value = namespace[name]
    listing = next((each for each in list_declarations(notebook.workspace) if each.name == name), None)
    if listing and listing.kind == "var" and listing.cell != "command" and not listing.problem:
        exchange_value(notebook, name, f"_kernel.ReceiveInto(ADDRESS, &{name})", value)
        return
    # Package gocell/kernel holds the converted value first, so that a failed conversion declares nothing.
    with prefix_errors(name):
        go_type = wire.infer_go_type(value)
    exchange_value(notebook, name, f"_kernel.Hold(ADDRESS, new({go_type}))", value)
    if go_error := notebook.run_hidden(f"{name} := _kernel.Take[{go_type}]()").error:
        raise GocellError(go_error.message)


def fetch_from_go(notebook: Notebook, name: str, namespace: dict[str, Any]) -> None:
    """Set `namespace[name]` to a copy of the Go value `name`, or to a `GoFunction` if it is a function."""
    declared = notebook.workspace.lookup_object(name)
    if declared is None or isinstance(declared, TypeName):
        raise GocellError(f"-o {name}: the notebook has no variable, constant or function {name}")
    if not isinstance(declared.type.underlying, Signature):
        code = f"_kernel.Send(ADDRESS, {name})"
        namespace[name] = exchange_value(notebook, name, code, like=namespace.get(name))
    elif declared.type.underlying.type_params:
        raise GocellError(f"-o {name}: it is generic, so pass an instance, as in f := {name}[int]")
    else:
        namespace[name] = GoFunction(notebook, name, format_type(declared.type, declared.package))
