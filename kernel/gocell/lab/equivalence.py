"""Checks whether the expressions of one bench command compute the same result, under Go's compiler too."""

from collections.abc import Callable, Sequence

from gocell_compiler.workspace.options import CellOptions

from .experiment import UNREPEATABLE_NOTE, Experiment, RequestSender, Variant, excerpt_difference

_VALUES_KEY = ""  # the key of an expression's own values, among its variables' names


def compare_results(builds: Sequence[Variant]) -> tuple[list[Experiment], list[str]]:
    """Return the experiments whose result differs from that of `builds[0]`, and the notes to show.

    A result is the expression's values, and the variables that both expressions name.
    """
    first, *others = builds
    differing: list[Experiment] = []
    notes: list[str] = []
    if not others:
        return differing, notes
    initial = _read_shared_globals(first.experiment, [other.experiment for other in others])
    expected = _read_result(first.describe_result)
    first_code = first.experiment.code
    if changed := [name for name, value in initial.items() if expected.get(name) != value]:
        notes.append(
            f"{first_code} changes {', '.join(changed)}, so later calls get other input. --setup can copy it."
        )
    for other in others:
        note = _describe_difference(
            first_code, expected, other.experiment.code, _read_result(other.describe_result)
        )
        if not note:
            continue
        if unrepeatable := next(
            (each for each in (other, first) if each.describe_result() != each.describe_result()), None
        ):
            notes.append(f"{unrepeatable.experiment.code} {UNREPEATABLE_NOTE}")
        else:
            differing.append(other.experiment)
            notes.append(note)
    return differing, notes


def compare_with_go(build: Variant, send_go_request: RequestSender) -> tuple[bool, list[str]]:
    """Return whether the program that Go built gives another result than `build`, and the notes to show."""

    def run_go() -> str:
        return send_go_request("result", 1)

    if run_go() == build.describe_result():
        return False, []
    # The first call may have changed its input, as sorting in place does, so later calls are compared.
    code, expected, actual = build.experiment.code, _read_result(build.describe_result), _read_result(run_go)
    if (expected, actual) != (_read_result(build.describe_result), _read_result(run_go)):
        return False, [f"{code} {UNREPEATABLE_NOTE}"]
    note = _describe_difference("under gocell it", expected, f"Under go build {code}", actual)
    return bool(note), [note] if note else []


def _describe_difference(
    expected_label: str, expected: dict[str, str], actual_label: str, actual: dict[str, str]
) -> str | None:
    """Return a sentence about the first entry that both results have, with different values."""
    name = next((name for name, value in expected.items() if actual.get(name, value) != value), None)
    if name is None:
        return None
    expected_text, actual_text = excerpt_difference(expected[name], actual[name])
    verb = f"leaves {name} =" if name else "gives"
    return (
        f"{actual_label} {verb} {actual_text or 'no value'},"
        f" but {expected_label} {verb} {expected_text or 'no value'}."
    )


def _read_result(run: Callable[[], str]) -> dict[str, str]:
    """Call `run` once. Return the description of its values, and of each variable that it names."""
    values, *variable_lines = run().split("\n")
    return {_VALUES_KEY: values} | dict(line.split(" = ", 1) for line in variable_lines)


def _read_shared_globals(first: Experiment, others: Sequence[Experiment]) -> dict[str, str]:
    """Return the description of each notebook variable that `first` and one of `others` both name."""
    other_names = {name for other in others for name in other.harness.global_names}
    names = [name for name in first.harness.global_names if name in other_names]
    if not names:
        return {}
    reader = Experiment(first.workspace, "; ".join(f"_ = {name}" for name in names))
    result = _read_result(reader.compile_variant(CellOptions(level=0)).describe_result)
    return {name: result[name] for name in names}
