package abi

// EscapeNonString lets strings escape too, which costs an allocation at worst.
func EscapeNonString[T any](v T) { Escape(v) }
