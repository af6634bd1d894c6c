"""A fuzz target runs on the seeds in testdata/fuzz, where `go test -fuzz` saves the inputs that failed."""

import pytest

FUZZ_TEST = """package p

import "testing"

func FuzzLength(f *testing.F) {
	f.Add([]byte("a"), 1)
	f.Fuzz(func(t *testing.T, data []byte, length int) {
		if len(data) != length {
			t.Errorf("%q does not have length %d", data, length)
		}
	})
}
"""


@pytest.mark.long
def test_failing_seed_fails_the_test(gocell, write_files, tmp_path):
    seed = 'go test fuzz v1\n[]byte("\\x00b")\nint(3)\n'
    write_files({"go.mod": "module m\n", "p_test.go": FUZZ_TEST, "testdata/fuzz/FuzzLength/regression": seed})
    result = gocell("test", cwd=tmp_path)
    assert result.returncode == 1
    assert "--- FAIL: FuzzLength/regression" in result.stdout, result.stderr
    assert '"\\x00b" does not have length 3' in result.stdout
