package links

import "context"

const (
	// A computer has at most so many connections at a time to each port, and more wait.
	// They are bounded apart, so that downloads cannot starve the model calls.
	maxRelayConnections = 16
	maxProxyConnections = 48
	// ownConnections to each port need no shared place, so no computer can starve another.
	ownConnections = 2
	// memoryPerConnection is the window of a connection's stream, and the buffers on its way.
	memoryPerConnection = 320 << 10
)

// places bounds the connections of one computer to one port. Each channel has a value for each place that is taken.
type places struct {
	all, own, shared chan struct{}
}

func newPlaces(most int, shared chan struct{}) places {
	return places{all: make(chan struct{}, most), own: make(chan struct{}, ownConnections), shared: shared}
}

// take waits for a place. A port has one caller at a time, and a channel serves
// its senders in order, so the computers take turns at the shared places.
func (p places) take(ctx context.Context) (release func(), err error) {
	select {
	case p.all <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	releaseOwn := func() {
		<-p.own
		<-p.all
	}
	select {
	case p.own <- struct{}{}:
		return releaseOwn, nil
	default:
	}
	select {
	case p.own <- struct{}{}:
		return releaseOwn, nil
	case p.shared <- struct{}{}:
		return func() {
			<-p.shared
			<-p.all
		}, nil
	case <-ctx.Done():
		<-p.all
		return nil, ctx.Err()
	}
}
