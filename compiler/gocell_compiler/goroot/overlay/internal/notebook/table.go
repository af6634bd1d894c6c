package notebook

import (
	"fmt"
	"reflect"
	"strings"
)

const (
	maxRows      = 100
	maxColumns   = 50
	maxCellBytes = 200
)

// Escape makes text safe inside HTML and SVG.
func Escape(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;").Replace(text)
}

// A Table is the text of the first rows of a slice.
type Table struct {
	Header  []string
	Rows    [][]string
	Omitted int // rows
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// getStructType returns the struct type that t is or points to, or nil.
func getStructType(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// isTabular reports whether v is a non-empty list of structs, and neither has a formatting method.
func isTabular(v reflect.Value) bool {
	if !isList(v) || v.Len() == 0 || hasFormatMethod(v) || hasFormatMethod(v.Index(0)) {
		return false
	}
	row := getStructType(v.Type().Elem())
	return row != nil && row.NumField() > 0
}

// NewTable returns a table with a row for each element of the slice or array rows, and a cell for each of its
// fields or elements.
func NewTable(rows reflect.Value) Table {
	table := Table{Omitted: max(rows.Len()-maxRows, 0)}
	fields := getStructType(rows.Type().Elem())
	if fields != nil {
		table.Header = formatRow(fields.NumField(), func(i int) string { return fields.Field(i).Name })
	}
	for i := range rows.Len() - table.Omitted {
		count, getCell := 1, func(int) reflect.Value { return rows.Index(i) }
		if row := reflect.Indirect(rows.Index(i)); fields != nil && row.IsValid() {
			count, getCell = row.NumField(), row.Field
		} else if isList(row) {
			count, getCell = row.Len(), row.Index
		}
		table.Rows = append(table.Rows, formatRow(count, func(j int) string { return formatValue(getCell(j), false) }))
	}
	return table
}

func formatRow(count int, formatCell func(int) string) (row []string) {
	for i := range min(count, maxColumns) {
		row = append(row, truncateText(formatCell(i), maxCellBytes))
	}
	if count > maxColumns {
		row = append(row, "...")
	}
	return row
}

// HTML renders t, with the classes that keep MathJax from typesetting its values.
func (t Table) HTML() string {
	var b strings.Builder
	writeRow := func(tag string, row []string) {
		b.WriteString("<tr>")
		for _, cell := range row {
			fmt.Fprintf(&b, "<%s>%s</%[1]s>", tag, Escape(cell))
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString(`<table class="tex2jax_ignore mathjax_ignore"><thead>`)
	if t.Header != nil {
		writeRow("th", t.Header)
	}
	b.WriteString("</thead><tbody>\n")
	for _, row := range t.Rows {
		writeRow("td", row)
	}
	b.WriteString("</tbody></table>")
	if t.Omitted > 0 {
		fmt.Fprintf(&b, "<p>... (%d more rows)</p>", t.Omitted)
	}
	return b.String()
}

// String separates the cells with tabs.
func (t Table) String() string {
	var lines []string
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		if row != nil {
			lines = append(lines, strings.Join(row, "\t"))
		}
	}
	if t.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("... (%d more rows)", t.Omitted))
	}
	return strings.Join(lines, "\n")
}
