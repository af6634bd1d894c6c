// Files, pipes, the environment, processes, signals, and time.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	if len(os.Args) > 1 {
		fmt.Print("again as ", os.Args[1])
		return
	}
	directory := must(os.MkdirTemp("", "gocell"))
	defer os.RemoveAll(directory)
	name := filepath.Join(directory, "note.txt")
	fmt.Println(os.WriteFile(name, []byte("one\ntwo\n"), 0o600), must(os.Stat(name)).Size(), must(os.ReadDir(directory))[0].Name())
	_, err := os.Open(name + ".missing")
	fmt.Println(errors.Is(err, fs.ErrNotExist), errors.Unwrap(err))

	reader, writer, _ := os.Pipe()
	reader.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err = reader.Read(make([]byte, 1))
	fmt.Println(errors.Is(err, os.ErrDeadlineExceeded))
	reader.SetReadDeadline(time.Time{})
	go func() {
		writer.Write(must(os.ReadFile(name)))
		writer.Close()
	}()
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		fmt.Println(lines.Text())
	}

	os.Setenv("GREETING", "hello")
	fmt.Println(os.ExpandEnv("$GREETING"), len(os.Args))

	for _, self := range []string{must(os.Executable()), os.Args[0]} {
		fmt.Println(string(must(exec.Command(self, "a child").Output())))
	}

	syscall.Kill(os.Getpid(), syscall.SIGUSR1) // nobody has asked for it, so it does nothing
	heard := make(chan os.Signal, 1)
	signal.Notify(heard, syscall.SIGTERM)
	syscall.Kill(os.Getpid(), syscall.SIGTERM)
	fmt.Println(<-heard)

	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	<-ctx.Done()
	fmt.Println(ctx.Err(), time.Date(2024, 2, 28, 12, 0, 0, 0, time.UTC).Add(36*time.Hour).Format(time.RFC1123))
}
