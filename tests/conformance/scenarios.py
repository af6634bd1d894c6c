"""Random programs, and the library package that they import.

Besides the code from `generator`, each has scenarios that test the optimizer's assumptions: views through
package unsafe, pointers that pass through a uintptr, and goroutines that share top-level variables.
"""

from dataclasses import dataclass

from .generator import INTEGERS, PRELUDE, TYPES, Generator, get_bit_count

# The first two resemble packages that the compiler treats specially. Go itself mishandles runtime.example.
MODULE_DOMAINS = ["math.example", "main.example", "example.com"]
LIBRARY_VERSIONS = [21, 26, 20, 22, 18]
# For each element type of a view: its size, and the value whose bits are 1.
VIEW_TYPES = {t: (get_bit_count(t) // 8, "1") for t in ("uint8", "int16", "uint32", "int", "uint64")}
VIEW_TYPES |= {"float32": (4, "1e-45"), "float64": (8, "5e-324")}

RECORD_READS = ["len(r.Name)", "len(r.Items)", "int(r.Name[i])", "int(r.Items[i])", "int(r.Words[i%6])"]
RECORD_READS += ["int(view[0] / unit)", "int(r.Scale / 5e-324)"]
INDICES = ["i + 1", "i - k", "2 * i", "n - i", "k", "i + g.Offset", "i * k", "g.Y[i] & 15", "uint8(i)"]
LOOP_HEADERS = ["i := 0; i < LIMIT; i++", "i := k; i <= LIMIT; i += 2", "i := LIMIT - 1; i >= k; i--"]

LIBRARY_DECLARATIONS = """
type Number interface { Integer | ~float32 | ~float64 }

// The eight words from the length of Name on hold no pointer.
type Record struct { Name string; Words [6]uint64; Scale float64; Items []int32 }

func NewRecord() *Record { return &Record{Name: "abcdefghijkl", Items: []int32{1, 2, 3, 4, 5, 6, 7, 8}} }

type Grid struct { X, Y []int; Offset int; Rows [][]int }

//go:noinline
func RunOnGrid(walk func(g *Grid, n, k int), n int) {
	cells := make([]int, 64)
	for i := range cells { cells[i] = i * i % 23 }
	defer func() {
		hash := 0
		for _, x := range cells { hash = hash*31 + x }
		Show(recover()); Show(hash)
	}()
	walk(&Grid{cells[:24], cells[n%5:33], n & 2, [][]int{cells[30:], cells[8:40]}}, n, n&1)
}

var Total float64

func GetTotalAddress() *float64 { return &Total }

func IncrementTotal() float64 {
	defer func() { Total++ }()
	return Total
}
"""

# Built in since go1.21. Unlike those, these may return a NaN's other operand.
MIN_AND_MAX = """
func min[T Number](a, b T) T { if b < a { return b }; return a }
func max[T Number](a, b T) T { if b > a { return b }; return a }
"""

# Each converts the string s to the []byte b without copying.
STRING_TO_BYTES = [
    "b = unsafe.Slice(unsafe.StringData(s), len(s))",
    """from, to := (*reflect.StringHeader)(unsafe.Pointer(&s)), (*reflect.SliceHeader)(unsafe.Pointer(&b))
to.Data, to.Len, to.Cap = from.Data, from.Len, from.Len""",
    """to := (*reflect.SliceHeader)(unsafe.Pointer(&b))
to.Data = uintptr(unsafe.Pointer(unsafe.StringData(s))) + 1; to.Cap = len(s) - 1; to.Len = to.Cap""",
    "b = unsafe.Slice((*byte)(unsafe.Pointer((*reflect.StringHeader)(unsafe.Pointer(&s)).Data)), len(s))",
]

# Each: the type of SIGNAL, the code before and after the statements of a goroutine, and the wait for it.
SYNCHRONIZATIONS = [
    ("= make(chan int)", "go func() {", "SIGNAL <- 1 }()", "<-SIGNAL"),
    (
        "= make(chan int, 1)",
        "go func() {",
        "SIGNAL <- 1 }()",
        "select { case <-SIGNAL: case <-(chan int)(nil): }",
    ),
    ("sync.WaitGroup", "SIGNAL.Go(func() {", "})", "SIGNAL.Wait()"),
    ("sync.Mutex", "SIGNAL.Lock(); go func() {", "SIGNAL.Unlock() }()", "SIGNAL.Lock(); SIGNAL.Unlock()"),
    ("atomic.Bool", "go func() {", "SIGNAL.Store(true) }()", "for !SIGNAL.CompareAndSwap(true, false) {}"),
]


def format_imports(text):
    paths = ("reflect", "sync", "sync/atomic", "unsafe")
    return "".join(f'import "{path}"\n' for path in paths if f"{path.rpartition('/')[2]}." in text)


@dataclass
class Library:
    path: str
    language_version: int
    source: str
    generic_functions: list[str]
    view_functions: list[str]


@dataclass
class Program:
    library: Library
    language_version: int
    declarations: str
    steps: list[str]  # statements: each is a cell, or a block of the entry function

    def format_file(self, package, entry):
        blocks = "".join(f"{{\n{step}}}\n" for step in self.steps)
        body = f"{self.declarations}\nfunc {entry}() {{\n{blocks}}}\n"
        header = f"//go:build go1.{self.language_version}\n\npackage {package}\n"
        return f'{header}\nimport . "{self.library.path}"\n{format_imports(body)}\n{body}'


class ScenarioGenerator(Generator):
    """A scenario adds its declarations to `declarations`, and its statements to `lines`."""

    def __init__(self, seed, language_version):
        super().__init__(seed, language_version)
        self.declarations = []

    def pick_directive(self):
        return self.pick_one(["", "//go:noinline\n", "//go:noinline\n"])

    def declare_view_function(self):
        """Declares a loop that accesses a Record and a view, which may overlap. Returns its name."""
        name = self.create_name("Overlap")
        limit = self.pick_one(["len(r.Name)", "len(r.Items)", "len(order)", "8", "8 && sum >= 0"])
        index = self.pick_one(["i", "i", "7 - i", "int(order[i])", "int(order[i])", "0"])
        value = self.pick_one(["8 - i&1", "5", "i&3 + 5"])
        store = f"view[({index}) * (8 / int(unsafe.Sizeof(unit)))] = T({value}) * unit"
        body = [f"sum = sum*31 + {read}" for read in self.random.sample(RECORD_READS, 3)]
        body.append(self.pick_one([store, store, f"if sum&1 == 0 {{ {store} }}"]))
        body.append(self.pick_one(["", "", 'r.Name = "abcdefghi"[i&1:8]', "r.Scale = 5e-324"]))
        self.random.shuffle(body)
        header = f"func {name}[T Number](r *Record, view []T, unit T, order []uint8) (sum int) {{"
        lines = [self.pick_directive() + header, f"for i := 0; i < {limit}; i++ {{", *body, "}", "return }"]
        self.declarations.append("\n".join(lines))
        return name

    def index_slices(self):
        """A counted loop over slices that overlap. An index may go out of range, and a header may change."""
        name = self.create_name("walk")

        def pick_element():
            index = self.pick_one([*INDICES, "i", "i", "i", "i"])
            return f"g.{self.pick_one(['X', 'Y', 'Rows[k]', 'Rows[i&1]'])}[{index}]"

        def pick_assignment():
            """The spec does not say whether a load in the target's index or in the value panics first."""
            target, operator, value = pick_element(), self.pick_one(["=", "+=", "^="]), pick_element()
            if "[g.Y[i] & 15]" in target:
                return f"{{ j := g.Y[i] & 15; {target.replace('g.Y[i] & 15', 'j')} {operator} {value} + i }}"
            return f"{target} {operator} {value} + i"

        limit = self.pick_one(["n", "n", "len(g.X)", "len(g.Rows[k]) - 1", "5"])
        header = self.pick_one(LOOP_HEADERS).replace("LIMIT", limit)
        body = [pick_assignment() for _ in range(2)]
        extras = ["", "", f"if {pick_element()} > 9 {{ {pick_element()}-- }}", "g.Rows[g.Y[i]&1] = g.X[1:]"]
        body.insert(self.random.randint(0, 2), self.pick_one([*extras, "g.Rows[i&k] = g.Y", "g.Offset ^= 1"]))
        lines = [
            f"{self.pick_directive()}func {name}(g *Grid, n, k int) {{",
            f"for {header} {{",
            *body,
            "} }",
        ]
        self.declarations.append("\n".join(lines))
        self.lines.append(f"for n := 0; n < 40; n += 3 {{ RunOnGrid({name}, n) }}")

    def call_with_views(self, imported_functions):
        name = self.pick_one(imported_functions) if self.draw_boolean(0.3) else self.declare_view_function()
        t = self.pick_one(list(VIEW_TYPES))
        size, unit = VIEW_TYPES[t]
        order = ", ".join(map(str, self.random.sample(range(8), 8)))
        views = [
            (f"unsafe.Slice((*{t})({self.offset_pointer('&r.Name', 8, 8)}), {64 // size})", order),
            (f"unsafe.Slice((*{t})({self.offset_pointer('&r.Items', 8, 8)}), 1)", "7: 0"),
            (f"make([]{t}, 64)", order),
        ]
        for view, indices in views:
            self.lines.append(
                "func() { r := NewRecord(); defer func() { Show(recover()); Show(r.Name); Show(r.Items) }()\n"
                f"r.Name = r.Name[:8]; Show({name}[{t}](r, {view}, {unit}, []uint8{{{indices}}})) }}()"
            )

    def return_converted_pointer(self):
        """The second call overwrites the first one's result if that has stayed on the stack."""
        name = self.create_name("convert")
        if self.draw_boolean(0.6):
            pointer = self.offset_pointer("&array", 8 * self.random.randint(0, 2), 8)
            function = f"(n int) *int {{ array := [3]int{{n, n + 1, n + 2}}; return (*int)({pointer}) }}"
            self.lines.append(f"{{ a, b := {name}(10), {name}(20); Show(*a); Show(*b) }}")
        else:
            conversion = self.pick_one(STRING_TO_BYTES)
            function = f'(prefix string) (b []byte) {{ s := prefix + "!"\n{conversion}\nreturn }}'
            self.lines.append(f'{{ a, b := {name}("one"), {name}("two"); Show(string(a)); Show(string(b)) }}')
        self.declarations.append(f"{self.pick_directive()}func {name}{function}")

    def use_library_variable(self):
        self.lines.append("Total = 0; total, sum := GetTotalAddress(), 0.0; _ = total")
        update = self.pick_one(["*total += 2", "IncrementTotal()", "sum += IncrementTotal()"])
        self.lines.append(f"for i := 0; i < 9; i++ {{ {update}; sum += Total }}; Show(sum)")

    def declare_shared_variables(self):
        """Returns some variables and fields, with their types."""
        types = [self.pick_one(INTEGERS) for _ in range(5)]
        struct, first, second = (self.create_name("shared") for _ in range(3))
        self.declarations.append(f"var {struct} struct {{ a {types[0]}; b {types[1]}; c {types[2]} }}")
        self.declarations.append(f"var {first} {types[3]}\nvar {second} {types[4]}")
        variables = list(
            zip([f"{struct}.a", f"{struct}.b", f"{struct}.c", first, second], types, strict=True)
        )
        return self.random.sample(variables, len(variables))

    def write_disjoint_variables(self):
        """A loop runs while a goroutine increments a variable that the loop could write, but does not."""
        (foreign, _), *owned = variables = self.declare_shared_variables()
        progress = self.create_name("progress")
        self.declarations.append(f"var {progress} atomic.Int32")
        self.lines.append("data := make([]int32, 500); for i := range data { data[i] = int32(i * i % 101) }")
        self.lines.append(f"go func() {{ for i := 0; i < 100; i++ {{ {foreign}++; {progress}.Add(1) }} }}()")
        with self.emit_block(f"for done := false; !done; done = {progress}.Load() == 100 {{"):
            self.lines += [f"{name} = {self.pick_one([0, 3])}" for name, _ in owned]
            with self.emit_block("for _, v := range data { _ = v"):
                for name, t in self.random.sample(owned, 3):
                    other = self.pick_one(owned)[0]
                    update = self.pick_one(
                        [
                            f"{name} += {t}(v)",
                            f"{name}++",
                            f"{name} = {t}({other})",
                            f"{name} ^= {t}({other})",
                        ]
                    )
                    condition = self.pick_one(["true", "v&1 == 0", "v > 99", f"{t}(v) > {name}"])
                    self.lines.append(f"if {condition} {{ {update} }}")
                self.lines.append(self.pick_one(["", "if v == 77 { break }"]))
                self.lines.append(
                    self.pick_one(["", f"if v < 0 {{ {foreign} = 1 }}", f"if v < 0 {{ {foreign}-- }}"])
                )
        self.lines += [f"Show({name})" for name, _ in variables]

    def alternate_with_goroutine(self):
        """A loop and the goroutines that it waits for access the same variables in turn."""
        variables, signal = self.declare_shared_variables(), self.create_name("signal")
        declaration, start, finish, wait = (
            t.replace("SIGNAL", signal) for t in self.pick_one(SYNCHRONIZATIONS)
        )
        self.declarations.append(f"var {signal} {declaration}")

        def update_variables():
            for name, t in self.random.sample(variables, 3):
                self.lines.append(f"{name} += {t}({self.pick_one(variables)[0]}) + {self.draw_literal(t)}")

        with self.emit_checkpoint_loop():
            update_variables()
            with self.emit_block(start, finish):
                update_variables()
            self.lines.append(wait)
            update_variables()
        self.lines += [f"Show({name})" for name, _ in variables]

    def run_random_statements(self):
        self.calls_left = 2
        with self.emit_checkpoint_loop():
            self.emit_statements(2)

    def generate_declarations(self):
        """A named integer type, a global variable of each type, and two functions."""
        level = f"Level_{self.seed}"
        self.lines.append(f"type {level} int16\nfunc (l {level}) Code() int {{ return int(l) }}")
        for t in TYPES:
            self.variables.append((self.create_name("g"), t))
            self.lines.append(f"var {self.variables[-1][0]} = {self.draw_literal(t)}")
        for _ in range(2):
            self.emit_function()
        return self.take_text()

    def format_calls(self):
        calls = (
            f"{name}({', '.join(map(self.draw_literal, types))})" for name, types, _ in self.functions * 2
        )
        return "".join(f"Show({call})\n" for call in calls)

    def format_globals(self):
        return "".join(f"Show({name})\n" for name, _ in self.variables)

    def generate_step(self, scenario, *args):
        outer = list(self.variables)
        scenario(*args)
        self.variables = outer
        return self.take_text()


def generate_library(seed):
    version = LIBRARY_VERSIONS[seed % len(LIBRARY_VERSIONS)]
    generator = ScenarioGenerator(seed, version)
    generic_functions = [generator.emit_generic_function() for _ in range(8)]
    view_functions = [generator.declare_view_function() for _ in range(6)]
    parts = [PRELUDE, LIBRARY_DECLARATIONS, MIN_AND_MAX * (version < 21), *generator.declarations]
    body = "\n".join([*parts, generator.take_text()])
    path = f"{MODULE_DOMAINS[seed % len(MODULE_DOMAINS)]}/library{seed}"
    source = f"package library\n\n{format_imports(body)}{body}"
    return Library(path, version, source, generic_functions, view_functions)


def generate_standalone_source(seed):
    """A main package without scenarios, which imports at most unsafe."""
    generator = ScenarioGenerator(seed, 26)
    declarations = generator.generate_declarations()
    body = (
        f"{PRELUDE}{declarations}func main() {{\n{generator.format_calls()}{generator.format_globals()}}}\n"
    )
    return f"package main\n\n{format_imports(body)}{body}"


def generate_program(seed, library, language_version):
    generator = ScenarioGenerator(seed, language_version)
    generator.generic_functions = library.generic_functions
    generator.names = 1000  # above those that the library exports
    generator.declarations.append(generator.generate_declarations())

    generator.is_top_level = True
    steps = [generator.format_calls(), generator.generate_step(generator.run_random_statements)]
    scenarios = [
        (generator.call_with_views, library.view_functions),
        (generator.write_disjoint_variables,),
        (generator.alternate_with_goroutine,),
        (generator.return_converted_pointer,),
        (generator.index_slices,),
        (generator.use_library_variable,),
    ]
    steps += [generator.generate_step(*scenario) for scenario in generator.random.sample(scenarios, 4)]
    generator.random.shuffle(steps)
    steps.append(generator.format_globals())
    return Program(library, language_version, "\n".join(generator.declarations), steps)
