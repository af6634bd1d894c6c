package runtime

// The GODEBUG settings. Package internal/godebug serves them to the library, and two of them affect the
// runtime.

import (
	"internal/godebugs"
	"internal/runtime/atomic"
)

// programGodebug is set by the linker, from go.mod and //go:debug lines. It may hold "default=go1.N".
//
//go:linkname programGodebug
var programGodebug string

var godebug struct {
	defaults string
	listener atomic.Pointer[func(defaults, variable string)]

	panicNil    bool // panic(nil) keeps its nil, as before Go 1.21
	asyncTimers bool // timers' channels have a buffer, as before Go 1.23
}

func init() {
	const prefix = "go1."
	if version := getGodebugValue(programGodebug, "default"); hasPrefix(version, prefix) {
		minor, _, _ := parseLeadingNumber(version[len(prefix):])
		for _, setting := range godebugs.All {
			if minor < int64(setting.Changed) {
				godebug.defaults += setting.Name + "=" + setting.Old + ","
			}
		}
	}
	godebug.defaults += programGodebug
	applyGodebug(getStartupEnv("GODEBUG"))
}

// applyGodebug applies the defaults and then variable, the value of GODEBUG.
func applyGodebug(variable string) {
	all := godebug.defaults + "," + variable
	timerMode := getGodebugValue(all, "asynctimerchan")
	godebug.panicNil = getGodebugValue(all, "panicnil") == "1"
	godebug.asyncTimers = timerMode == "1" || timerMode == "2"
	if listener := godebug.listener.Load(); listener != nil {
		(*listener)(godebug.defaults, variable)
	}
}

// getGodebugValue returns the last value for name in list, which has comma-separated name=value pairs.
func getGodebugValue(list, name string) (value string) {
	for list != "" {
		var pair string
		if pair, list = cutAtComma(list); hasPrefix(pair, name+"=") {
			value = pair[len(name)+1:]
		}
	}
	return value
}

//go:linkname godebugSetListener internal/godebug.setUpdate
func godebugSetListener(listener func(defaults, variable string)) {
	godebug.listener.StoreNoWB(&listener)
	applyGodebug(getStartupEnv("GODEBUG"))
}

//go:linkname syscallSetenv syscall.runtimeSetenv
func syscallSetenv(name, value string) {
	if name == "GODEBUG" {
		applyGodebug(value)
	}
}

//go:linkname syscallUnsetenv syscall.runtimeUnsetenv
func syscallUnsetenv(name string) { syscallSetenv(name, "") }

//go:linkname syscallClearenv syscall.runtimeClearenv
func syscallClearenv(map[string]int) { syscallUnsetenv("GODEBUG") }

// godebugSetCounter does nothing: the runtime does not count how often its own two settings take effect.
//
//go:linkname godebugSetCounter internal/godebug.setNewIncNonDefault
func godebugSetCounter(func(name string) func()) {}
