import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from gocell.views.table import VIEWS, get_last_required_stage, show
from gocell.views.view import ViewOptions
from gocell_compiler.driver.options import CompileOptions
from gocell_compiler.driver.programs import inspect_package, inspect_program
from gocell_compiler.driver.session import Session
from gocell_compiler.support.errors import GocellError

PROGRAM = r"""package main

type Point struct {
	ok bool
	X  float64
}

func (p *Point) Scale(k float64) { p.X *= k }

func fill(slice []int) {
	for i := range slice {
		slice[i] = i * (2 + 6)
	}
}

func double[T ~int](x T) T { return x + x }

var keep *Point

func main() {
	n := double(2)
	keep = &Point{}
	func(len int) { n += len }(1)
	println(n, "<b>&amp; \"}\\N é</b>") // a raw control character: CONTROL
}
""".replace("CONTROL", "\x1b")


@pytest.fixture(scope="module")
def session():
    with Session() as session:
        yield session


@pytest.fixture(scope="module")
def inspect(session, tmp_path_factory):
    def inspect_text(text, level=2, through="object"):
        path = tmp_path_factory.mktemp("views") / "main.go"
        path.write_text(text)
        artifacts = inspect_program(session, [path], CompileOptions(level), through)
        artifacts.llvm = session.llvm
        return artifacts

    return inspect_text


@pytest.fixture(scope="module")
def artifacts(inspect):
    return inspect(PROGRAM)


def get_svg_texts(svg):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg).iterfind(".//{*}text")]


class ParsedHtml(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("name", "options", "pattern"),
    [
        ("bytes", {"func": "main"}, r"c3 a9"),
        (
            "tokens",
            {"func": "fill"},
            r"12:19 +int +2\n12:21 +operator +\+\n.*\n.*\n12:25 +operator +; \(inserted\)",
        ),
        ("ast", {"func": "fill"}, r"value: Binary \*\n.*Name i\n.*Paren\n.*Binary \+\n.*BasicLit 2"),
        ("ast", {"func": "(*Point).Scale"}, r"\AFuncDecl\n├─ receiver: Field"),
        ("types", {"func": "fill"}, r"Paren  int = 8"),
        ("types", {"func": "main"}, r"Name double  func\(x int\) int  T = int inferred"),
        (
            "scopes",
            {},
            r"var n int  used on 23, 24  captured\n.*\n +var len int .* hides the predeclared len",
        ),
        ("layout", {}, r"Point: size 16, alignment 8\n.*\n.*ok.*\n +1 +7 +\(padding\)"),
        ("layout", {}, r"methods of \*Point\n +Scale\(k float64\)"),
        ("ssa", {"func": "fill", "after": "ssagen"}, r"mul t\d+, 8"),
        ("ssa", {"func": "fill"}, r"shl t\d+, 3"),
        ("ssa", {"func": "double"}, r"\Afunc main.double\[int\]"),
        ("ssa", {"func": "main"}, r"alloc \{heap\}"),
        ("dom", {"func": "fill"}, r"range.body  frontier: b\d"),
        ("passes", {"func": "fill"}, r"(?m)^- .* mul .*\n\+ .* shl "),
        ("escape", {"func": "main"}, r"keep = &Point\{\}\n +\^ .*escapes to the heap"),
        ("remarks", {"func": "fill"}, r"removed a bounds check  \[bce\]"),
        ("llvm", {"func": "Scale"}, r"; 8: func \(p \*Point\).*\n(.*\n)*.* fmul double"),
        ("llvm", {"func": "fill", "after": "lower"}, r"; 12: slice.*\n.* shl i64"),
        ("asm", {"func": "Scale", "target": "amd64"}, r"# 8: func (.*\n)+ +v?mulsd"),
        ("asm", {"func": "Scale", "target": "arm64"}, r"fmul +d"),
        ("asm", {"func": "Scale", "target": "riscv64"}, r"fmul\.d"),
        ("asm", {"func": "Scale", "target": "wasm"}, r"f64\.mul"),
    ],
)
def test_text_matches_pattern(artifacts, name, options, pattern):
    assert re.search(pattern, show(name, artifacts, ViewOptions(**options)).text)


@pytest.mark.parametrize("name", VIEWS)
def test_source_text_stays_text(artifacts, name):
    view = show(name, artifacts)
    assert "\x1b" not in view.text + (view.svg or view.html)
    if view.svg:
        tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(view.svg).iter()}
        text = "".join(get_svg_texts(view.svg))
    else:
        tags, text = ParsedHtml(view.html).tags, ParsedHtml(view.html).text
    assert tags <= {"svg", "g", "rect", "text", "tspan", "path", "polygon", "div", "pre", "span"}
    assert ("<b>&amp;" in text) == ("<b>&amp;" in view.text)


@pytest.mark.parametrize("name", ["llvm", "asm"])
def test_llvm_metadata_is_removed(artifacts, name):
    assert not re.search(r"!dbg|\.loc\s|\.cfi|\.Ltmp|#\d\b", show(name, artifacts).text)


def test_graph_has_a_box_for_each_block_and_an_arrow_for_each_edge(artifacts):
    view = show("ssa", artifacts, ViewOptions("fill", after="ssagen"))
    blocks = re.findall(r"(?m)^b\d+:", view.text)
    edges = [edge for targets in re.findall(r"-> (.*)", view.text) for edge in targets.split(", ")]
    assert view.svg.count('class="node"') == 1 + len(blocks)
    assert view.svg.count('class="edge"') == 1 + len(edges)
    assert {"true", "false"} <= set(get_svg_texts(view.svg))
    assert view.svg.count("stroke-dasharray") == 1  # the loop's back edge


@pytest.mark.parametrize("name", ["ast", "ssa", "dom"])
def test_a_huge_graph_is_folded_and_its_text_is_whole(inspect, name):
    body = "".join(f"if x == {n} {{ println({n}) }}\n" for n in range(300))
    view = show(name, inspect(f"package main\nfunc f(x int) {{\n{body}}}", level=0))
    assert view.svg.count('class="node"') < 600 < len(view.text.splitlines())
    assert any("folded" in text for text in get_svg_texts(view.svg))


def test_a_deep_tree_is_rendered(inspect):
    view = show("ast", inspect("package main\nvar x = " + " + ".join("1" * 1500), through="parse"))
    assert view.text.count("BasicLit") == 1500


@pytest.mark.parametrize("name", VIEWS)
def test_an_empty_package_is_rendered(inspect, name):
    assert show(name, inspect("package main\n", through=get_last_required_stage([name]))).text


@pytest.mark.parametrize(
    ("text", "last", "next_one"), [("func f( {", "tokens", "ast"), ("var x = y", "ast", "ssa")]
)
def test_stages_before_an_error_still_show(inspect, text, last, next_one):
    artifacts = inspect(f"package main\n{text}")
    assert artifacts.error
    assert show(last, artifacts).text
    with pytest.raises(GocellError, match="there is nothing to show"):
        show(next_one, artifacts)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tree", {}, "unknown view tree: the views are bytes, tokens"),
        ("ssa", {"func": "fil"}, "there is no compiled function fil here: there are .*main.fill"),
        ("ssa", {"after": "magic"}, "--after takes unfolded, ssagen, mem2reg"),
        ("llvm", {"after": "magic"}, "--after takes unfolded, ssagen, mem2reg"),
        ("pipeline", {"after": "magic"}, "--after takes unfolded, ssagen, mem2reg"),
        ("asm", {"target": "z80"}, "the targets are amd64"),
        ("pipeline", {"target": "z80"}, "the targets are amd64"),
        ("link", {"func": "fil"}, "there is no compiled function fil"),
    ],
)
def test_invalid_options_are_reported(artifacts, name, options, message):
    with pytest.raises(GocellError, match=message):
        show(name, artifacts, ViewOptions(**options))


def test_the_explorer_starts_at_the_named_pass(artifacts):
    assert "== ssa devirt\n" in show("pipeline", artifacts, ViewOptions(after="devirt")).text


def test_a_view_is_not_saved_as_text_in_an_image_file(artifacts, tmp_path):
    with pytest.raises(GocellError, match=r"cannot save a view as \.png"):
        show("ssa", artifacts).save(tmp_path / "graph.png")


ALLOCATIONS = {
    "slice = make([]int, n)": "make allocates in the heap",
    "slice = append(slice, n)": "append allocates in the heap",
    "slice = append(slice, slice...)": "append allocates in the heap",
    "table = make(map[int]int)": "a map is always in the heap",
    "table = map[int]int{1: 2}": "a map is always in the heap",
    "table[n]++": "when the map grows",
    "channel = make(chan int, n)": "a channel's buffer is always in the heap",
    "text = text + text + text": "more than two strings allocates in the heap",
    "runes = []rune(text)": "conversion to []rune allocates in the heap",
    "text = string(runes)": "to a string allocates in the heap",
    "go main()": "a goroutine's descriptor is in the heap",
    "for range n { defer main() }": "allocates its record in the heap",
    "boxed = n": "a new int escapes to the heap",
}


@pytest.mark.parametrize("level", [1, 3])
def test_the_escape_view_lists_every_allocation(inspect, level):
    variables = "var (slice []int; table map[int]int; channel chan int; text string; runes []rune; boxed any)"
    body = "\n".join(ALLOCATIONS)
    program = f"package main\n{variables}\nfunc F(n int) {{\n{body}\n}}\nfunc main() {{ F(len(text)) }}\n"
    text = show("escape", inspect(program, level, "ir"), ViewOptions("F")).text
    for statement, remark in ALLOCATIONS.items():
        assert remark in re.search(rf"{re.escape(statement)}\n((?: +\^.*\n)*)", text)[1], statement


def test_a_library_function_is_rendered(session):
    artifacts = inspect_package(session, "container/list", through="ir")
    options = ViewOptions("list.List.Len")
    assert show("ssa", artifacts, options).text.startswith("func container/list.(*List).Len(")
    assert "Name Len" in show("ast", artifacts, options).text


def test_save_selects_the_format_by_suffix(artifacts, tmp_path):
    view = show("ast", artifacts)
    for name, content in {"x.svg": view.svg, "x.html": view.svg, "x.txt": view.text}.items():
        view.save(tmp_path / name)
        assert content in (tmp_path / name).read_text()
    with pytest.raises(GocellError, match="not a graph"):
        show("tokens", artifacts).save(tmp_path / "y.svg")


def test_declarations_are_stacked_in_source_order(artifacts):
    texts = ElementTree.fromstring(show("ast", artifacts).svg).iterfind(".//{*}text")
    roots = [text for text in texts if "".join(text.itertext()).endswith("Decl")]
    assert len({root.get("x") for root in roots}) == 1
    ordered = sorted(roots, key=lambda root: float(root.get("y")))
    assert "".join("".join(root.itertext())[0] for root in ordered) == "TFFFVF"


LOWERED = """package main
type Shape interface{ Area() int }
type Square int
func (s Square) Area() int { return int(s * s) }
func f(m map[string]int, c chan int, n int) {
	s := append(make([]int, n), m["a"])
	m["b"] = *new(int)
	for k := range m {
		defer println(k)
	}
	go f(m, c, len(s))
	var shape Shape = Square(n)
	c <- shape.(Square).Area() + shape.Area()
}
"""


@pytest.mark.parametrize(
    ("construct", "code"),
    [
        ("make", "makeslice"),
        ("append", "growslice"),
        ("new", "alloc {heap}"),
        ("map access", "mapaccess"),
        ("map assignment", "mapassign"),
        ("range over a map", "mapIterStart"),
        ("defer statement", "deferPush"),
        ("go statement", "newproc"),
        ("conversion to an interface", "itab(Square, Shape)"),
        ("channel send", "chansend"),
        ("type assertion", "panicAssert"),
        ("call through an interface", "invoke"),
    ],
)
def test_lowered_shows_each_construct(lowered, construct, code):
    assert any(note.startswith(construct + "\n") and code in note for note in lowered.split("^ "))


@pytest.fixture(scope="module")
def lowered(inspect):
    return show("lowered", inspect(LOWERED, level=0)).text


@pytest.mark.parametrize(
    ("expression", "pattern"),
    [
        ("x * (2 + 6)", r"add 2.0, 6.0"),
        ("x + 7/2", r"add %x, 3.0"),  # the machine's division of floats would give 3.5
        ("x + (1e400 - 1e400)", r"add %x, 0.0"),
    ],
)
def test_unfolding_keeps_the_value(inspect, expression, pattern):
    artifacts = inspect(f"package main\nfunc f(x float64) float64 {{ return {expression} }}", level=0)
    assert re.search(pattern, show("ssa", artifacts, ViewOptions(after="unfolded")).text)


def test_types_are_explained(inspect):
    text = "func f[A, B any](A, B) {}\nfunc g() { f[float32](1+2, [...]rune{'a'}); x := 'b'; _ = x }"
    view = show("types", inspect(f"package main\n{text}", through="check"))
    assert "A = float32 given, B = [1]rune inferred" in view.text
    assert "float32 = 3  untyped int, typed by its context" in view.text
    assert "rune = 98  untyped rune, takes its default type" in view.text
    assert "length 1 from its elements" in view.text


def test_the_vectorizer_says_what_it_did_and_why_not(inspect):
    loops = "func f(a []int32) {\nfor i := range a { a[i]++ }\nfor _, x := range a { g(x) }\n}"
    text = show("remarks", inspect(f"package main\n{loops}\nvar g func(int32)")).text
    first, second = text.split("g(x)")
    assert "^ vectorized loop" in first
    assert "^ loop not vectorized: " in second


def test_instruction_bytes_are_those_that_get_linked(artifacts):
    text = show("asm", artifacts, ViewOptions("fill", with_bytes=True)).text
    encodings = [bytes.fromhex(found) for found in re.findall(r"(?m)^    ((?:[0-9a-f]{2} )+) ", text)]
    assert len(encodings) > 5
    assert b"".join(encodings[:3]) in artifacts.object.segments[0][0]


def test_the_explorer_follows_its_choices(artifacts):
    explorer = show("pipeline", artifacts).create_explorer()
    explorer.function = "fill"
    assert "".join(text for _, text, _ in explorer.content["source"]).startswith("func fill(")
    for stage in explorer.content["stages"]:
        explorer.chosen = [stage]
        (pane,) = explorer.content["panes"]
        assert pane["stage"] == stage
        assert pane["rows"][0][1][0][1] != "bad", pane["rows"]
    explorer.chosen = ["ssa unfolded"]
    (source_range,) = (
        source_range
        for source_range, spans in explorer.content["panes"][0]["rows"]
        if [" 2, 6", "plain"] in spans
    )
    assert PROGRAM[source_range[1] : source_range[2]] == "+"


def test_the_shell_finds_a_library_function_by_its_name(gocell):
    shown = gocell("show", "asm", "--func", "list.List.Len", "--bytes")
    assert shown.stdout.startswith('"container/list.(*List).Len":'), shown.stderr
    assert re.search(r"(?m)^    [0-9a-f]{2} .* ret", shown.stdout)
