package display

// Line, scatter and bar plots, drawn as SVG.

import (
	"cmp"
	"fmt"
	"internal/notebook"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// The drawing's size, and the edges of the plot inside it.
const (
	width, height = 560, 320
	left, right   = 64, width - 24
	top, bottom   = 12, height - 32
)

var colors = []string{"#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b"}

// A point is a position in the drawing, in pixels.
type point struct{ x, y float64 }

// Line is like the function [Line].
func (a Area) Line(x any, ys ...any) {
	a.showPlot("line", x, ys, `fill="none" stroke-width="2" stroke-linejoin="round"`, drawLine)
}

// Scatter is like the function [Scatter].
func (a Area) Scatter(x any, ys ...any) {
	a.showPlot("scatter", x, ys, `stroke-width="6" stroke-linecap="round" opacity=".8"`, drawDots)
}

// showPlot draws the axes, and calls draw to write the path data of each series in ys.
func (a Area) showPlot(kind string, x any, ys []any, style string, draw func(*canvas, []point)) {
	if len(ys) == 0 {
		x, ys = nil, []any{x}
	}
	var series [][]float64
	for _, y := range ys {
		series = append(series, toFloats(y))
	}
	xs := make([]float64, len(series[0]))
	for i := range xs {
		xs[i] = float64(i)
	}
	if x != nil {
		xs = toFloats(x)
	}

	xAxis := newAxis(xs, left, right)
	c := newCanvas(slices.Concat(series...))
	for _, tick := range xAxis.getTicks() {
		c.drawLabel(xAxis.toPixel(tick), bottom+18, "middle", xAxis.formatTick(tick))
	}
	for n, values := range series {
		requireLength(values, len(xs))
		points := make([]point, len(xs))
		for i, y := range values {
			points[i] = point{xAxis.toPixel(xs[i]), c.yAxis.toPixel(y)}
		}
		fmt.Fprintf(c, `<path stroke="%s" %s d="`, colors[n%len(colors)], style)
		draw(c, points)
		c.WriteString(`"/>`)
	}
	a.show(fmt.Sprintf("%s plot of %d points", kind, len(xs)), "image/svg+xml", c.renderSVG())
}

func (p point) isDrawable() bool { return isFinite(p.x) && isFinite(p.y) }

// drawLine writes a polyline. Of a run of points in one pixel column it keeps the first, the last and the two
// extremes, so that a long series stays small.
func drawLine(c *canvas, points []point) {
	byHeight := func(p, q point) int { return cmp.Compare(p.y, q.y) }
	for command := 'M'; len(points) > 0; {
		if !points[0].isDrawable() {
			points, command = points[1:], 'M'
			continue
		}
		count := 1
		for count < len(points) && points[count].isDrawable() && int(points[count].x) == int(points[0].x) {
			count++
		}
		run := points[:count]
		if count > 4 {
			run = []point{run[0], slices.MinFunc(run, byHeight), slices.MaxFunc(run, byHeight), run[count-1]}
		}
		for _, p := range run {
			fmt.Fprintf(c, "%c%.1f %.1f", command, p.x, p.y)
			command = 'L'
		}
		points = points[count:]
	}
}

// drawDots writes a dot for each point, but only one in each cell of a two-pixel grid.
func drawDots(c *canvas, points []point) {
	const gridSize = 2 // pixels
	isOccupied := map[[2]int]bool{}
	for _, p := range points {
		if cell := [2]int{int(p.x / gridSize), int(p.y / gridSize)}; p.isDrawable() && !isOccupied[cell] {
			isOccupied[cell] = true
			fmt.Fprintf(c, "M%.1f %.1fh0", p.x, p.y)
		}
	}
}

// Bar is like the function [Bar].
func (a Area) Bar(labels []string, values any) {
	heights := toFloats(values)
	requireLength(heights, len(labels))
	c := newCanvas(append(heights, 0))
	barSpacing := float64(right-left) / float64(len(labels))
	for i := range labels {
		x := left + barSpacing*float64(i)
		if isFinite(heights[i]) {
			base, end := c.yAxis.toPixel(0), c.yAxis.toPixel(heights[i])
			fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.2f" height="%.1f" fill="%s"/>`,
				x+barSpacing*0.1, min(base, end), barSpacing*0.8, math.Abs(base-end), colors[0])
		}
	}
	c.drawBarLabels(labels, barSpacing)
	a.show(fmt.Sprintf("bar plot of %d values", len(labels)), "image/svg+xml", c.renderSVG())
}

// drawBarLabels draws labels under bars that are barSpacing pixels apart. It rotates the labels if one is wider
// than that, and omits some if even rotated labels would overlap.
func (c *canvas) drawBarLabels(labels []string, barSpacing float64) {
	const minLabelSpacing = 17 // pixels between rotated labels
	labels = slices.Clone(labels)
	maxWidth := 0.0
	for i, label := range labels {
		labels[i] = truncateLabel(label)
		maxWidth = max(maxWidth, estimateTextWidth(labels[i]))
	}
	isRotated := maxWidth > barSpacing-2
	stride := 1
	if isRotated {
		stride = int(math.Ceil(minLabelSpacing / barSpacing))
	}
	for i := 0; i < len(labels); i += stride {
		x := left + barSpacing*(float64(i)+0.5)
		if !isRotated {
			c.drawLabel(x, bottom+18, "middle", labels[i])
			continue
		}
		fmt.Fprintf(c, `<g transform="translate(%.1f %d) rotate(-45)">`, x+3, bottom+12)
		c.drawLabel(0, 0, "end", labels[i])
		c.WriteString("</g>")
		extent := estimateTextWidth(labels[i]) / math.Sqrt2 // both leftward and downward
		c.extraLeft = max(c.extraLeft, int(extent-x)+4)
		c.extraBottom = max(c.extraBottom, bottom+20+int(extent)-height)
	}
}

func truncateLabel(label string) string {
	const maxRuneCount = 40
	if runes := []rune(label); len(runes) > maxRuneCount {
		return string(runes[:maxRuneCount-1]) + "…"
	}
	return label
}

// estimateTextWidth returns a generous estimate of the width of text, in pixels.
func estimateTextWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case r >= 0x2E80 || strings.ContainsRune("mwMW@%", r): // East Asian scripts start at U+2E80
			width += 12
		case unicode.IsUpper(r):
			width += 9
		default:
			width += 7.5
		}
	}
	return width
}

func requireLength(values []float64, length int) {
	if len(values) != length {
		panic(fmt.Sprintf("display: %d values for %d places", len(values), length))
	}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func toFloats(list any) []float64 {
	v := requireList(list)
	values := make([]float64, v.Len())
	for i := range values {
		element := v.Index(i)
		if element.Kind() == reflect.Interface {
			element = element.Elem()
		}
		switch {
		case element.CanFloat():
			values[i] = element.Float()
		case element.CanInt():
			values[i] = float64(element.Int())
		case element.CanUint():
			values[i] = float64(element.Uint())
		default:
			panic(fmt.Sprintf("display: %T is not a slice of numbers", list))
		}
	}
	return values
}

// An axis maps the values from low to high, which are multiples of a round step, onto pixels.
type axis struct{ low, high, step, start, end float64 }

func newAxis(values []float64, start, end float64) axis {
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if isFinite(value) {
			low, high = min(low, value), max(high, value)
		}
	}
	if low > high {
		low, high = 0, 1
	}
	low, high = clampMagnitude(low), clampMagnitude(high)
	if high-low <= max(math.Abs(low)*1e-12, 1e-300) {
		margin := max(math.Abs(low)/10, 1)
		low, high = low-margin, high+margin
	}
	minStep := high/6 - low/6
	step := math.Pow(10, math.Floor(math.Log10(minStep)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= minStep {
			step *= factor
			break
		}
	}
	return axis{math.Floor(low/step) * step, math.Ceil(high/step) * step, step, start, end}
}

// maxMagnitude bounds the plotted values, so that no arithmetic on them overflows.
const maxMagnitude = 1e307

func clampMagnitude(value float64) float64 { return min(max(value, -maxMagnitude), maxMagnitude) }

// toPixel returns the coordinate of value, or NaN if value is not finite.
func (a axis) toPixel(value float64) float64 {
	if !isFinite(value) {
		return math.NaN()
	}
	return a.start + (clampMagnitude(value)-a.low)/(a.high-a.low)*(a.end-a.start)
}

func (a axis) getTicks() (ticks []float64) {
	const maxTickCount = 10
	for i := 0.0; i < maxTickCount && i < (a.high-a.low)/a.step+0.5; i++ {
		ticks = append(ticks, (math.Round(a.low/a.step)+i)*a.step)
	}
	return ticks
}

// formatTick formats tick with enough digits to distinguish it from its neighbours.
func (a axis) formatTick(tick float64) string {
	digits := math.Log10(max(math.Abs(a.low), math.Abs(a.high))/a.step) + 2
	return fmt.Sprintf("%.*g", max(int(digits), 6), tick)
}

// A canvas is an SVG drawing that has a vertical axis.
type canvas struct {
	strings.Builder
	yAxis                  axis
	extraLeft, extraBottom int // pixels added to the drawing for rotated labels
}

func newCanvas(values []float64) *canvas {
	c := &canvas{yAxis: newAxis(values, bottom, top)}
	for _, tick := range c.yAxis.getTicks() {
		fmt.Fprintf(c, `<path d="M%d %.1fH%d" stroke="#ddd"/>`, left, c.yAxis.toPixel(tick), right)
		c.drawLabel(left-6, c.yAxis.toPixel(tick)+4, "end", c.yAxis.formatTick(tick))
	}
	return c
}

func (c *canvas) drawLabel(x, y float64, anchor, text string) {
	text = strings.Map(sanitizeRune, text)
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="#444">%s</text>`, x, y, anchor, notebook.Escape(text))
}

// sanitizeRune replaces the characters that would make the SVG document invalid.
func sanitizeRune(r rune) rune {
	if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
		return unicode.ReplacementChar
	}
	return r
}

func (c *canvas) renderSVG() string {
	const format = `<svg xmlns="http://www.w3.org/2000/svg" width="%[2]d" height="%[3]d" viewBox="%[1]d 0 %[2]d %[3]d" ` +
		`font-family="sans-serif" font-size="12"><rect x="%[1]d" width="100%%" height="100%%" fill="white"/>%[4]s</svg>`
	return fmt.Sprintf(format, -c.extraLeft, width+c.extraLeft, height+c.extraBottom, c.String())
}
