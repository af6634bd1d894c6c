"""A whole program runs in a process of its own, and its variables move to the notebook afterwards."""

import os
import socket
from dataclasses import replace

import psutil
import pytest

from gocell_compiler.worker import client
from tests.compiler.workspace.notebook import Notebook, wait_until

SHARING_NOTE = "shares the notebook's library state"


def make_program(body, declarations=""):
    """Cells import the library's packages by themselves."""
    return f"package main\n{declarations}\nfunc main() {{\n{body}\n}}"


def run_program(notebook, body, declarations="", **options):
    """Return the standard output of a program that succeeds, and writes nothing else."""
    reply = notebook.run_cell(make_program(body, declarations), **options)
    assert (reply.error, reply.stderr) == ("", "")
    return reply.stdout


def interrupt_on_output(notebook):
    return replace(notebook.streams, stdout=lambda _: notebook.workspace.interrupt_cell())


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


# State

CHANGE_STATE = """
log.SetFlags(0)
flag.Int("size", 1, "")
time.Local = time.FixedZone("elsewhere", 60)
os.Chdir("/")
os.Setenv("GOCELL_TEST_VARIABLE", "set")
syscall.Umask(0o777)
signal.Ignore(syscall.SIGHUP)
runtime.GOMAXPROCS(37)
debug.SetGCPercent(7)
syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{Cur: 0, Max: 0})
syscall.Open("/dev/null", 0, 0)
go time.Sleep(time.Hour)
"""
DESCRIBE_STATE = """
directory, _ := os.Getwd()
mask, percent := syscall.Umask(0), debug.SetGCPercent(100)
syscall.Umask(mask)
debug.SetGCPercent(percent)
var limit syscall.Rlimit
syscall.Getrlimit(syscall.RLIMIT_CORE, &limit)
descriptors, _ := os.ReadDir("/proc/self/fd")
fmt.Println(log.Flags(), flag.Lookup("size") == nil, time.Local, directory, os.Getenv("GOCELL_TEST_VARIABLE"))
fmt.Println(mask, signal.Ignored(syscall.SIGHUP), runtime.GOMAXPROCS(0), percent, limit)
fmt.Println(len(descriptors), runtime.NumGoroutine())
"""


def test_program_starts_with_fresh_state_after_cells_and_programs(notebook):
    expected = run_program(notebook, DESCRIBE_STATE)
    assert expected.startswith(f"3 true Local {os.getcwd()} \n") and expected.endswith(" 1\n")
    notebook.evaluate_cell(CHANGE_STATE)
    assert run_program(notebook, CHANGE_STATE + DESCRIBE_STATE) != expected
    assert run_program(notebook, DESCRIBE_STATE) == expected


@pytest.mark.parametrize(
    ("ending", "expected_error"),
    [
        ("", ""),
        ("os.Exit(3)", "exit status 3"),
        ('panic("boom")', "panic: boom"),
        ("fmt.Println(); for {}", "interrupted"),
        ("syscall.Kill(os.Getpid(), syscall.SIGTERM); time.Sleep(time.Hour)", "signal: terminated"),
    ],
)
def test_program_leaves_no_state_however_it_ends(notebook, ending, expected_error):
    notebook.evaluate_cell(f"func describe() {{{DESCRIBE_STATE}}}")
    expected = notebook.run_cell("describe()").stdout
    body = f"{CHANGE_STATE}\ndefer func() {{ os.Stdout.Close() }}()\nlog.SetOutput(io.Discard)\n{ending}"
    error = notebook.run_cell(make_program(body), interrupt_on_output(notebook)).error
    assert error.partition("\n")[0] == expected_error
    assert notebook.run_cell("describe()").stdout == expected


def test_replaced_standard_output_ends_with_program(notebook):
    assert run_program(notebook, 'fmt.Println("before"); _, w, _ := os.Pipe(); os.Stdout = w') == "before\n"
    assert notebook.run_cell('fmt.Println("after")').stdout == "after\n"


def test_edited_server_answers_with_its_new_code(notebook):
    address = f"127.0.0.1:{find_free_port()}"
    for version in ("v1", "v2"):
        body = f"""
        http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {{ fmt.Fprint(w, "{version}") }})
        listener, err := net.Listen("tcp", "{address}")
        if err != nil {{ panic(err) }}
        go http.Serve(listener, nil)
        response, _ := http.Get("http://{address}/")
        io.Copy(os.Stdout, response.Body)"""
        assert run_program(notebook, body) == version


def test_registries_are_fresh_and_refuse_duplicates(notebook):
    for field in ("A", "B"):
        run_program(notebook, 'gob.Register(T{}); expvar.NewInt("n")', f"type T struct{{ {field} int }}")
    assert (
        "flag redefined: n"
        in notebook.run_cell(make_program('flag.Int("n", 0, ""); flag.Int("n", 0, "")')).error
    )
    handler_pattern = (
        '_, pattern := http.DefaultServeMux.Handler(httptest.NewRequest("GET", "/debug/vars", nil))'
    )
    assert notebook.evaluate_cell(f"{handler_pattern}\npattern") == '""'


def test_local_package_is_initialized_for_each_program_and_when_a_cell_needs_it(tmp_path, monkeypatch):
    (tmp_path / "go.mod").write_text("module example.com/m\ngo 1.26\n")
    (tmp_path / "tally").mkdir()
    (tmp_path / "tally" / "tally.go").write_text("""package tally
        import ("fmt"; "os")
        var Count int
        var ErrFull = fmt.Errorf("full: %w", os.ErrInvalid)
        func init() { fmt.Println("init") }
        func Quit() { defer fmt.Println("deferred"); os.Exit(0) }""")
    monkeypatch.chdir(tmp_path)
    notebook = Notebook()
    with notebook.workspace:
        declarations = 'import "example.com/m/tally"\nvar failure = tally.ErrFull'
        body = "tally.Count++; fmt.Println(tally.Count); tally.Quit()"
        assert [run_program(notebook, body, declarations) for _ in range(2)] == ["init\n1\n"] * 2
        assert notebook.run_cell("fmt.Println(1)").stdout == "1\n"
        assert notebook.run_cell("fmt.Println(failure)").stdout == "init\nfull: invalid argument\n"
        assert notebook.evaluate_cell("failure == tally.ErrFull, tally.Count") == "true, 0"


def test_program_takes_directory_environment_and_arguments_from_kernel(notebook, tmp_path, monkeypatch):
    notebook.evaluate_cell('os.Setenv("GOCELL_TEST_VARIABLE", "cell")')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOCELL_TEST_VARIABLE", "kernel")
    notebook.workspace.set_program_args(["-v"])
    body = "directory, _ := os.Getwd(); fmt.Println(directory, value, os.Args[1:])"
    declarations = 'var value = os.Getenv("GOCELL_TEST_VARIABLE")'
    assert run_program(notebook, body, declarations) == f"{tmp_path} kernel [-v]\n"
    assert notebook.evaluate_cell("value") == '"kernel"'


# The program's variables

VARIABLES = """
type node struct { next *node; value int }
func (n *node) String() string { return strconv.Itoa(n.value) }
var (
    ring    *node
    byNode  = map[*node]string{}
    byError = map[error]int{io.EOF: 1, os.ErrNotExist: 2}
    next    func() int
    shown   fmt.Stringer
    made    any
    failure error
    table   [100_000]int32
    pointer = &table[7]
    sparse  = make([]byte, 40<<20)
    queue   = make(chan string, 2)
    start   = time.Now()
    address = netip.MustParseAddr("127.0.0.1")
    output  = os.Stdout
    file    string
    handle  weak.Pointer[node]
    timer   = time.NewTimer(time.Hour)
)"""
FILL_VARIABLES = """
ring = &node{value: 1}
ring.next = &node{ring, 2}
byNode[ring.next], handle = "second", weak.Make(ring)
count := 10
next = func() int { count++; return count }
shown = any(ring).(fmt.Stringer)
fields := []reflect.StructField{{Name: "Made", Type: reflect.TypeFor[int]()}}
made = reflect.New(reflect.StructOf(fields)).Elem().Interface()
_, failure = strings.NewReader("").ReadByte()
table[7], sparse[30<<20] = 8, 9
queue <- "queued"
_, file, _, _ = runtime.Caller(0)
go func() { <-make(chan int) }()
"""


def test_variables_keep_their_values(notebook):
    run_program(notebook, FILL_VARIABLES, VARIABLES)
    notebook.evaluate_cell("for i := range 200_000 { fmt.Sprint(i) }\nruntime.GC()")
    for expression, expected in {
        "ring.next.next == ring, byNode[ring.next], handle.Value() == ring": 'true, "second", true',
        "failure == io.EOF, byError[io.EOF], byError[fs.ErrNotExist]": "true, 1, 2",
        "next(), next(), shown.String()": '11, 12, "1"',
        'fmt.Sprintf("%#v", made)': '"struct { Made int }{Made:0}"',
        "pointer == &table[7], *pointer, sparse[30<<20], bytes.Count(sparse, []byte{9})": "true, 8, 9, 1",
        "<-queue, address.Is4(), output == os.Stdout, file": '"queued", true, true, "cell 1"',
        "now := time.Now()\n(now.Sub(start) - now.Sub(start.Round(0))).Abs() < time.Second": "true",
        "timer.Stop(), timer.Reset(0), (<-timer.C).IsZero()": "false, false, false",
    }.items():
        assert notebook.evaluate_cell(expression) == expected


def test_values_that_depend_on_lazy_package_tables(notebook):
    declarations = """
    import "crypto/rand"
    var key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
    var block, _ = des.NewCipher([]byte("8 bytes!"))
    var expected = make([]byte, 8)"""
    run_program(notebook, "block.Encrypt(expected, expected)", declarations)
    encrypt = "actual := make([]byte, 8)\nblock.Encrypt(actual, actual)\n"
    assert (
        notebook.evaluate_cell(encrypt + "bytes.Equal(actual, expected), key.Params().Name")
        == 'true, "P-256"'
    )


def test_descriptors_in_variables_are_closed(notebook):
    declarations = """
    var reader, writer, _ = os.Pipe()
    var root, _ = os.OpenRoot("/")
    var numbers = make(chan int)
    var next, stop = iter.Pull(slices.Values([]int{1, 2}))"""
    run_program(notebook, "go func() { numbers <- 1 }(); next(); runtime.Gosched()", declarations)
    assert notebook.evaluate_cell('_, err := writer.WriteString("x")\nerrors.Is(err, os.ErrClosed)') == "true"
    assert notebook.evaluate_cell('_, err = root.Stat("etc")\nerrors.Is(err, syscall.EBADF)') == "true"
    assert "deadlock" in notebook.run_cell("<-numbers").error
    assert "exited coro" in notebook.run_cell("next()").error


def test_values_of_earlier_runs_are_freed(notebook):
    for _ in range(6):
        run_program(notebook, "", "var data = make([]byte, 50<<20)")
    measure = "var stats runtime.MemStats\nruntime.ReadMemStats(&stats)\nstats.HeapAlloc < 200<<20"
    assert notebook.evaluate_cell(measure) == "true"


def test_killed_program_loses_only_its_own_variables(notebook, monkeypatch):
    monkeypatch.setattr(client, "GRACE_SECONDS", 0)
    notebook.evaluate_cell("kept := 4")
    body = "fmt.Println(); syscall.Kill(os.Getpid(), syscall.SIGSTOP)"

    def interrupt_twice_once_stopped(text):
        processes = psutil.Process(notebook.workspace.worker_pid).children(recursive=True)
        wait_until(lambda: any(process.status() == psutil.STATUS_STOPPED for process in processes))
        notebook.workspace.interrupt_cell()
        notebook.workspace.interrupt_cell()

    streams = replace(notebook.streams, stdout=interrupt_twice_once_stopped)
    assert "would not stop" in notebook.run_cell(make_program(body, "var own = 1"), streams).error
    assert notebook.evaluate_cell("kept") == "4"
    assert "its value was lost" in notebook.run_cell("own").error


# Earlier names


def test_changes_to_earlier_variables_reach_their_aliases(notebook):
    notebook.evaluate_cell("""
    type item struct { name string; parts []*item }
    total, limit := 1, 5
    first := &item{name: "first"}
    alias, pointer, counts, failure := first, &limit, map[string]int{"a": 1}, io.EOF
    calls := 0
    call := func() { calls++ }""")
    body = """
    log.SetFlags(0)
    total++
    *pointer *= 2
    first.parts, first = append(first.parts, &item{name: "part"}), nil
    runtime.GC()
    for i := range 100 { counts[strconv.Itoa(i)] = i }
    call()
    fmt.Println(failure == io.EOF)"""
    assert run_program(notebook, body) == "true\n"
    expression = (
        'runtime.GC()\ntotal, limit, alias.parts[0].name, counts["a"], counts["99"], calls, log.Flags()'
    )
    assert notebook.evaluate_cell(expression) == '2, 10, "part", 1, 99, 1, 3'


def test_server_of_earlier_cell_runs_with_notebook_state(notebook):
    notebook.evaluate_cell("""
    log.SetPrefix("notebook")
    var bodies [][]byte
    server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
        bodies = append(bodies, bytes.Repeat([]byte{byte(len(bodies))}, 20_000))
        fmt.Fprint(w, log.Prefix())
    }))
    url, sizes := server.URL, []int{0}""")
    body = """
    log.SetPrefix("program")
    for i := range 200 {
        response, _ := http.Get(url)
        text, _ := io.ReadAll(response.Body)
        answers = append(answers, bytes.Repeat(text, 2000+i))
    }
    sizes[0] = len(answers)"""
    run_program(notebook, body, "var answers [][]byte")
    check = """
    isIntact := true
    for i := range 200 {
        isIntact = isIntact && bytes.Count(answers[i], []byte("notebook")) == 2000+i
        isIntact = isIntact && bytes.Count(bodies[i], []byte{byte(i)}) == 20_000
    }
    isIntact, sizes[0]"""
    assert notebook.evaluate_cell(check) == "true, 200"


@pytest.mark.parametrize(
    ("setup", "body", "expected"),
    [
        ("c := make(chan int)\ngo func(c chan int) { c <- <-c + 1 }(c)", "c <- 1; fmt.Println(<-c)", "2\n"),
        (
            "n, c := 0, make(chan int)\ngo func() { <-c; n = 3; c <- 0 }()",
            "c <- 0; <-c; fmt.Println(n)",
            "3\n",
        ),
        ("r, w, _ := os.Pipe()", 'w.WriteString("piped"); w.Close(); io.Copy(os.Stdout, r)', "piped"),
        ("tick := time.Tick(time.Millisecond)", '<-tick; <-tick; fmt.Print("ticked")', "ticked"),
    ],
)
def test_program_that_uses_live_objects_runs_in_worker(notebook, setup, body, expected):
    notebook.evaluate_cell(setup)
    reply = notebook.run_cell(make_program(body))
    assert (reply.stdout, reply.error) == (expected, "") and SHARING_NOTE in reply.stderr


# The kernel's services


def test_input_prompts_and_unread_input_ends_with_program(notebook):
    notebook.lines = ["12 unread", "34"]
    assert run_program(notebook, "var n int; fmt.Scan(&n); fmt.Println(n); os.Stdin.Fd()") == "12\n"
    assert notebook.evaluate_cell("var m int\nfmt.Scan(&m)\nm") == "34"


def test_interrupt_runs_deferred_calls_and_keeps_variables(notebook):
    program = make_program("defer func() { state = 2 }(); fmt.Println(); for {}", "var state = 1")
    assert notebook.run_cell(program, interrupt_on_output(notebook)).error == "interrupted"
    assert notebook.evaluate_cell("state") == "2"


def test_interpreter_serves_each_program(notebook):
    for count in (3, 4):
        body = f"for i := range {count} {{ squares = append(squares, i*i) }}; fmt.Println(squares)"
        assert run_program(notebook, body, "var squares []int", engine="interp").startswith("[0 1 4")
    assert notebook.evaluate_cell("squares", engine="interp") == "[0 1 4 9]"


@pytest.mark.usefixtures("force_baseline_tier")
def test_hot_loop_moves_to_optimized_code(notebook):
    body = """
    go func() { fmt.Scanln(); done.Store(true) }()
    for !done.Load() { total++ }"""

    def answer_after_swap():
        wait_until(lambda: any(function.osr_loops for function in notebook.baseline.functions.values()))
        return ""

    notebook.on_input = answer_after_swap
    run_program(notebook, body, "var total int\nvar done atomic.Bool")
    assert notebook.evaluate_cell("total > 0") == "true"


def test_dead_template_is_reported_and_variables_stay(notebook):
    notebook.evaluate_cell("kept := 4")
    psutil.Process(notebook.workspace.worker_pid).children()[0].kill()
    assert "%go reset starts another" in notebook.run_cell(make_program("")).error
    assert notebook.evaluate_cell("kept") == "4"


def test_reset_ends_template_and_child_processes(notebook):
    pid = int(
        run_program(notebook, 'c := exec.Command("/bin/sleep", "600"); c.Start(); fmt.Print(c.Process.Pid)')
    )
    processes = [psutil.Process(pid), *psutil.Process(notebook.workspace.worker_pid).children()]
    notebook.reset()
    wait_until(lambda: not any(map(is_running, processes)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
