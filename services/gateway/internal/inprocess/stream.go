package inprocess

import (
	"cmp"
	"context"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// pipe joins the two ends of a stream.
type pipe struct {
	// requests has room for one, since a caller sends a stream's only request before the handler may want it.
	requests, responses chan any
	// consumed tells the handler that the caller has come back for the next response.
	consumed chan struct{}
	// hasHeader is closed once the handler has accepted the call.
	hasHeader chan struct{}
	// ended is closed once the handler has returned err.
	ended chan struct{}
	err   error
}

// NewStream runs a streaming method on a goroutine of its own, until it returns or ctx ends.
func (c *Conn) NewStream(ctx context.Context, desc *grpc.StreamDesc, name string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	m := c.methods[name]
	if m.stream == nil {
		return nil, status.Errorf(codes.Unimplemented, "there is no method %s", name)
	}
	p := &pipe{
		requests: make(chan any, 1), responses: make(chan any), consumed: make(chan struct{}, 1),
		hasHeader: make(chan struct{}), ended: make(chan struct{}),
	}
	handlerCtx, end, err := c.begin(ctx, name)
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(p.ended)
		info := &grpc.StreamServerInfo{FullMethod: name, IsClientStream: desc.ClientStreams, IsServerStream: desc.ServerStreams}
		server := &serverEnd{pipe: p, ctx: handlerCtx, accept: sync.OnceFunc(func() { close(p.hasHeader) })}
		p.err = end(c.stream(m.service, server, info, m.stream))
	}()
	return &clientEnd{pipe: p, ctx: ctx, hasOneResponse: !desc.ServerStreams, closeSend: sync.OnceFunc(func() { close(p.requests) })}, nil
}

type clientEnd struct {
	*pipe
	ctx            context.Context
	hasOneResponse bool
	closeSend      func()
	// holdsResponse is set while the handler waits to hear that the last response has been used.
	holdsResponse bool
}

func (s *clientEnd) Context() context.Context { return s.ctx }
func (s *clientEnd) Trailer() metadata.MD     { return nil }

func (s *clientEnd) CloseSend() error {
	s.closeSend()
	return nil
}

// Header returns nil if the handler has ended without accepting the call, as gRPC does.
func (s *clientEnd) Header() (metadata.MD, error) {
	select {
	case <-s.hasHeader:
	case <-s.ended:
	}
	select {
	case <-s.hasHeader:
		return metadata.MD{}, nil
	default:
		return nil, nil
	}
}

func (s *clientEnd) SendMsg(request any) error {
	// The first request always finds room, and must be accepted even if the call has been refused already.
	select {
	case s.requests <- request:
		return nil
	default:
	}
	select {
	case s.requests <- request:
		return nil
	case <-s.ended:
		return io.EOF
	}
}

func (s *clientEnd) RecvMsg(into any) error {
	if s.holdsResponse {
		s.holdsResponse = false
		s.consumed <- struct{}{}
	}
	select {
	case response := <-s.responses:
		s.holdsResponse = true
		_ = share(into, response)
	case <-s.ended:
		return cmp.Or(s.err, io.EOF)
	}
	if !s.hasOneResponse {
		return nil
	}
	s.holdsResponse = false
	s.consumed <- struct{}{}
	<-s.ended
	return s.err
}

type serverEnd struct {
	*pipe
	ctx    context.Context
	accept func()
}

func (s *serverEnd) Context() context.Context    { return s.ctx }
func (s *serverEnd) SetHeader(metadata.MD) error { return nil }
func (s *serverEnd) SetTrailer(metadata.MD)      {}

func (s *serverEnd) SendHeader(metadata.MD) error {
	s.accept()
	return nil
}

// SendMsg returns only when the caller asks for the next response. The handler thus keeps
// its share of memory for as long as the caller is writing this one to its own peer.
func (s *serverEnd) SendMsg(response any) error {
	s.accept()
	select {
	case s.responses <- response:
	case <-s.ctx.Done():
		return status.FromContextError(s.ctx.Err()).Err()
	}
	select {
	case <-s.consumed:
		return nil
	case <-s.ctx.Done():
		return status.FromContextError(s.ctx.Err()).Err()
	}
}

func (s *serverEnd) RecvMsg(into any) error {
	select {
	case request, isOpen := <-s.requests:
		if !isOpen {
			return io.EOF
		}
		return share(into, request)
	case <-s.ctx.Done():
		return status.FromContextError(s.ctx.Err()).Err()
	}
}
