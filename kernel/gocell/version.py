"""The version of gocell."""

__version__ = "0.1.0"
