package testrun

import (
	"errors"
	"fmt"
	"internal/testlog"
	"io"
	"reflect"
	"regexp"
	"sync"
	"time"
)

// services is what package testing asks of its caller. Go's own would bring in forty more packages, for
// profiles, coverage and fuzzing.
type services struct {
	importPath string
	patterns   sync.Map
}

// corpusEntry is identical to testing's.
type corpusEntry = struct {
	Parent     string
	Path       string
	Data       []byte
	Values     []any
	Generation int
	IsSeed     bool
}

var (
	errProfiles = errors.New("gocell does not support profiles of tests")
	errFuzzing  = errors.New("gocell does not support fuzzing")
)

func (s *services) ImportPath() string    { return s.importPath }
func (s *services) ModulePath() string    { return "" }
func (*services) SetPanicOnExit0(on bool) { testlog.SetPanicOnExit0(on) }

func (s *services) MatchString(pattern, name string) (bool, error) {
	compiled, known := s.patterns.Load(pattern)
	if !known {
		var err error
		if compiled, err = regexp.Compile(pattern); err != nil {
			return false, err
		}
		s.patterns.Store(pattern, compiled)
	}
	return compiled.(*regexp.Regexp).MatchString(name), nil
}

// CorpusReader reads the seeds in a directory. It is nil unless package corpus is imported.
var CorpusReader func(directory string, types []reflect.Type) ([]corpusEntry, error)

func (*services) ReadCorpus(directory string, types []reflect.Type) ([]corpusEntry, error) {
	if CorpusReader == nil {
		return nil, nil
	}
	return CorpusReader(directory, types)
}

func (*services) CheckCorpus(values []any, types []reflect.Type) error {
	if len(values) != len(types) {
		return fmt.Errorf("wrong number of values in corpus entry: %d, want %d", len(values), len(types))
	}
	for i, value := range values {
		if reflect.TypeOf(value) != types[i] {
			return fmt.Errorf("mismatched types in corpus entry: %T, want %v", value, types[i])
		}
	}
	return nil
}

func (*services) RunFuzzWorker(func(corpusEntry) error) error { return errFuzzing }

func (*services) CoordinateFuzzing(time.Duration, int64, time.Duration, int64, int, []corpusEntry, []reflect.Type, string, string) error {
	return errFuzzing
}

func (*services) StartCPUProfile(io.Writer) error             { return errProfiles }
func (*services) StopCPUProfile()                             {}
func (*services) WriteProfileTo(string, io.Writer, int) error { return errProfiles }

// Only the go program's cache of results reads the log, and no code is built for coverage.

func (*services) StartTestLog(io.Writer) {}
func (*services) StopTestLog() error     { return nil }
func (*services) ResetCoverage()         {}
func (*services) SnapshotCoverage()      {}

func (*services) InitRuntimeCoverage() (mode string, _ func(string, string) (string, error), _ func() float64) {
	return "", nil, nil
}
