// Parses and checks the files that are its arguments with go/types, once for each line of its input,
// and prints the seconds that each time took. Imports stay loaded.
package main

import (
	"bufio"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"time"
)

func main() {
	config := types.Config{Importer: importer.Default()}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		start := time.Now()
		positions := token.NewFileSet()
		var files []*ast.File
		for _, name := range os.Args[1:] {
			file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
			if err != nil {
				log.Fatal(err)
			}
			files = append(files, file)
		}
		info := types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		}
		if _, err := config.Check("main", positions, files, &info); err != nil {
			log.Fatal(err)
		}
		fmt.Println(time.Since(start).Seconds())
	}
}
