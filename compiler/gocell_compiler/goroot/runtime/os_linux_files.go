package runtime

// Reading files in /proc and /sys without allocating.

import "unsafe"

// systemFileBuffer holds the contents of a file in /proc or /sys.
type systemFileBuffer [4096]byte

// readFile returns the start of the file at path, or "" if it cannot be read. path must end with, or be
// followed by, a NUL byte.
//
//go:noescape
func (b *systemFileBuffer) readFile(path string) string {
	fd := rawSyscall(sysOpenat, 0, uintptr(unsafe.Pointer(unsafe.StringData(path))), openCloseOnExec, 0, 0, 0)
	if getErrno(fd) != 0 {
		return ""
	}
	length := rawSyscall(sysRead, fd, uintptr(unsafe.Pointer(b)), uintptr(len(b)), 0, 0, 0)
	rawSyscall(sysClose, fd, 0, 0, 0, 0, 0)
	return unsafe.String(&keepOnStack(b)[0], max(int(length), 0))
}

// findField returns the number on the line that starts with name, or 0.
func findField(text, name string) uintptr {
	for i := range len(text) {
		if (i == 0 || text[i-1] == '\n') && hasPrefix(text[i:], name) {
			value := text[i+len(name):]
			for value != "" && (value[0] == ' ' || value[0] == '\t') {
				value = value[1:]
			}
			number, _, _ := parseLeadingNumber(value)
			return uintptr(number)
		}
	}
	return 0
}
