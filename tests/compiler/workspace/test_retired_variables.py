"""A variable that is removed or retyped frees its value, once nothing can use it any more."""

import resource

import pytest

from gocell_compiler.workspace.options import CompileMode

MEGABYTES = 40
DECLARATION = f"data := make([]int64, {MEGABYTES}<<17); data[0] = 7"
HEAP_SIZE = """runtime.GC()
func() uint64 { var m runtime.MemStats; runtime.ReadMemStats(&m); return m.HeapAlloc }()"""


def count_live_copies(notebook):
    return int(notebook.evaluate_cell(HEAP_SIZE)) // (MEGABYTES << 20)


def remove_names(notebook, *names):
    notebook.workspace.remove_declarations(names, notebook.streams)


@pytest.mark.parametrize(
    "replacement",
    ['data := "text"', "func data() {}", "type data int", 'import data "errors"', "data := len(data)"],
)
def test_replaced_variable_is_freed(notebook, replacement):
    notebook.evaluate_cell(DECLARATION)
    assert count_live_copies(notebook) == 1
    notebook.evaluate_cell(replacement)
    assert count_live_copies(notebook) == 0


@pytest.mark.parametrize(
    "use",
    [
        "func first() int64 { return data[0] }; value := first",
        "type T struct{}; func (T) String() string { return fmt.Sprint(data[0]) }; s := any(T{}); s",
        "func first[T any]() int64 { return data[0] }; value := first[int]",
        'json.Unmarshal([]byte("null"), new(&data))',
        "sort.Slice(data[:9], func(i, j int) bool { return data[i] < 0 })",
        "var wg sync.WaitGroup; wg.Go(func() { data[1]++ }); wg.Wait()",
        "data[1]++; go func() { select {} }()",
        "data[-data[0]]",
    ],
)
def test_past_uses_do_not_keep_a_removed_variable(notebook, use):
    notebook.evaluate_cell(DECLARATION)
    assert notebook.run_cell(use).error[:5] in ("", "panic")
    remove_names(notebook, "data")
    assert count_live_copies(notebook) == 0


# How to keep a use of `data`, how to read data[0] through it, and how to drop it.
SURVIVING_USES = {
    "pointer": ("p := &data", "(*p)[0]", "p = nil"),
    "pointer in the heap": ("m := map[int]any{1: &data}", "(*m[1].(*[]int64))[0]", "clear(m)"),
    "closure": ("f := func() int64 { return data[0] }", "f()", "f = nil"),
    "closure with captures": (
        "f := func(n int) func() int64 { return func() int64 { return data[n] } }(len(data[:0]))",
        "f()",
        "f = nil",
    ),
    "goroutine": (
        "c := make(chan int64); go func() { for range c { c <- data[0] } }()",
        "c <- 0; <-c",
        "close(c); for runtime.NumGoroutine() > 1 { runtime.Gosched() }",
    ),
}


@pytest.mark.parametrize("level", [None, 3])
@pytest.mark.parametrize("use", SURVIVING_USES)
def test_removed_variable_lives_as_long_as_its_uses(notebook, use, level):
    keep, read, drop = SURVIVING_USES[use]
    notebook.evaluate_cell(DECLARATION)
    notebook.evaluate_cell(keep, level=level)
    remove_names(notebook, "data")
    assert count_live_copies(notebook) == 1
    assert notebook.evaluate_cell(read) == "7"
    notebook.evaluate_cell(drop)
    assert count_live_copies(notebook) == 0


@pytest.mark.parametrize(
    ("declarations", "read"),
    [
        ("type T int; func (T) Get() int64 { return data[0] }; old := T(1)", "old.Get()"),
        ("type T[E any] int; func (T[E]) Get() int64 { return data[0] }; old := T[int](1)", "old.Get()"),
        (
            "type T int; func (T) Get() int64 { return data[0] }; var old any = []T{1}",
            "reflect.ValueOf(old).Index(0).Interface().(interface{ Get() int64 }).Get()",
        ),
    ],
)
def test_value_of_a_replaced_type_keeps_what_its_methods_use(notebook, declarations, read):
    notebook.evaluate_cell(DECLARATION)
    notebook.evaluate_cell(declarations)
    notebook.evaluate_cell('type T string; data := "text"')
    assert count_live_copies(notebook) == 1
    assert notebook.evaluate_cell(read) == "7"
    remove_names(notebook, "old")
    assert count_live_copies(notebook) == 0


def test_one_removed_variable_keeps_another(notebook):
    notebook.evaluate_cell(f"{DECLARATION}\ninner := &data; outer := &inner")
    remove_names(notebook, "data", "inner")
    assert count_live_copies(notebook) == 1
    assert notebook.evaluate_cell("(**outer)[0]") == "7"
    remove_names(notebook, "outer")
    assert count_live_copies(notebook) == 0


def test_pointer_behind_a_deep_structure_keeps_the_variable(notebook):
    notebook.evaluate_cell(f"""{DECLARATION}
        type Node struct {{ payload *any; next *Node }}
        list := &Node{{new(any(&data)), nil}}
        for range 200_000 {{ list = &Node{{new(any), list}} }}""")
    remove_names(notebook, "data")
    notebook.evaluate_cell("runtime.GC(); for list.next != nil { list = list.next }")
    assert notebook.evaluate_cell("(*(*list.payload).(*[]int64))[0]") == "7"


def test_reloading_does_not_accumulate_without_a_forced_collection(notebook):
    for index in range(12):
        notebook.evaluate_cell(f"type Row struct{{ f{index} int64 }}; rows := make([]Row, {MEGABYTES}<<17)")
    heap_size = notebook.evaluate_cell("var m runtime.MemStats; runtime.ReadMemStats(&m); m.HeapAlloc")
    assert int(heap_size) < 6 * MEGABYTES << 20


def test_variables_of_a_transient_cell_are_freed(notebook):
    notebook.evaluate_cell(DECLARATION, mode=CompileMode.TRANSIENT)
    assert count_live_copies(notebook) == 0


def test_result_is_freed(notebook):
    notebook.evaluate_cell(f"make([]int64, {MEGABYTES}<<17)")
    assert count_live_copies(notebook) == 0


def test_pages_of_a_removed_array_are_returned(notebook):
    def get_resident_megabytes():
        with open(f"/proc/{notebook.workspace.worker_pid}/statm") as statm:
            return int(statm.read().split()[1]) * resource.getpagesize() >> 20

    notebook.evaluate_cell(
        f"var grid [{MEGABYTES} << 20]byte; for i := range grid {{ grid[i] = 1 }}; runtime.GC()"
    )
    before = get_resident_megabytes()
    remove_names(notebook, "grid")
    notebook.evaluate_cell("runtime.GC()")
    assert get_resident_megabytes() < before - MEGABYTES // 2
