"""//go:embed matches the files that it matches in Go, and reports the same errors."""

import json
import os

import pytest

from gocell_compiler.load.embed_patterns import EmbedError, match_embedded_files, split_patterns

FILE_NAMES = [
    "a.txt", "b.txt", "A.TXT", "a b", "é.txt", "x!", "x^", "x-", "x]", "x[a]", ".hidden", "_under", "a'b",
    "aux.c", "dot.", ".git/config", ".gitignore", "site/index", "site/.env", "site/_no/n", "site/.git/HEAD",
    "site/.hg", "site/x/.deep", "site/x/deep", "site/bad:dir/f", "site/.bad:name", "site/module/go.mod",
    "site/module/f", "bad/ok", "bad/a;b", "hidden/.only", "vendor/v", "symbol/€", "version/.svn",
    "odd/go.mod/f", "odd/g",
]  # fmt: skip
ARGUMENTS = [
    "*", "all:*", "*.txt", "**.txt", "?.txt", "x?", "[ab].txt", "[^a].txt", "x[!a]", "[a-b].txt", "[b-a].txt",
    "[^b-a].txt", r"x[\]\-]", r"x\[a\]", "x[[]a]", "[]x", "[]]x", "[^]x", "[-a]x", "[a-]x", "[a", "a\\",
    "{a,b}.txt", ".hidden", ".*", "_*", ".gitignore", ".git", ".git/config", "*/config", "all:.git", "site",
    "all:site", "site/[ix_]*", "site/x/*", "all:site/x", "*/x/deep", "site/**/deep", "site/.git/HEAD",
    "site/.hg", "site/module", "site/module/f", "site/bad:dir/f", "bad", "bad/ok", "hidden", "all:hidden",
    "empty", "empt*", "vendor", "symbol", "all:version", "odd", "a'b", "aux.c", "dot.", "link",
    "directory_link", "directory_link/index", "broken_link", "pipe", "a.txt/x", "missing", ".", "..",
    "./a.txt", "../a", "/a", "site/", "site//x", "all:", "all:all:site", '""', '"a b"', "`a b`",
    r'"\x61.txt" b.txt', r'"\u00e9.txt"', "a.txt\tb.txt\r", '"all:hidden"', "a.txt // comment",
]  # fmt: skip


def test_patterns_match_as_in_go(go, write_files, tmp_path):
    write_files({"go.mod": "module m\ngo 1.26\n", **dict.fromkeys(FILE_NAMES, "")})
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    links = {"link": "a.txt", "directory_link": "site", "broken_link": "none", "site/link": "index"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)

    for arguments in ARGUMENTS:
        write_files({"p.go": f'package p\nimport "embed"\n//go:embed {arguments}\nvar files embed.FS\n'})
        package = json.loads(go("list", "-e", "-find", "-json=EmbedFiles,Error", cwd=tmp_path).stdout)
        expected = package["Error"]["Err"].partition(": ")[2] if "Error" in package else package["EmbedFiles"]
        try:
            matches = [match_embedded_files(tmp_path, pattern) for pattern in split_patterns(arguments)]
            actual = sorted({name for names in matches for name in names})
        except EmbedError as error:
            actual = str(error)
        assert actual == expected, arguments


@pytest.mark.parametrize("arguments", ['"a', "`a", '"a"b', r'"\q"'])
def test_invalid_quoting(arguments):
    with pytest.raises(EmbedError, match="invalid quoted string"):
        split_patterns(arguments)


TYPES_PROGRAM = """package main

import . "embed"

type reader struct{}

func (reader) Read() string { return string(text) }

var early = interface{ Read() string }(reader{}).Read()

type (
	Text  string
	Byte  uint8
	Files = FS
)

//go:embed a.txt a.*
var text Text

//go:embed a.txt
var data []Byte

//go:embed *.txt
var files Files

func main() {
	entries, _ := files.ReadDir(".")
	println(early, text, len(data), data[0], len(entries))
}
"""


def test_variable_types_and_initialization_order(gocell, go, write_files, tmp_path):
    write_files({"go.mod": "module m\ngo 1.26\n", "main.go": TYPES_PROGRAM, "a.txt": "abc", "b.txt": ""})
    assert gocell("run", tmp_path).stderr == go("run", ".", cwd=tmp_path).stderr == "abc abc 3 97 2\n"


@pytest.mark.parametrize(
    ("go_version", "declaration", "message"),
    [
        ("1.26", "//go:embed *.txt\nvar s string", "4:5: invalid go:embed: multiple files for type string"),
        ("1.26", "//go:embed a.txt\nvar n int", "4:5: go:embed cannot apply to var of type int"),
        ("1.26", "//go:embed\nvar s string", "3:3: usage: //go:embed pattern..."),
        ("1.15", "//go:embed a.txt\nvar s string", "3:3: go:embed requires go1.16 or later"),
    ],
)
def test_invalid_variable(go_version, declaration, message, gocell, go, write_files, tmp_path):
    source = f'package p\nimport _ "embed"\n{declaration}\n'
    write_files({"go.mod": f"module m\ngo {go_version}\n", "p.go": source, "a.txt": "", "b.txt": ""})
    assert message in go("build", cwd=tmp_path).stderr
    assert message in gocell("check", tmp_path).stderr
