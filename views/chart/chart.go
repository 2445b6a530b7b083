// Package chart turns a group's samples into small line charts.
package chart

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearth/engine/metrics"
	"hearth/engine/tree"
)

// A chart is drawn in a box of Width by Height units, which the page stretches.
const (
	Width     = 300
	Height    = 100
	maxPoints = 150
	// shortest and longest bound the time that a chart spans.
	shortest, longest = 2 * time.Minute, time.Hour
)

// Chart is one measure over time.
type Chart struct {
	Title string
	// Now is the last value, and Top the value at the upper edge, both with their unit.
	Now, Top string
	// Line and Area are SVG paths.
	Line, Area string
	Tone       string
}

// Mark is the start of an operation.
type Mark struct {
	X     int
	Label string
}

// Set is a group's charts, which share a span of time and its marks.
type Set struct {
	Charts []Chart
	Marks  []Mark
	Span   time.Duration
}

type measure struct {
	title, unit, tone string
	// least is the lowest value for the upper edge, so that noise stays flat.
	least float64
	value func(metrics.Sample) float64
}

var measures = []measure{
	{"Size", "", "ok", 1, func(s metrics.Sample) float64 { return float64(s.Size) }},
	{"Requests", "/s", "busy", 1, func(s metrics.Sample) float64 { return s.Requests }},
	{"Errors", "/s", "bad", 1, func(s metrics.Sample) float64 { return s.Errors }},
	{"Latency", " ms", "wait", 1, func(s metrics.Sample) float64 { return s.Latency.Seconds() * 1000 }},
	{"CPU", " cores", "stage", 0.1, func(s metrics.Sample) float64 { return s.CPU }},
}

// Draw charts samples up to now. A group with no counters gets only the chart of its size.
func Draw(samples []metrics.Sample, operations []tree.Operation, now time.Time) Set {
	if len(samples) == 0 {
		return Set{}
	}
	set := Set{Span: min(max(now.Sub(samples[0].Time).Truncate(time.Minute)+time.Minute, shortest), longest)}
	x := func(t time.Time) int { return min(Width, Width-int(Width*now.Sub(t).Seconds()/set.Span.Seconds())) }
	counted := slices.ContainsFunc(samples, func(s metrics.Sample) bool { return s.Counted })
	for i, m := range measures {
		if i == 0 || counted {
			set.Charts = append(set.Charts, m.draw(samples, x, i == 0))
		}
	}
	for _, op := range operations {
		if at := x(op.Started); at >= 0 {
			set.Marks = append(set.Marks, Mark{at, fmt.Sprintf("%s to revision %d", strings.ToLower(string(op.Action)), op.Revision)})
		}
	}
	return set
}

// draw keeps the highest value where several samples share a point, so that no spike is lost.
func (m measure) draw(samples []metrics.Sample, x func(time.Time) int, steps bool) Chart {
	type point struct {
		x     int
		value float64
	}
	var points []point
	top := m.least
	for _, s := range samples {
		p := point{max(0, x(s.Time)) / (Width / maxPoints) * (Width / maxPoints), m.value(s)}
		if n := len(points) - 1; n >= 0 && points[n].x == p.x {
			if !steps {
				p.value = max(p.value, points[n].value)
			}
			points = points[:n]
		}
		points, top = append(points, p), max(top, p.value)
	}
	top = ceiling(top)
	var line strings.Builder
	for i, p := range points {
		format := "L%d %d"
		switch {
		case i == 0:
			format = "M%d %d"
		case steps:
			format = "H%dV%d"
		}
		fmt.Fprintf(&line, format, p.x, Height-int(math.Round(Height*p.value/top)))
	}
	fmt.Fprintf(&line, "H%d", Width)
	return Chart{
		Title: m.title, Tone: m.tone, Now: figure(m.value(samples[len(samples)-1])) + m.unit, Top: figure(top) + m.unit,
		Line: line.String(), Area: fmt.Sprintf("%sV%dH%dZ", line.String(), Height, points[0].x),
	}
}

// ceiling is the next of 1, 2, 5, 10, 20 and so on that is at least v.
func ceiling(v float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	for _, step := range []float64{1, 2, 5} {
		if step*unit >= v {
			return step * unit
		}
	}
	return 10 * unit
}

// figure rounds to what is worth reading: 0.04, 3.2, 1234.
func figure(v float64) string {
	scale := 1.0
	switch {
	case v < 1:
		scale = 100
	case v < 10:
		scale = 10
	}
	return strconv.FormatFloat(math.Round(v*scale)/scale, 'f', -1, 64)
}
