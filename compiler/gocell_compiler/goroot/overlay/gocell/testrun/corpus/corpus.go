// Package corpus lets fuzz targets read their seeds in testdata/fuzz. It has many imports, so the generated
// test program imports it only if that directory exists.
package corpus

import (
	"gocell/testrun"
	"internal/fuzz"
)

func init() { testrun.CorpusReader = fuzz.ReadCorpus }
