"""Runs the shell command as `python -m gocell`."""

from .commands.terminal import main

main()
