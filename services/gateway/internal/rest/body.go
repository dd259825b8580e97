package rest

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

// largeBodyBytes is the size from which a body is decoded in place. The library's own decoder copies it three times over.
const largeBodyBytes = 1 << 20

// exchange is what the hooks of the generated handlers know of one request.
type exchange struct {
	idempotencyKey string
	// refusal is why the query or the body was not taken. The generated handlers would report that as bad JSON, or not at all.
	refusal error
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// prepareRequest adapts a request to the generated handlers.
func prepareRequest(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, &exchange{idempotencyKey: strings.TrimSpace(r.Header.Get("Idempotency-Key"))}))
		// The generated handlers forward these headers, which gRPC would refuse if they were not ASCII.
		r.Header.Del("X-Forwarded-For")
		r.Header.Del("X-Forwarded-Host")
		if md, _ := metadata.FromOutgoingContext(r.Context()); md.Len() == 0 {
			r.Header.Del("Authorization")
		}
		// `curl -d` labels any body as a form, which the generated handlers would try to parse.
		r.Header.Del("Content-Type")
		// They also match the raw path, which Go keeps only if it is not the usual encoding.
		r.URL.RawPath = r.URL.EscapedPath()
		next.ServeHTTP(w, r)
	})
}

// readRequest checks a request's query and reads its body, and adds no metadata. It is the
// one hook that runs when the request's method is known and its body has not been touched.
func (q queries) readRequest(ctx context.Context, r *http.Request) metadata.MD {
	method, _ := runtime.RPCMethod(ctx)
	data, err := edge.ReadBody(r, edge.Content{Method: method, IsText: true, Count: admission.CountJSON})
	exchangeOf(ctx).refusal = cmp.Or(err, q.check(r, method))
	r.Body = &heldBody{data: data, err: err}
	return nil
}

// exchangeConn is what the generated handlers call. It makes no call for a request
// that has been refused, and moves the Idempotency-Key header into any request that has that field.
type exchangeConn struct{ grpc.ClientConnInterface }

func (c exchangeConn) Invoke(ctx context.Context, method string, req, reply any, options ...grpc.CallOption) error {
	e := exchangeOf(ctx)
	if e.refusal != nil {
		return e.refusal
	}
	message := req.(proto.Message).ProtoReflect()
	if key := message.Descriptor().Fields().ByName("idempotency_key"); key != nil && !message.Has(key) {
		message.Set(key, protoreflect.ValueOfString(e.idempotencyKey))
	}
	return c.ClientConnInterface.Invoke(ctx, method, req, reply, options...)
}

func (c exchangeConn) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	if refusal := exchangeOf(ctx).refusal; refusal != nil {
		return nil, refusal
	}
	return c.ClientConnInterface.NewStream(ctx, desc, method, options...)
}

// heldBody is a body that has been read. It lets go of its bytes as they are used, since the request may last for hours.
type heldBody struct {
	data []byte
	err  error
}

func (b *heldBody) Read(p []byte) (int, error) {
	if b.err != nil {
		return 0, b.err
	}
	n := copy(p, b.data)
	b.data = b.data[n:]
	if len(b.data) == 0 {
		b.data = nil
		return n, io.EOF
	}
	return n, nil
}

func (*heldBody) Close() error { return nil }

// jsonMarshaler is the library's, but for large bodies.
type jsonMarshaler struct{ *runtime.JSONPb }

func (m jsonMarshaler) NewDecoder(source io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(into any) error {
		held, isHeld := source.(*heldBody)
		message, isMessage := into.(proto.Message)
		if !isHeld || !isMessage || len(held.data) < largeBodyBytes {
			return m.JSONPb.NewDecoder(source).Decode(into)
		}
		data := bytes.TrimSpace(held.data)
		held.data = nil
		return protojson.Unmarshal(data, message)
	})
}
