"""The suffixes of source file names."""

PLUS_SUFFIXES = (".gop", ".xgo")  # the Go+ dialect
SOURCE_SUFFIXES = (".go", *PLUS_SUFFIXES)
TEST_SUFFIXES = tuple(f"_test{suffix}" for suffix in SOURCE_SUFFIXES)
