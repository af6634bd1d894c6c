"""Rejects a notebook whose cells saw declarations or values that the exported program would not have.

The program has only the latest declarations, and omits hidden and transient cells. Each check is
conservative: it rejects the notebook wherever the difference could be observed.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from ....support.graphs import find_reachable
from ....syntax import nodes
from ....types.formatting import get_type_key
from ....types.model import Basic, Const, Func, TypeName
from ....worker.protocol import Outcome
from ...execution.callees import RUN_ONCE_KEY, Callees
from ...execution.history import HistoryEntry
from ...execution.supervisor import WorkerSupervisor
from ...library import Library
from ...semantic.cells import list_declared_variables, scan_token_texts
from ...semantic.closure_holders import is_holder
from ...semantic.declarations import (
    Declaration,
    get_binding,
    get_object_key,
    is_notebook_object,
)
from .errors import create_export_error
from .method_visibility import MethodVisibility
from .side_effects import (
    collect_dynamic_method_names,
    find_written_operands,
    get_root_name,
    may_write_indirectly,
)

_FAILURE_COUNT = "runtime.backgroundFailureCount"
_GOROUTINE_SELECTORS = frozenset({"Go", "AfterFunc"})


def check_background_failures(supervisor: WorkerSupervisor) -> None:
    """Raise GocellError if a goroutine has panicked after its cell ended, which would end a program."""
    if supervisor.read_words({_FAILURE_COUNT: 1})[_FAILURE_COUNT] != [0]:
        cause = "a goroutine panicked after its cell had ended, which would end a program"
        raise create_export_error("the notebook", cause)


def check_history(history: Sequence[HistoryEntry], library: Library) -> None:
    """Raise GocellError if a program cannot repeat `history`."""
    checker = _HistoryChecker(library)
    for entry in history:
        for name in entry.cells_with_changed_closures:
            change = f"{entry.cell.source.name} changed one of its closures"
            raise create_export_error(name, f"{change}, and a program can have only one version")
        if not entry.is_hidden:
            checker.check_cell(entry)
        for command in (*[entry] * entry.is_hidden, *entry.transient_entries.values()):
            checker.check_command(command)


class _HistoryChecker:
    """Replays the history, tracking the current declarations and the first cell that may have used each."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._current: dict[str, Declaration] = {}
        self._callees: dict[str, Callees] = {}  # by key, from each function's latest type check
        self._used_in: dict[str, str] = {}  # the first cell that reached each key
        self._overwritten: dict[str, str] = {}  # how each variable was changed outside any cell
        self._addressed_names: set[str] = set()  # the operands of &, and what closures assign to
        self._stopped_goroutines_in: str | None = None
        self._methods = MethodVisibility(library, self._current)

    def check_cell(self, entry: HistoryEntry) -> None:
        """Apply the declarations of an ordinary cell, and check the ones that its code may use."""
        name = entry.cell.source.name
        for key in (*entry.declared, *entry.removed):
            self._check_change(key, entry.declared.get(key), name)
        for key in entry.removed:
            self._current.pop(key, None)
        self._current |= {key: new for key, new in entry.declared.items() if not is_holder(key)}
        self._callees |= entry.callees
        self._methods.add_cell(entry)
        self._record_addressed_names(entry)
        if not runs_code(entry):
            return
        if self._stopped_goroutines_in:
            cause = f"its goroutines were stopped when it ended, and a program's would run on during {name}"
            raise create_export_error(self._stopped_goroutines_in, cause)

        variables = {key for key, new in entry.declared.items() if new.kind == "var"}
        reached = self._find_reached(self._find_roots(entry))
        if "main" in reached and self._current["main"].kind == "func":
            raise create_export_error("main", f"{name} calls it, and the program needs that name for itself")
        for key in filter(self._overwritten.__contains__, reached):
            raise create_export_error(
                key, f"a command or Python {self._overwritten[key]} before {name} used it"
            )
        for key in variables:
            self._overwritten.pop(key, None)
        for key in (*reached, *variables):
            self._used_in.setdefault(key, name)
        has_panicked = entry.job_result and entry.job_result.outcome is Outcome.PANIC
        if (entry.cell.is_whole_program or has_panicked) and any(
            map(_starts_goroutine, self._walk_reached(entry, reached))
        ):
            self._stopped_goroutines_in = name

    def check_command(self, entry: HistoryEntry) -> None:
        """Record the variables that a hidden or transient cell may have changed. The program omits it."""
        for key in (key for key, new in entry.declared.items() if entry.is_hidden and new.kind == "var"):
            raise create_export_error(key, "its value came from outside the notebook's Go cells")
        own_callees = self._list_own_callees(entry)
        roots = [key for key in self._find_roots(entry) if key in self._current]
        roots += (key for callees in own_callees for key in self._find_dynamic_targets(callees))
        reached = find_reachable(roots, self._find_command_successors)
        callees = [*own_callees, *(self._callees[key] for key in reached if key in self._callees)]
        variables = {key for key in reached if self._current[key].kind == "var"}
        code = list(self._walk_reached(entry, reached))
        types = [self._current[key].obj.type for key in variables]
        only_reads = entry.is_hidden and len(variables) == len(reached)  # it passes a value to Python
        if not only_reads and may_write_indirectly(code, callees, types, self._library.imports):
            self._overwritten |= dict.fromkeys(
                filter(self._may_be_aliased, self._current), "may have changed it"
            )
        assigned = (get_root_name(operand) for node in code for operand in find_written_operands(node))
        self._overwritten |= dict.fromkeys(variables.intersection(assigned), "assigned to it")

    def _list_own_callees(self, entry: HistoryEntry) -> list[Callees]:
        """Return the callees of the cell's statements, and of the functions that it declares."""
        # The checker skips a function that the cell repeats unchanged, so its earlier callees apply.
        repeated = (self._callees.get(key) for key in entry.cell.keys if key not in entry.callees)
        checked = (entry.callees.get(key) for key in (RUN_ONCE_KEY, *entry.cell.keys))
        return [callees for callees in (*repeated, *checked) if callees]

    def _find_command_successors(self, key: str) -> list[str]:
        """Extend `_find_successors` with the methods that the function `key` may call dynamically."""
        return [*self._find_successors(key), *self._find_dynamic_targets(self._callees.get(key, Callees()))]

    def _find_dynamic_targets(self, callees: Callees) -> list[str]:
        """Return the keys of the notebook's methods that the dynamic calls in `callees` may reach."""
        names = collect_dynamic_method_names(callees)
        return [key for key in self._current if key.partition(".")[2] in names]

    def _may_be_aliased(self, key: str) -> bool:
        """Return whether `key` is a variable whose data a write through a reference could change."""
        declaration = self._current[key]
        is_scalar = isinstance(declaration.obj.type, Basic)
        return declaration.kind == "var" and (not is_scalar or key in self._addressed_names)

    def _check_change(self, key: str, new: Declaration | None, name: str) -> None:
        """Reject the change of `key` to `new` by the cell `name`, if an earlier cell could observe it."""
        old = self._current.get(key)
        if key == "main" or is_holder(key) or old is new:
            return
        first_user = self._used_in.get(key)
        if not first_user and not old and new and self._methods.is_addition_observable(new.obj):
            first_user = self._used_in.get(key.partition(".")[0])
        if first_user and _compute_behavior_key(old) != _compute_behavior_key(new):
            change = "it was removed" if new is None else f"{name} {'changed' if old else 'added'} it"
            raise create_export_error(
                key, f"{change} after {first_user} had run, and a program can have only one version"
            )

    def _find_roots(self, entry: HistoryEntry) -> list[str]:
        """Return the keys of the declarations that the cell's statements, initializers and main refer to."""
        roots = [get_object_key(obj) for obj in entry.used if is_notebook_object(obj)]
        roots += entry.declared["main"].uses if entry.cell.has_main else ()
        roots += (
            node.name
            for decl in entry.cell.top_level_nodes
            if list_declared_variables(decl)
            for node in nodes.walk_tree(decl)
            if isinstance(node, nodes.Name) and node.name in self._current
            if self._current[node.name].kind in ("type", "const")
        )
        return roots

    def _find_reached(self, roots: Iterable[str]) -> list[str]:
        """Return the keys reachable from `roots`, or from earlier cells' types, whose values may live on."""
        types = (key for key in self._used_in if key in self._current and self._current[key].kind == "type")
        return find_reachable(
            (key for key in (*roots, *types) if key in self._current), self._find_successors
        )

    def _find_successors(self, key: str) -> list[str]:
        """Return the keys that `key` refers to and, for a type, those of its indirectly called methods."""
        declaration = self._current[key]
        successors = [used for used in declaration.uses if used in self._current]
        if isinstance(declaration.obj, TypeName):
            methods = (other for other in self._current if other.startswith(key + "."))
            successors += (
                other for other in methods if self._methods.may_be_called_indirectly(self._current[other].obj)
            )
        return successors

    def _walk_reached(self, entry: HistoryEntry, reached: Iterable[str]) -> Iterator[nodes.Node]:
        """Yield the syntax nodes of the cell of `entry`, and of the declarations `reached`."""
        trees = [*entry.cell.top_level_nodes, *filter(None, (self._current[key].node for key in reached))]
        return (node for tree in trees for node in nodes.walk_tree(tree))

    def _record_addressed_names(self, entry: HistoryEntry) -> None:
        """Record the variables whose address the cell takes, and those that its closures assign to."""
        for node in nodes.walk_tree(entry.cell.file):
            if isinstance(node, nodes.Unary) and node.op == "&":
                self._addressed_names.add(get_root_name(node.x))
            elif isinstance(node, nodes.FuncLit):
                written = (x for inner in nodes.walk_tree(node) for x in find_written_operands(inner))
                self._addressed_names.update(map(get_root_name, written))


def _compute_behavior_key(declaration: Declaration | None) -> Hashable:
    """Return a value that is equal for two declarations of one name if their users behave the same."""
    if declaration is None:
        return None
    obj = declaration.obj
    if declaration.kind == "import":
        return get_binding(obj)
    if not isinstance(obj, Func):
        return declaration.kind, get_type_key(obj.type), obj.value if isinstance(obj, Const) else None
    assert declaration.node
    texts = scan_token_texts(declaration.node, declaration.file.source)
    return texts, frozenset((name, get_binding(other)) for name, other in declaration.pinned.items())


def runs_code(entry: HistoryEntry) -> bool:
    """Return whether the cell has statements, variables to initialize, or a main or init function."""
    file = entry.cell.file
    runs_once = any(isinstance(decl, nodes.FuncDecl) and decl.name.name == "init" for decl in file.decls)
    return (
        bool(file.stmts) or entry.cell.has_main or runs_once or any(map(list_declared_variables, file.decls))
    )


def _starts_goroutine(node: nodes.Node) -> bool:
    """Return whether `node` is a go statement, or selects a function such as time.AfterFunc."""
    return isinstance(node, nodes.Go) or (
        isinstance(node, nodes.Selector) and node.name.name in _GOROUTINE_SELECTORS
    )
