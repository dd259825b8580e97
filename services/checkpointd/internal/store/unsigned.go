package store

import (
	"context"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const acceptEncoding = "Accept-Encoding"

// leaveEncodingUnsigned keeps Accept-Encoding out of a request's signature. Google Cloud
// Storage, and some proxies, rewrite that header before the signature is checked. It is
// still sent, or Go's client would ask for gzip, and a server might apply it to a range.
func leaveEncodingUnsigned(stack *middleware.Stack) error {
	remove := changeRequest("RemoveAcceptEncoding", func(req *smithyhttp.Request) { req.Header.Del(acceptEncoding) })
	restore := changeRequest("RestoreAcceptEncoding", func(req *smithyhttp.Request) { req.Header.Set(acceptEncoding, "identity") })
	if err := stack.Finalize.Insert(remove, "Signing", middleware.Before); err != nil {
		return err
	}
	return stack.Finalize.Insert(restore, "Signing", middleware.After)
}

func changeRequest(id string, change func(*smithyhttp.Request)) middleware.FinalizeMiddleware {
	return middleware.FinalizeMiddlewareFunc(id, func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		if req, ok := in.Request.(*smithyhttp.Request); ok {
			change(req)
		}
		return next.HandleFinalize(ctx, in)
	})
}
