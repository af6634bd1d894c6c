package runtime

// The settings that come from the environment and from runtime/debug. They are parsed before the heap exists,
// so nothing here allocates.

import "unsafe"

var settings struct {
	gcPercent      int64 // negative turns the collector off
	memoryLimit    int64
	processorCount int // GOMAXPROCS, or 0 for the default
	maxThreads     int
	maxStack       int

	gcStress            bool // collect after every few allocations
	gcTrace             bool // print a line for each collection
	useProtectionGuards bool // guard stacks as on systems before Linux 6.13

	overcommit bool // let a cell allocate more than the physical memory that is available
}

const noMemoryLimit = 1<<63 - 1

// readSettings parses GOGC, GOMAXPROCS, GOMEMLIMIT and GOCELL_DEBUG.
func readSettings() {
	settings.gcPercent, settings.memoryLimit = 100, noMemoryLimit
	settings.maxThreads, settings.maxStack = 10000, 1e9
	initVirtualMemory()

	if n, rest, ok := parseLeadingNumber(findStartupEnv("GOGC=")); ok && rest == "" {
		settings.gcPercent = n
	} else if rest == "off" {
		settings.gcPercent = -1
	}
	if n, rest, ok := parseLeadingNumber(findStartupEnv("GOMAXPROCS=")); ok && rest == "" {
		settings.processorCount = int(n)
	}
	if limit := findStartupEnv("GOMEMLIMIT="); limit != "" && limit != "off" {
		settings.memoryLimit = parseByteSize(limit)
	}
	debug := findStartupEnv("GOCELL_DEBUG=")
	settings.gcStress = containsItem(debug, "gcstress")
	settings.gcTrace = containsItem(debug, "gctrace")
	settings.useProtectionGuards = containsItem(debug, "oldguards")
	settings.overcommit = containsItem(debug, "overcommit")
}

// parseByteSize parses a value of GOMEMLIMIT, such as "512MiB", and throws if it is malformed.
func parseByteSize(text string) int64 {
	if n, unit, ok := parseLeadingNumber(text); ok {
		if unit == "" {
			return n
		}
		for power, name := range [...]string{"B", "KiB", "MiB", "GiB", "TiB"} {
			if unit == name {
				return n << (10 * power)
			}
		}
	}
	throw("malformed GOMEMLIMIT; expected a size such as 512MiB")
	return 0
}

// parseLeadingNumber parses the decimal digits at the start of text. ok is false if there are none.
func parseLeadingNumber(text string) (n int64, rest string, ok bool) {
	for rest = text; rest != "" && '0' <= rest[0] && rest[0] <= '9'; rest = rest[1:] {
		n = n*10 + int64(rest[0]-'0')
	}
	return n, rest, len(rest) < len(text)
}

// containsItem reports whether the comma-separated list contains item.
func containsItem(list, item string) bool {
	for list != "" {
		var first string
		if first, list = cutAtComma(list); first == item {
			return true
		}
	}
	return false
}

func cutAtComma(list string) (first, rest string) {
	for i := range len(list) {
		if list[i] == ',' {
			return list[:i], list[i+1:]
		}
	}
	return list, ""
}

// findStartupEnv returns the text after prefix, such as "GOGC=", in the environment that the host passed.
func findStartupEnv(prefix string) string {
	for i := 0; host.env[i] != nil; i++ {
		if entry := viewCString(host.env[i]); len(entry) >= len(prefix) && entry[:len(prefix)] == prefix {
			return entry[len(prefix):]
		}
	}
	return ""
}

// viewCString returns the NUL-terminated string at p, without copying it.
func viewCString(p *byte) string {
	length := uintptr(0)
	for *(*byte)(add(unsafe.Pointer(p), length)) != 0 {
		length++
	}
	return unsafe.String(p, length)
}

//go:linkname debugSetMaxThreads runtime/debug.setMaxThreads
func debugSetMaxThreads(limit int) (previous int) {
	previous, settings.maxThreads = settings.maxThreads, limit
	return previous
}
