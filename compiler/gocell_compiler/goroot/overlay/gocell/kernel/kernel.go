// Package kernel serves the hidden cells that the kernel runs for itself, where it is called _kernel.
//
// Each function that takes an address connects to that socket, reads its request, and writes one reply.
// The encoding of values is described in the kernel's wire.py.
package kernel

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"syscall"
)

var heldPointer any

// Hold is ReceiveInto, and keeps the pointer for Take.
func Hold(address string, pointer any) {
	heldPointer = pointer
	ReceiveInto(address, pointer)
}

// Take returns the value that Hold received.
func Take[T any]() T {
	defer func() { heldPointer = nil }()
	return *heldPointer.(*T)
}

// ReceiveInto assigns the value that Python sends to *pointer, unless it does not fit.
func ReceiveInto(address string, pointer any) {
	serveRequest(address, func(d decoder, _ encoder) (any, error) {
		variable := reflect.ValueOf(pointer).Elem()
		value := reflect.New(variable.Type()).Elem()
		if err := d.decodeValue(value); err != nil {
			return nil, err
		}
		variable.Set(value)
		return nil, nil
	})
}

// Send gives Python a value.
func Send(address string, value any) {
	serveRequest(address, func(decoder, encoder) (any, error) { return value, nil })
}

// Call calls function with Python's arguments, and gives Python its results. A final error is left out
// if it is nil, and otherwise is the reply. The function's writes to its arguments precede the reply,
// and are sent even if it panics.
func Call(address string, function any) {
	serveRequest(address, func(d decoder, e encoder) (any, error) {
		f := reflect.ValueOf(function)
		d.tracker = newTracker()
		args, err := d.decodeArguments(f.Type())
		if err != nil {
			e.writeHeader(tagList, 0)
			return nil, err
		}
		defer d.tracker.writeChanges(e)
		results := []any{}
		for _, result := range f.Call(args) {
			results = append(results, result.Interface())
		}
		if last := len(results) - 1; last >= 0 && f.Type().Out(last) == reflect.TypeFor[error]() {
			if results[last] != nil {
				return nil, fmt.Errorf(": %v", results[last])
			}
			results = results[:last]
		}
		return results, nil
	})
}

// Configure applies the kernel's working directory and the changes to its environment. A nil value unsets a
// variable.
func Configure(address string) {
	var settings struct {
		Directory *string
		Variables map[string]*string
	}
	ReceiveInto(address, &settings)
	if settings.Directory != nil {
		os.Chdir(*settings.Directory)
	}
	for name, value := range settings.Variables {
		if value == nil {
			os.Unsetenv(name)
		} else {
			os.Setenv(name, *value)
		}
	}
}

// SetArgs sets the command line, and resets the flags of the standard kinds to their defaults.
func SetArgs(address string) {
	ReceiveInto(address, &os.Args)
	flag.VisitAll(func(f *flag.Flag) {
		if _, isStandard := f.Value.(flag.Getter); isStandard {
			f.Value.Set(f.DefValue)
		}
	})
}

// serveRequest connects to address, calls handle to read the request, and writes its result or error.
func serveRequest(address string, handle func(decoder, encoder) (any, error)) {
	socket := connect(address)
	defer socket.Close()
	e := encoder{Writer: bufio.NewWriterSize(socket, 64<<10)}
	defer e.Flush()
	reply, err := handle(decoder{Reader: bufio.NewReader(socket)}, e)
	// After a partly read request, Python must not block in its write, or it would never read the error.
	syscall.Shutdown(int(socket.Fd()), syscall.SHUT_RD)
	if err == nil {
		err = e.encodeValue(makeAddressable(reflect.ValueOf(&reply).Elem()), 0)
	}
	if err != nil {
		e.writeText(tagError, err.Error())
	}
}

func connect(address string) *os.File {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	socket := os.NewFile(uintptr(fd), address)
	if err = errors.Join(err, syscall.Connect(fd, &syscall.SockaddrUnix{Name: "@" + address})); err != nil {
		panic(fmt.Sprint("cannot reach the kernel: ", err))
	}
	return socket
}
