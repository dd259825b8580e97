//go:build failpoints

package failpoint

import (
	"context"
	"sync"
)

// Action runs at a point. The subject says what the step is about: a session's
// id where the service knows it. An error fails the step.
type Action func(ctx context.Context, subject string) error

type arming struct {
	point  Point
	action Action
}

var armed sync.Map // of *arming

// Arm runs action at every arrival at point in this process, until disarmed.
func Arm(point Point, action Action) (disarm func()) {
	a := &arming{point, action}
	armed.Store(a, nil)
	return func() { armed.Delete(a) }
}

// Reach runs the actions armed for point.
func Reach(ctx context.Context, point Point, subject string) (err error) {
	armed.Range(func(key, _ any) bool {
		if a := key.(*arming); a.point == point {
			err = a.action(ctx, subject)
		}
		return err == nil
	})
	return err
}
