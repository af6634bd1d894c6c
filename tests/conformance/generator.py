"""Seeded random Go expressions, statements and functions that are valid, end, and have one possible output.

Expressions have no effects, and calls stand alone in statements, so the order of evaluation never shows.
The code uses the declarations in PRELUDE. `scenarios` assembles it into packages.
"""

import random
from contextlib import contextmanager

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in ("8", "16", "32", "64", "")]
FLOATS = ["float32", "float64"]
NUMBERS = INTEGERS + FLOATS
SCALARS = [*NUMBERS, "bool", "string"]
TYPES = [*SCALARS, "Small", "Large", "[]int32"]
TYPE_PARAMETER = "T"  # of a generic function: any integer type
FIELDS = {
    "Small": {".A": "int8", ".B": "uint64", ".C": "float32"},
    "Large": {".Small": "Small", ".Name": "string", ".Small.A": "int8", ".Row[2]": "uint16", ".OK": "bool"},
}

PRELUDE = """
type Small struct { A int8; B uint64; C float32 }
type Large struct { Small Small; Name string; Row [9]uint16; OK bool }
type Integer interface { INTEGER_TERMS }

func (s Small) Sum() uint64 { return uint64(s.A) + s.B }
func (s *Small) Bump(n int8) { s.A += n; s.B ^= uint64(n) }

// Same keeps an expression from being constant, where overflow would be an error.
func Same[T any](x T) T { return x }

// Clamp makes a float safe to convert: out of range, the result is the machine's own.
func Clamp(f float64) float64 {
	if f > 0 && f < 100 { return f }
	return 7
}

func Clip(s string) string {
	if len(s) > 12 { return s[:12] }
	return s
}

func Values[S ~[]E, E any](s S) func(func(E) bool) {
	return func(yield func(E) bool) {
		for _, x := range s { if !yield(x) { return } }
	}
}

var ZeroMask uintptr

// Checkpoint is called in loops. In a notebook, one of its calls replaces the running code.
var Checkpoint = func() {}

//go:noinline
func Show(x any) {
	switch x := x.(type) {
	case Small: print("{", x.A, " ", x.B, " ", x.C, "}")
	case Large: Show(x.Small); print(x.Name, x.OK); for _, n := range x.Row { print(" ", n) }
	case []int32: for _, n := range x { print(n, ",") }
	case error: print(x.Error())
	case interface{ Code() int }: print("#", x.Code())
	case nil: print("nil")
SCALAR_CASES
	}
	println()
}
""".replace("SCALAR_CASES", "\n".join(f"\tcase {t}: print(x)" for t in SCALARS)).replace(
    "INTEGER_TERMS", " | ".join(f"~{t}" for t in INTEGERS)
)

# Pattern (3) of package unsafe: each adds OFFSET to the address of an object whose ALIGNMENT divides it.
POINTER_ARITHMETIC = [
    "unsafe.Add(unsafe.Pointer(ADDRESS), OFFSET)",
    "unsafe.Pointer(uintptr(unsafe.Pointer(ADDRESS)) + OFFSET)",
    "unsafe.Pointer(uintptr(unsafe.Pointer(ADDRESS))&^(ALIGNMENT-1) + OFFSET)",
    "unsafe.Pointer(uintptr(unsafe.Pointer(ADDRESS))/ALIGNMENT*ALIGNMENT + OFFSET)",
    "unsafe.Pointer(uintptr(unsafe.Pointer(ADDRESS))<<1>>1 + OFFSET)",
    "unsafe.Pointer(uintptr(unsafe.Pointer(ADDRESS))^ZeroMask + OFFSET)",
    "unsafe.Pointer(OFFSET - ^uintptr(unsafe.Pointer(ADDRESS)) - 1)",
]


def get_bit_count(integer_type):
    return int(integer_type.lstrip("uint") or 64)


class Generator:
    def __init__(self, seed, language_version):
        """`seed` is part of each name, so that one notebook can hold many programs."""
        self.random = random.Random(seed)
        self.seed = seed
        self.language_version = language_version  # the minor number: 21 for go1.21
        self.lines = []
        self.variables = []  # (name, type), innermost last
        self.functions = []  # (name, parameter types, result type)
        self.generic_functions = []  # the names of imported ones: see `emit_generic_function`
        self.integers = INTEGERS
        self.names = 0
        self.in_loop = False
        self.calls_left = 0
        # A cell's statements must not panic or defer. They seldom take an address, which prevents promotion.
        self.is_top_level = False

    def pick_one(self, options):
        return self.random.choice(options)

    def create_name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}_{self.seed}"

    def draw_boolean(self, probability):
        return self.random.random() < probability

    def pick_type(self):
        return self.pick_one(TYPES + [TYPE_PARAMETER] * self.integers.count(TYPE_PARAMETER))

    def pick_variable(self, t):
        """A variable or field of type `t`. If none is in scope, this declares one."""
        if not self.list_lvalues(t):
            self.emit_declaration(t)
        return self.pick_one(self.list_lvalues(t))

    def take_text(self):
        text, self.lines = "\n".join(self.lines) + "\n", []
        return text

    # Expressions

    def draw_literal(self, t):
        if t == TYPE_PARAMETER:
            return f"Same[T]({self.pick_one([0, 1, 7, 127])})"
        if t in INTEGERS:
            bits = get_bit_count(t)
            low, high = (0, 2**bits - 1) if t[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
            edges = [low, high, 0, 1, 2, 7, bits, max(low, -1)]
            others = [self.random.randint(low, high), self.random.randint(0, 99)]
            return f"Same[{t}]({self.pick_one(edges + others)})"
        if t in FLOATS:
            return (
                f"Same[{t}]({self.pick_one([0, 1, -1, 0.1, 1e30, round(self.random.uniform(-99, 99), 3)])})"
            )
        if t == "bool":
            return f"Same({self.pick_one(['true', 'false'])})"
        if t == "string":
            return f'Same("{self.pick_one(["", "a", "go", "héllo", "世界"])}")'
        return f"({t}{{1, -2, 3}})" if t == "[]int32" else f"({t}{{}})"

    def list_lvalues(self, t):
        found = [name for name, kind in self.variables if kind == t]
        for name, kind in self.variables:
            found += [name + path for path, part in FIELDS.get(kind, {}).items() if part == t]
        return found

    def draw_expression(self, t, depth=3):
        if depth <= 0 or self.random.random() < 0.15:
            lvalues = self.list_lvalues(t)
            return self.pick_one(lvalues) if lvalues and self.random.random() < 0.8 else self.draw_literal(t)

        def draw(of=t):
            return self.draw_expression(of, depth - 1)

        return f"({self.pick_one(self.list_expression_forms(t, draw))()})"

    def list_expression_forms(self, t, draw):
        pick = self.pick_one
        if t in self.integers:
            return [
                *[lambda: f"{draw()} {pick(['+', '-', '*', '&', '|', '^', '&^'])} {draw()}"] * 4,
                lambda: f"{draw()} {pick('/%')} ({draw()} | {1 if self.is_top_level else pick('0111111')})",
                lambda: f"{draw()} {pick('/%')} {pick([1, 2, 3, 8, 10, 127])}",
                lambda: f"{draw()} {pick(['<<', '>>'])} ({draw(pick(self.integers))} & {pick([7, 63, 127])})",
                lambda: f"{draw()} {pick(['<<', '>>'])} {pick([0, 1, 7, 8, 31, 32, 63, 64, 65])}",
                lambda: f"{pick('-^')}{draw()}",
                lambda: f"{t}({draw(pick(self.integers))})",
                lambda: f"{t}(Clamp(float64({draw(pick(FLOATS))})))",
                lambda: f"{pick(['min', 'max'])}({draw()}, {draw()})",
                lambda: f"{t}(len({draw(pick(['string', '[]int32']))}))",
                lambda: f"{t}({draw('Small')}.Sum())",
            ]
        if t in FLOATS:
            return [
                # The conversion forbids a fused multiply-add.
                *[lambda: f"{t}({draw()} {pick('+-*/')} {draw()})"] * 3,
                lambda: f"-{draw()}",
                lambda: f"{t}({draw(pick(NUMBERS))})",
                lambda: f"{pick(['min', 'max'])}({draw()}, {draw()})",
            ]
        if t == "bool":
            ordered, comparable = pick([*NUMBERS, "string"]), pick(["Small", "Large", "bool"])
            return [
                *[lambda: f"{draw(ordered)} {pick(['<', '<=', '==', '!=', '>', '>='])} {draw(ordered)}"] * 3,
                lambda: f"{draw(comparable)} == {draw(comparable)}",
                lambda: f"any({draw(ordered)}) != any({draw(pick([ordered, comparable]))})",
                lambda: f"{draw()} {pick(['&&', '||'])} !{draw()}",
            ]
        if t == "string":
            return [lambda: f"Clip({draw()} + {draw()})", lambda: f"string(rune({draw('uint16')}))"]
        if t == "Small":
            return [lambda: f"Small{{{draw('int8')}, {draw('uint64')}, {draw('float32')}}}"]
        if t == "Large":
            return [
                lambda: f"Large{{{draw('Small')}, {draw('string')}, [9]uint16{{2: {draw('uint16')}}}, true}}"
            ]
        return [lambda: f"append({draw()}[:{pick('012')}:2], {draw('int32')}, {draw('int32')}, 5)"]

    # Statements

    @contextmanager
    def emit_block(self, opening, closing="}", variables=(), in_loop=None):
        outer = list(self.variables), self.in_loop
        self.lines.append(opening)
        self.variables += variables
        self.in_loop = self.in_loop if in_loop is None else in_loop
        yield
        self.lines.append(closing)
        self.variables, self.in_loop = outer

    def emit_statements(self, depth):
        simple = [
            self.emit_declaration,
            self.emit_assignment,
            self.emit_assignment,
            self.emit_compound_assignment,
            self.emit_swap,
            self.emit_element_access,
            self.emit_print,
        ]
        nested = [
            self.emit_if,
            self.emit_loop,
            self.emit_range,
            self.emit_switch,
            self.emit_closure,
            self.emit_call,
            self.emit_jump,
        ]
        nested += [self.capture_loop_variable, self.emit_generic_call]
        simple += [] if self.is_top_level else [self.access_view]
        for _ in range(self.random.randint(2, 5)):
            if depth > 0 and self.random.random() < 0.45:
                self.pick_one(nested)(depth - 1)
            else:
                self.pick_one(simple)()

    def emit_declaration(self, t=None):
        name, t = self.create_name("v"), t or self.pick_type()
        self.lines.append(f"{name} := {self.draw_expression(t)}; _ = {name}")
        self.variables.append((name, t))

    def emit_assignment(self):
        t = self.pick_type()
        lvalue = self.pick_variable(t)
        target = f"*Same(&{lvalue})" if self.draw_boolean(0.05 if self.is_top_level else 0.5) else lvalue
        self.lines.append(f"{target} = {self.draw_expression(t)}")

    def emit_compound_assignment(self):
        t = self.pick_one(self.integers)
        operation = f"{self.pick_one(['+=', '-=', '*=', '^=', '|=', '&^='])} {self.draw_expression(t)}"
        self.lines.append(f"{self.pick_variable(t)} {self.pick_one([operation, operation, '++', '>>= 1'])}")

    def emit_swap(self):
        t = self.pick_type()
        a, b = self.pick_variable(t), self.pick_variable(t)
        self.lines.append(f"{a}, {b} = {b}, {a}")

    def emit_element_access(self):
        # Now and then the index is out of range.
        index = f"{self.draw_expression('uint8', 1)} % {3 if self.is_top_level else self.pick_one('3333339')}"
        self.lines.append(f"{self.pick_variable('[]int32')}[{index}] += {self.draw_literal('int32')}")
        self.lines.append(f"{self.pick_variable('Small')}.Bump({self.draw_literal('int8')})")

    def offset_pointer(self, address, offset, alignment):
        text = self.pick_one(POINTER_ARITHMETIC).replace("ALIGNMENT", str(alignment))
        return text.replace("ADDRESS", address).replace("OFFSET", str(offset))

    def access_view(self):
        """Reads or writes some bytes of an integer as another type, at any alignment."""
        view_type, whole_type = sorted((self.pick_one(INTEGERS), self.pick_one(INTEGERS)), key=get_bit_count)
        size = get_bit_count(whole_type) // 8
        offset = self.random.randint(0, size - get_bit_count(view_type) // 8)
        view = f"*(*{view_type})({self.offset_pointer('&' + self.pick_variable(whole_type), offset, size)})"
        self.lines.append(self.pick_one([f"Show({view})", f"{view} ^= {self.draw_expression(view_type, 1)}"]))

    def capture_loop_variable(self, _depth):
        """The output depends on the language version: before go1.22, all iterations share the variable."""
        getters, name = self.create_name("getters"), self.create_name("i")
        header = self.pick_one([f"{name} := 0; {name} < 3; {name}++", f"_, {name} := range []int{{4, 5}}"])
        getter = self.pick_one([f"func() int {{ return {name} }}", "func() int { return *p }"])
        self.lines.append(f"var {getters} []func() int")
        self.lines.append(f"for {header} {{ p := &{name}; _ = p; {getters} = append({getters}, {getter}) }}")
        self.lines.append(f"for _, get := range {getters} {{ Show(get()) }}")

    def emit_print(self):
        self.lines.append(f"Show({self.draw_expression(self.pick_type())})")

    def emit_jump(self, _depth):
        if self.in_loop:
            self.lines.append(
                f"if {self.draw_expression('bool')} {{ {self.pick_one(['break', 'continue'])} }}"
            )

    def emit_if(self, depth):
        with self.emit_block(f"if {self.draw_expression('bool')} {{", "} else {"):
            self.emit_statements(depth)
        with self.emit_block(""):
            self.emit_statements(depth)

    def emit_loop(self, depth):
        counter, copy = self.create_name("i"), self.create_name("v")
        opening = f"for {counter} := 0; {counter} < {self.random.randint(0, 5)}; {counter}++ {{"
        if self.language_version >= 22 and self.draw_boolean(0.3):
            opening = f"for {counter} := range {self.random.randint(0, 5)} {{"
        with self.emit_block(f"{opening} {copy} := {counter}; _ = {copy}", "}", [(copy, "int")], True):
            self.emit_statements(depth)

    def emit_range(self, depth):
        t, index, value = self.pick_one(["string", "[]int32"]), self.create_name("v"), self.create_name("v")
        opening = f"for {index}, {value} := range {self.draw_expression(t, 1)} {{ _, _ = {index}, {value}"
        variables = [(index, "int"), (value, "int32")]
        if self.language_version >= 23 and t == "[]int32" and self.draw_boolean(0.4):
            opening = f"for {value} := range Values({self.draw_expression(t, 1)}) {{ _ = {value}"
            del variables[0]
        with self.emit_block(opening, "}", variables, True):
            self.emit_statements(min(depth, 1))

    def emit_switch(self, depth):
        with self.emit_block(f"switch {self.draw_expression(self.pick_one(self.integers))} & 7 {{"):
            for label in ("case 0, 5:", "default:", "case 1:"):
                falls = label != "case 1:" and self.random.random() < 0.3
                with self.emit_block(label, "fallthrough" if falls else ""):
                    self.emit_statements(min(depth, 1))

    def emit_closure(self, depth):
        guard = self.pick_one(["", "defer func() { Show(recover()) }()"])
        keyword = "" if self.is_top_level else self.pick_one(["", "", "defer "])
        with self.emit_block(f"{keyword}func() {{ {guard}", "}()", in_loop=False):
            self.emit_statements(depth)

    def emit_call(self, _depth):
        if self.functions and self.calls_left and not self.in_loop:
            self.calls_left -= 1
            name, params, result = self.pick_one(self.functions)
            args = ", ".join(self.draw_expression(t, 2) for t in params)
            self.lines.append(f"{self.pick_variable(result)} = {name}({args})")

    def emit_generic_call(self, _depth):
        if self.generic_functions and self.calls_left:
            self.calls_left -= 1
            t, name = self.pick_one(INTEGERS), self.pick_one(self.generic_functions)
            argument = self.pick_one([t, t, f"Level_{self.seed}"])
            elements = ", ".join(f"{argument}({self.draw_expression(t, 1)})" for _ in range(3))
            callback = (
                f"func(x {argument}) {argument} {{ return x ^ {argument}({self.draw_expression(t, 1)}) }}"
            )
            self.lines.append(f"Show({name}([]{argument}{{{elements}}}, {callback}))")

    @contextmanager
    def emit_checkpoint_loop(self):
        counter = self.create_name("i")
        with self.emit_block(
            f"for {counter} := 0; {counter} < 2; {counter}++ {{ Checkpoint()", in_loop=False
        ):
            yield

    def emit_generic_function(self):
        """Declares one that uses no global variable, and returns its name."""
        name = self.create_name("Generic")
        header = f"func {name}[S ~[]T, T Integer](elements S, callback func(T) T) (r T) {{"
        self.integers = INTEGERS + [TYPE_PARAMETER] * 6
        with self.emit_block(header, "}", [("r", TYPE_PARAMETER)]):
            self.lines.append("defer func() { Show(recover()) }()")
            with self.emit_block(
                "for _, element := range elements {", "}", [("element", TYPE_PARAMETER)], True
            ):
                self.lines.append("r += callback(element)")
                self.lines.append(self.pick_one(["", "defer func() { r ^= element }()"]))
                self.emit_statements(0)
            self.capture_loop_variable(0)
            self.lines.append("return")
        self.integers = INTEGERS
        return name

    def emit_function(self):
        name, result = self.create_name("f"), self.pick_one(TYPES[:-1])
        params = [(self.create_name("p"), self.pick_type()) for _ in range(self.random.randint(0, 9))]
        header = f"func {name}({', '.join(' '.join(param) for param in params)}) (r {result}) {{"
        self.calls_left = 2
        with self.emit_block(header, "}", [*params, ("r", result)]):
            self.lines.append("defer func() { Show(recover()) }()")
            with self.emit_checkpoint_loop():
                self.emit_statements(2)
            # Returning a literal, Go's compiler sets some fields of r before a later one panics.
            self.lines.append(f"return Same({self.draw_expression(result)})")
        self.functions.append((name, [t for _, t in params], result))
