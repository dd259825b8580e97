package checkpointd

import (
	"fmt"
	"testing"
)

// BenchmarkWarmPut stores one small change, early and late in a session.
func BenchmarkWarmPut(b *testing.B) {
	for _, turns := range []int{2, 200, 1000} {
		b.Run(fmt.Sprint("turn ", turns), func(b *testing.B) {
			r := start(b)
			s := r.newSession()
			for n := range turns - 1 {
				r.commit(s, s.turn(n))
			}
			root := s.turn(turns)
			for b.Loop() {
				_, err := r.put(s.header(), s.increment(), root)
				check(b, err)
			}
		})
	}
}
