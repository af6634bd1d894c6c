"""Helpers for tests that run cells in a `Workspace`."""


def evaluate_cell(workspace, code):
    """Run `code`, assert that it succeeds, and return the text of its value."""
    result = workspace.run_cell(code)
    assert result.error is None
    return result.value
