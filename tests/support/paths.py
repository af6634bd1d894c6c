"""Directories of the repository that tests read."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
KERNELSPEC = REPOSITORY / "kernel" / "kernelspec"
SAMPLE_NOTEBOOKS = sorted((REPOSITORY / "notebooks").glob("*.ipynb"))
