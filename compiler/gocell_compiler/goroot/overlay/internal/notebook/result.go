// Package notebook formats the value of a cell's final expression, which the compiler passes to it.
package notebook

import (
	"internal/frontend"
	"reflect"
	"strings"
)

// The worker takes the result, and resets it, when the cell has ended.
var result *string

// EncodeImage is set by gocell/display. It returns an image's description and its PNG in base 64.
var EncodeImage = func(value any) (text, png string) { return "", "" }

// Show makes the values the cell's result.
func Show(values ...any) {
	if len(values) == 1 && frontend.IsListening() {
		if text, png := EncodeImage(values[0]); png != "" {
			frontend.Send("result", "image/png", png)
			result = &text
			return
		}
		if rows := reflect.ValueOf(values[0]); isTabular(rows) {
			frontend.Send("result", "text/html", NewTable(rows).HTML())
		}
	}
	texts := make([]string, len(values))
	for i, value := range values {
		if v, ok := value.(reflect.Value); ok && v.IsValid() { // %v prints what it holds
			texts[i] = formatValue(v, false)
		} else {
			texts[i] = formatValue(reflect.ValueOf(value), true)
		}
	}
	text := strings.Join(texts, ", ")
	result = &text
}

// ShowWithError is for values of which the last is an error. A nil one is left out.
func ShowWithError(values ...any) {
	if last := len(values) - 1; values[last] == nil {
		values = values[:last]
	}
	if len(values) > 0 {
		Show(values...)
	}
}
