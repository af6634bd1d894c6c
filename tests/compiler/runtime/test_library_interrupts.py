"""An interrupt inside imported code ends the cell, and leaves variables, maps and locks usable."""

import pytest

from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.workspace import Workspace

from .cells import evaluate_cell

MODULE_SOURCE = """package spin

import "sync"

var (
	mutex   sync.Mutex
	rwMutex sync.RWMutex
	counts  = map[int]int{}
	a, b    int
)

func Spin() { for {} }

func Count(n int) (x int) {
	for i := range n {
		x = x*31 + i
	}
	return x
}

func Recurse(n int) int {
	if n < 2 {
		return n
	}
	return Recurse(n-1) ^ Recurse(n-2)*3
}

func SpinGeneric[T int | uint](x T) T {
	for x != 0 {
		x = x*5 | 1
	}
	return x
}

// Update breaks the invariant a == b while it holds the lock.
func Update() {
	for i := 0; ; i++ {
		mutex.Lock()
		a++
		counts[i%5000] += Recurse(12)
		delete(counts, (i+2500)%5000)
		b++
		mutex.Unlock()
	}
}

func SpinWithDeferredUnlock() { mutex.Lock(); defer mutex.Unlock(); Spin() }
func SpinWithoutUnlock()      { mutex.Lock(); rwMutex.RLock(); Spin() }
func SpinWithWriteLock()      { rwMutex.Lock(); Spin() }

func AwaitConsistency() bool { mutex.Lock(); mutex.Unlock(); return IsConsistent() }

func IsConsistent() bool {
	if !mutex.TryLock() || !rwMutex.TryLock() {
		return false
	}
	defer mutex.Unlock()
	defer rwMutex.Unlock()
	entryCount := 0
	for range counts {
		entryCount++
	}
	return a == b && entryCount == len(counts)
}
"""
SLOW_INIT_SOURCE = """package slow

import "os"

var Value int

func init() {
	os.Stdout.WriteString("now")
	for os.Getenv("SLOW_INIT") == "" {
	}
	if os.Getenv("SLOW_INIT") == "panic" {
		panic("asked to")
	}
	Value = 7
}
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    directory = tmp_path_factory.mktemp("module")
    (directory / "go.mod").write_text("module app\n\ngo 1.26\n")
    (directory / "spin").mkdir()
    (directory / "spin" / "spin.go").write_text(MODULE_SOURCE)
    (directory / "slow").mkdir()
    (directory / "slow" / "slow.go").write_text(SLOW_INIT_SOURCE)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        with Workspace() as workspace:
            evaluate_cell(
                workspace, 'import ("app/spin"; "crypto/sha256"; "math/big"; "math/rand/v2")\nkept := 4'
            )
            yield workspace


def run_interrupted(workspace, code, interrupt_count=1):
    """Run `code`, interrupt it after about 30 ms, and assert that earlier variables survive."""

    def send_interrupts(_):
        for _ in range(interrupt_count):
            workspace.interrupt_cell()

    cell = f'go func() {{ time.Sleep(30 * time.Millisecond); fmt.Print("now") }}()\n{code}'
    assert workspace.run_cell(cell, streams=Streams(stdout=send_interrupts)).error.kind == "interrupt"
    assert evaluate_cell(workspace, "kept") == "4"


@pytest.mark.parametrize(
    ("code", "postcondition"),
    [
        (
            "io.Copy(sha256.New(), rand.NewChaCha8([32]byte{}))",
            "io.CopyN(sha256.New(), rand.NewChaCha8([32]byte{}), 1); true",
        ),
        (
            'pattern := regexp.MustCompile(strings.Repeat("(a|b?)", 900) + "c")\n'
            'pattern.MatchString(strings.Repeat("ab", 1<<24))',
            'pattern.MatchString("abc")',
        ),
        (
            "new(big.Int).Exp(big.NewInt(3), big.NewInt(1<<31), nil)",
            "new(big.Int).Exp(big.NewInt(3), big.NewInt(4), nil).Int64() == 81",
        ),
        (  # this conversion fills a cache under a lock that no deferred call releases
            "new(big.Int).Lsh(big.NewInt(1), 1<<28).String()",
            'new(big.Int).Exp(big.NewInt(10), big.NewInt(999), nil).Text(10) == "1"+strings.Repeat("0", 999)',
        ),
        (
            "numbers := make([]int, 1<<21)\n"
            "for { for i := range numbers { numbers[i] = i*7919%len(numbers) - 1000 }\n"
            "slices.Sort(numbers) }",
            "slices.Sort(numbers); numbers[0] == -1000 && len(slices.Compact(numbers)) == 1<<21",
        ),
        ("var group sync.WaitGroup\nfor range 3 { group.Go(spin.Spin) }\ngroup.Wait()", "group.Wait(); true"),
        ("go spin.Spin()\ngo spin.Update()\ntime.Sleep(time.Hour)", "spin.AwaitConsistency()"),
        ("syscall.RawSyscall(syscall.SYS_PAUSE, 0, 0, 0); for {}", "true"),
    ],
)
def test_interrupt_ends_a_library_call(workspace, code, postcondition):
    run_interrupted(workspace, code)
    assert evaluate_cell(workspace, postcondition) == "true"


@pytest.mark.parametrize(
    "call",
    [
        "Spin()",
        "Count(1 << 60)",
        "Recurse(100)",
        "SpinGeneric(1)",
        "Update()",
        "SpinWithDeferredUnlock()",
        "SpinWithoutUnlock()",
        "SpinWithWriteLock()",
    ],
)
def test_interrupt_ends_a_loop_in_a_module(workspace, call):
    run_interrupted(workspace, f"spin.{call}")
    assert evaluate_cell(workspace, "spin.IsConsistent()") == "true"


def test_unfinished_package_initialization_is_repeated_on_use(workspace):
    cell = 'import "app/slow"\nfunc getValue() int { return slow.Value }'
    result = workspace.run_cell(cell, streams=Streams(stdout=lambda _: workspace.interrupt_cell()))
    assert result.error.kind == "interrupt"
    assert evaluate_cell(workspace, 'os.Setenv("SLOW_INIT", "panic"); kept') == "4"
    assert "app/slow failed to initialize" in workspace.run_cell("slow.Value").error.message
    evaluate_cell(workspace, 'os.Setenv("SLOW_INIT", "return")')
    assert evaluate_cell(workspace, "getValue()") == "7"


def test_repeated_interrupts_keep_variables(workspace):
    run_interrupted(workspace, "spin.SpinWithoutUnlock()", interrupt_count=3)
    assert evaluate_cell(workspace, "spin.IsConsistent()") == "true"


@pytest.mark.parametrize(
    "wait",
    [
        "c := make(chan int); <-c",
        "c := make(chan int, 1); c <- 1; c <- 2",
        "a, b := make(chan int), make(chan bool); select { case <-a: case b <- true: }",
        "c := make(chan int); go func() { <-c }(); <-c",
        "var m sync.Mutex; m.Lock(); m.Lock()",
        "select {}",
    ],
)
def test_deadlock_is_reported_while_another_goroutine_sleeps(workspace, wait):
    evaluate_cell(workspace, "go func() { for { time.Sleep(400 * time.Millisecond) } }()")
    assert "all goroutines are asleep" in workspace.run_cell(f"func() {{ {wait} }}()").error.message
