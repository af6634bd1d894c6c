// Package display shows HTML, pictures, tables and plots in a notebook.
//
// Each function shows its content at once, below what the cell has printed so far. An [Area] has the same
// functions as methods, each of which replaces what the area showed before. Outside a notebook they print text.
package display

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"internal/frontend"
	"internal/notebook"
	"os"
	"reflect"
	"sync/atomic"
)

// HTML shows source as HTML. Escape any text in it that is not yours.
func HTML(source string) { Area{}.HTML(source) }

// Markdown shows source as Markdown.
func Markdown(source string) { Area{}.Markdown(source) }

// LaTeX shows a formula, written without dollar signs.
func LaTeX(formula string) { Area{}.LaTeX(formula) }

// SVG shows a drawing.
func SVG(source string) { Area{}.SVG(source) }

// DOT shows a graph that is written in Graphviz's language.
func DOT(source string) { Area{}.DOT(source) }

// Image shows a picture.
func Image(picture image.Image) { Area{}.Image(picture) }

// Table shows a slice of structs or of slices. Any header replaces the field names.
func Table(rows any, header ...string) { Area{}.Table(rows, header...) }

// Line plots each of ys against x. All are slices of numbers, and a nil x stands for 0, 1, 2 and so on.
func Line(x any, ys ...any) { Area{}.Line(x, ys...) }

// Scatter is like [Line], with dots.
func Scatter(x any, ys ...any) { Area{}.Scatter(x, ys...) }

// Bar plots a slice of numbers, with a label for each.
func Bar(labels []string, values any) { Area{}.Bar(labels, values) }

// An Area is a region of a cell's output that can be updated, from later cells and from goroutines too. It
// appears where it is first used.
type Area struct{ name string }

var areaCount atomic.Int64

// NewArea returns an area that shows nothing yet.
func NewArea() Area { return Area{fmt.Sprintf("area-%d-%d", os.Getpid(), areaCount.Add(1))} }

// show sends bundle, which alternates MIME types and contents, with text as its plain form. Outside a
// notebook it prints text.
func (a Area) show(text string, bundle ...string) {
	switch bundle = append(bundle, "text/plain", text); {
	case !frontend.IsListening():
		fmt.Println(text)
	case a.name == "":
		frontend.Send("new", bundle...)
	default:
		frontend.Send(a.name, bundle...)
	}
}

// Text shows plain text.
func (a Area) Text(text string) { a.show(text) }

// HTML is like the function [HTML].
func (a Area) HTML(source string) { a.show(source, "text/html", source) }

// Markdown is like the function [Markdown].
func (a Area) Markdown(source string) { a.show(source, "text/markdown", source) }

// LaTeX is like the function [LaTeX].
func (a Area) LaTeX(formula string) { a.show(formula, "text/latex", "$$"+formula+"$$") }

// SVG is like the function [SVG].
func (a Area) SVG(source string) { a.show("SVG drawing", "image/svg+xml", source) }

// DOT is like the function [DOT].
func (a Area) DOT(source string) { a.show(source, "text/vnd.graphviz", source) }

// Image is like the function [Image].
func (a Area) Image(picture image.Image) {
	if text, encoded := encodePNG(picture); encoded == "" {
		a.show(text)
	} else {
		a.show(text, "image/png", encoded)
	}
}

// Table is like the function [Table].
func (a Area) Table(rows any, header ...string) {
	table := notebook.NewTable(requireList(rows))
	if len(header) > 0 {
		table.Header = header
	}
	a.show(table.String(), "text/html", table.HTML())
}

// requireList returns value as a reflect.Value, and panics unless it is a slice or an array.
func requireList(value any) reflect.Value {
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice && v.Kind() != reflect.Array {
		panic(fmt.Sprintf("display: %T is not a slice", value))
	}
	return v
}

// encodePNG returns a description of picture, and its PNG in base 64. That is empty if picture is nil, empty
// or too large.
func encodePNG(picture image.Image) (text, encoded string) {
	if v := reflect.ValueOf(picture); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return "<nil>", ""
	}
	size := picture.Bounds().Size()
	text = fmt.Sprintf("%T of %d×%d pixels", picture, size.X, size.Y)
	const maxPixels = 100e6
	var buffer bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if float64(size.X)*float64(size.Y) > maxPixels || encoder.Encode(&buffer, picture) != nil {
		return text, ""
	}
	return text, base64.StdEncoding.EncodeToString(buffer.Bytes())
}

func init() {
	notebook.EncodeImage = func(value any) (text, encoded string) {
		_, isRectangle := value.(image.Rectangle) // which is an image too, but seldom meant as one
		if picture, ok := value.(image.Image); ok && !isRectangle {
			return encodePNG(picture)
		}
		return "", ""
	}
}
