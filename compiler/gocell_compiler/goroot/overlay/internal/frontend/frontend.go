// Package frontend tells whether a notebook is listening, and sends it rich output.
//
// Rich output travels inside standard output, so that it keeps its order with printed text. Its frames are
// marked with a secret of the kernel's, so that no printed text can pass for one.
package frontend

import (
	"os"
	"strconv"
	"strings"
	_ "unsafe" // for go:linkname
)

var (
	stdout      = os.Stdout // a cell may point os.Stdout elsewhere
	frameMarker = readFrameMarker()
)

// readFrameMarker returns the marker from GOCELL_KERNEL, which is "PID:SECRET". It returns "" unless that
// kernel reads this process's output, as it does for its children and for whole programs.
func readFrameMarker() string {
	pid, secret, _ := strings.Cut(os.Getenv("GOCELL_KERNEL"), ":")
	if pid != strconv.Itoa(getKernelPID()) {
		return ""
	}
	return "\x1e" + secret
}

func getKernelPID() int

//go:linkname isNotebookProcess runtime.isNotebookProcess
var isNotebookProcess bool

// InNotebook reports whether this process runs cells, as against one program.
func InNotebook() bool { return isNotebookProcess }

// IsListening reports whether a kernel reads this process's output.
func IsListening() bool { return frameMarker != "" }

// Send writes one frame. The target is "new", "result", or the name of an area to update.
// The bundle alternates MIME types and contents.
func Send(target string, bundle ...string) {
	stdout.WriteString(frameMarker + "{" + target + frameMarker + "," +
		strings.Join(bundle, frameMarker+",") + frameMarker + "}")
}
