"""Extracts from a checked cell the functions that each part of it may call, for the notebook's history."""

from collections import defaultdict
from dataclasses import dataclass, field

from ...types.info import CheckedPackage, Info
from ...types.model import Builtin, Func, Object, Signature, Var
from ..semantic.declarations import get_object_key

RUN_ONCE_KEY = ""  # stands for a cell's statements, initializers and init functions


@dataclass(slots=True)
class Callees:
    """The functions that some code refers to. One that is used as a value counts as called."""

    static: set[Object] = field(default_factory=set)  # functions, concrete methods, built-ins, func globals
    dynamic: set[str] = field(default_factory=set)  # the names of methods of interfaces and type parameters

    def add_references(self, info: Info) -> None:
        """Add the functions that the checker resolved names and selectors to in `info`."""
        for obj in info.uses.values():
            is_func_global = type(obj) is Var and obj.is_global and type(obj.type.underlying) is Signature
            if is_func_global or type(obj) is Func or type(obj) is Builtin:
                self.static.add(obj)
        for selection in info.selections.values():
            if type(method := selection.obj) is Func:
                if method.receiver:
                    self.static.add(method)
                else:
                    self.dynamic.add(method.name)


def collect_callees(checked: CheckedPackage) -> dict[str, Callees]:
    """Return the callees of each function in `checked` by its key, and of the rest under RUN_ONCE_KEY."""
    callees: dict[str, Callees] = defaultdict(Callees)
    for body in checked.bodies:
        key = get_object_key(body.func)
        callees[RUN_ONCE_KEY if key == "init" else key].add_references(body.info)
    for initializer in checked.initializers:
        callees[RUN_ONCE_KEY].add_references(initializer.info)
    if checked.script:
        callees[RUN_ONCE_KEY].add_references(checked.script.info)
    return dict(callees)
