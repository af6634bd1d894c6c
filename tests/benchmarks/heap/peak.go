// Runs a command, and prints its peak resident memory in KB on standard error.
//
// Linux starts a child's peak at its parent's size, so the parent must be small.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
)

func main() {
	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Stdout = os.Stdout
	if err := command.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Fprintln(os.Stderr, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}
