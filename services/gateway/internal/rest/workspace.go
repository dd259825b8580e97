package rest

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/turnstead/turnstead/internal/failure"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

const uploadPiece = 256 << 10

// rawPaths describes the routes of this file, as members of an OpenAPI `paths` object.
//
//go:embed workspace.paths.json
var rawPaths []byte

// withRawPaths adds them to the generated document, beside their service's other routes.
func withRawPaths(document []byte) []byte {
	neighbour := []byte(`    "/v1/sessions/{session_id}/checkpoints": {`)
	members := bytes.Trim(rawPaths, "{\n")
	return bytes.Replace(document, neighbour, slices.Concat(bytes.TrimSuffix(members, []byte("\n}")), []byte(",\n"), neighbour), 1)
}

// workspaceRoutes carry bytes rather than JSON, and buffer none of them.
type workspaceRoutes struct {
	apiv1.WorkspaceServiceClient
	queries queries
}

func (c workspaceRoutes) register(router *edge.Router) {
	for _, route := range []edge.Route{
		{Pattern: "PUT /v1/sessions/{session_id}/workspace", Handler: errorHandler(c.put)},
		{Pattern: "GET /v1/sessions/{session_id}/workspace", Handler: errorHandler(c.get)},
		{Pattern: "GET /v1/sessions/{session_id}/file", Handler: errorHandler(c.file)},
		{Pattern: "GET /v1/sessions/{session_id}/diff", Handler: errorHandler(c.diff)},
	} {
		route.Refuse = writeError
		router.Add(route)
	}
}

// errorHandler is a handler that returns an error only if it has not begun to answer.
type errorHandler func(http.ResponseWriter, *http.Request) error

func (handle errorHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		writeError(w, r, err)
	}
}

// readQuery fills a method's request from the query and the path.
func (c workspaceRoutes) readQuery(r *http.Request, req proto.Message, method string) error {
	if err := c.queries.check(r, method); err != nil {
		return err
	}
	query := r.URL.Query()
	query.Set("session_id", r.PathValue("session_id"))
	if err := runtime.PopulateQueryParameters(req, query, utilities.NewDoubleArray(nil)); err != nil {
		return failure.New(failure.InvalidArgument, "the query cannot be read (%.200s): /openapi.json describes its parameters", err)
	}
	return nil
}

func (c workspaceRoutes) put(w http.ResponseWriter, r *http.Request) error {
	response, err := c.upload(r)
	if err != nil {
		edge.Drain(r)
		return err
	}
	body, err := marshaler.Marshal(response)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(body, '\n'))
	}
	return err
}

func (c workspaceRoutes) upload(r *http.Request) (*apiv1.ImportWorkspaceResponse, error) {
	req := &apiv1.ImportWorkspaceRequest{}
	if err := c.readQuery(r, req, apiv1.WorkspaceService_ImportWorkspace_FullMethodName); err != nil {
		return nil, err
	}
	stream, err := c.ImportWorkspace(r.Context())
	if err != nil {
		return nil, err
	}
	// A failed Send tells its cause through CloseAndRecv.
	for ended := false; stream.Send(req) == nil && !ended; {
		data := make([]byte, uploadPiece)
		n, err := r.Body.Read(data)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return nil, failure.New(failure.InvalidArgument, "the upload broke off (%v), and nothing was changed: send it again", err)
		}
		req = &apiv1.ImportWorkspaceRequest{Data: data[:n]}
	}
	return stream.CloseAndRecv()
}

func (c workspaceRoutes) get(w http.ResponseWriter, r *http.Request) error {
	req := &apiv1.ExportWorkspaceRequest{}
	if err := c.readQuery(r, req, apiv1.WorkspaceService_ExportWorkspace_FullMethodName); err != nil {
		return err
	}
	stream, err := c.ExportWorkspace(r.Context(), req)
	if err != nil {
		return err
	}
	return download(w, "application/x-tar", "workspace.tar", dataOf(stream))
}

func (c workspaceRoutes) diff(w http.ResponseWriter, r *http.Request) error {
	req := &apiv1.DiffWorkspaceRequest{SessionId: r.PathValue("session_id"), Comparison: &apiv1.Comparison{}}
	if err := c.readQuery(r, req.GetComparison(), apiv1.WorkspaceService_DiffWorkspace_FullMethodName); err != nil {
		return err
	}
	stream, err := c.DiffWorkspace(r.Context(), req)
	if err != nil {
		return err
	}
	return download(w, "text/x-diff", "workspace.patch", dataOf(stream))
}

// pieces returns the next piece of a stream, or io.EOF.
type pieces func() ([]byte, error)

func dataOf[Response any, P interface {
	*Response
	GetData() []byte
}](stream grpc.ServerStreamingClient[Response]) pieces {
	return func() ([]byte, error) {
		message, err := stream.Recv()
		return P(message).GetData(), err
	}
}

// asAttachment keeps a browser from rendering what a sandbox wrote.
func asAttachment(header http.Header, contentType, name string) {
	header.Set("Content-Type", contentType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cache-Control", "private, no-cache")
}

// download cuts the connection if its stream fails after the start, so that the body cannot look whole.
func download(w http.ResponseWriter, contentType, name string, next pieces) error {
	data, err := next()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	asAttachment(w.Header(), contentType, name)
	for err == nil {
		if _, err := w.Write(data); err != nil {
			panic(http.ErrAbortHandler)
		}
		data, err = next()
	}
	if !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler)
	}
	return nil
}

// file answers with a Content-Length, which shows if it is cut short.
func (c workspaceRoutes) file(w http.ResponseWriter, r *http.Request) error {
	// The first call reads no content. It gets the size, and the checkpoint from which the second will read.
	req := &apiv1.ReadFileRequest{Length: new(int64(0))}
	if err := c.readQuery(r, req, apiv1.WorkspaceService_ReadFile_FullMethodName); err != nil {
		return err
	}
	stream, err := c.ReadFile(r.Context(), req)
	if err != nil {
		return err
	}
	about, err := stream.Recv()
	if err != nil {
		return err
	}
	req.CheckpointId = about.GetCheckpointId()
	req.RunId = ""
	req.Length = nil
	content := &remoteFile{ctx: r.Context(), client: c, req: req}
	asAttachment(w.Header(), "application/octet-stream", path.Base(about.GetFile().GetPath()))
	w.Header().Set("ETag", `"`+about.GetCheckpointId()+`"`)
	// Each range would cost a call, and a server may answer several with the whole.
	if strings.Contains(r.Header.Get("Range"), ",") {
		r.Header.Del("Range")
	}
	http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(content, 0, about.GetFile().GetSizeBytes()))
	return nil
}

// remoteFile reads a file in one pass, from wherever its first read begins.
type remoteFile struct {
	ctx    context.Context
	client apiv1.WorkspaceServiceClient
	req    *apiv1.ReadFileRequest
	next   pieces
	data   []byte
}

func (f *remoteFile) ReadAt(b []byte, offset int64) (n int, err error) {
	if f.next == nil {
		f.req.Offset = offset
		stream, err := f.client.ReadFile(f.ctx, f.req)
		if err != nil {
			return 0, err
		}
		f.next = dataOf(stream)
	}
	for n < len(b) && err == nil {
		if len(f.data) == 0 {
			f.data, err = f.next()
		}
		copied := copy(b[n:], f.data)
		n += copied
		f.data = f.data[copied:]
	}
	return n, err
}
