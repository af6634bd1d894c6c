package flag

import "internal/frontend"

// Var defines a flag. In a notebook, where a cell may run again, it replaces a command-line flag of that name.
//
//gocell:original defineOnce
func (f *FlagSet) Var(value Value, name string, usage string) {
	if f == CommandLine && frontend.InNotebook() {
		delete(f.formal, name)
		delete(f.actual, name)
	}
	f.defineOnce(value, name, usage)
}
