//go:build bench

package bench

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// chart draws each labelled row's median above its baseline's, each pair to a scale of its own.
// It has its own background, so that it reads the same on a light page and a dark one.
func chart(rows []row) string {
	const (
		width, top, pitch        = 820, 52, 46
		left, longest, bar       = 230, 400, 14
		ours, theirs, ink, paper = "#0969da", "#afb8c1", "#1f2328", "#f6f8fa"
	)
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.label == "" })
	var svg strings.Builder
	rect := func(x, y, w, h float64, colour string) {
		fmt.Fprintf(&svg, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, w, h, colour)
	}
	text := func(x, y float64, anchor, content string) {
		fmt.Fprintf(&svg, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(content))
	}
	height := top + pitch*len(rows)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n", width, height, ink)
	fmt.Fprintf(&svg, "<title>Turnstead's medians beside their baselines</title>\n"+`<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", paper)
	rect(left, 16, bar, bar, ours)
	text(left+20, 28, "start", "Turnstead")
	rect(left+110, 16, bar, bar, theirs)
	text(left+130, 28, "start", "baseline")
	rect(left+215, 14, 2, bar+4, ink)
	text(left+224, 28, "start", "target")
	for i, r := range rows {
		y, got, base := float64(top+pitch*i), r.got.median(), r.base.median()
		limit := base * r.target.ratio
		scale := longest / max(got, base, limit)
		text(left-12, y+bar+5, "end", r.label)
		rect(left, y, max(got, 0)*scale, bar, ours)
		rect(left, y+bar+3, base*scale, bar, theirs)
		if limit > 0 {
			rect(left+limit*scale-1, y-2, 2, bar+4, ink)
		}
		text(left+longest+12, y+bar-2, "start", fmt.Sprintf("%s %s, %.2f×", number(got), r.unit, r.ratio()))
		text(left+longest+12, y+2*bar+1, "start", number(base)+" "+r.unit)
	}
	return svg.String() + "</svg>\n"
}
