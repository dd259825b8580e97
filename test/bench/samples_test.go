//go:build bench

package bench

import (
	"math"
	"slices"
	"time"
)

// samples are measurements in one unit.
type samples []float64

func (s samples) sorted() samples { return slices.Sorted(slices.Values(s)) }

func (s samples) median() float64 {
	s = s.sorted()
	return (s[(len(s)-1)/2] + s[len(s)/2]) / 2
}

// p95 goes by the nearest rank, so of fewer than 20 samples it is the largest.
func (s samples) p95() float64 { return s.sorted()[int(math.Ceil(0.95*float64(len(s))))-1] }

// interleave takes n samples of each measurement, in turn, after one round that only warms up.
func interleave(n int, measurements ...func() float64) []samples {
	alternate(1, measurements...)
	return alternate(n, measurements...)
}

// alternate is interleave without the round that warms up.
func alternate(n int, measurements ...func() float64) []samples {
	all := make([]samples, len(measurements))
	for range n {
		for i, measure := range measurements {
			all[i] = append(all[i], measure())
		}
	}
	return all
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// timed returns how many milliseconds work takes.
func timed(work func()) float64 {
	began := time.Now()
	work()
	return milliseconds(time.Since(began))
}
