// Package testrun hands tests to package testing. The code that `gocell test` and `%go test` generate calls it.
package testrun

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	_ "unsafe"
)

type suite struct {
	tests      []testing.InternalTest
	benchmarks []testing.InternalBenchmark
	fuzzed     []testing.InternalFuzzTarget
	examples   []testing.InternalExample
	main       func(*testing.M)
}

// An Entry adds one function to a suite.
type Entry func(*suite)

func Test(name string, f func(*testing.T)) Entry {
	return func(s *suite) { s.tests = append(s.tests, testing.InternalTest{Name: name, F: f}) }
}

func Benchmark(name string, f func(*testing.B)) Entry {
	return func(s *suite) { s.benchmarks = append(s.benchmarks, testing.InternalBenchmark{Name: name, F: f}) }
}

func Fuzz(name string, f func(*testing.F)) Entry {
	return func(s *suite) { s.fuzzed = append(s.fuzzed, testing.InternalFuzzTarget{Name: name, Fn: f}) }
}

func Example(name string, f func(), output string, unordered bool) Entry {
	example := testing.InternalExample{Name: name, F: f, Output: output, Unordered: unordered}
	return func(s *suite) { s.examples = append(s.examples, example) }
}

func TestMain(_ string, f func(*testing.M)) Entry { return func(s *suite) { s.main = f } }

// Main runs the tests that the command line selects, and exits.
func Main(importPath string, entries ...Entry) {
	var s suite
	for _, add := range entries {
		add(&s)
	}
	m := testing.MainStart(&services{importPath: importPath}, s.tests, s.benchmarks, s.fuzzed, s.examples)
	if s.main == nil {
		os.Exit(m.Run())
	}
	s.main(m)
	os.Exit(exitStatus(m))
}

// Package testing expects to run once in a process. In a notebook, these must start afresh each time.

//go:linkname cpuList testing.cpuList
var cpuList []int

//go:linkname labelsOnce testing.labelsOnce
var labelsOnce sync.Once

//go:linkname running testing.running
var running sync.Map

// InNotebook is Main for a process that goes on, and that has no command line of its own.
func InNotebook(args []string, entries ...Entry) {
	testBinary = "1"
	testing.Init()
	cpuList, labelsOnce = nil, sync.Once{}
	running.Clear()
	flag.VisitAll(func(f *flag.Flag) {
		if strings.HasPrefix(f.Name, "test.") {
			f.Value.Set(f.DefValue)
		}
	})
	if flag.CommandLine.Parse(args) != nil {
		os.Exit(2)
	}
	Main("notebook", entries...)
}

// testBinary makes testing.Testing true. In a program the linker sets it.
//
//go:linkname testBinary testing.testBinary
var testBinary string

func exitStatus(m *testing.M) int {
	return int(reflect.ValueOf(m).Elem().FieldByName("exitCode").Int())
}
