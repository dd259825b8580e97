package cli

import (
	"context"
	"fmt"
	"io"
	"mime"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/turnstead/turnstead/internal/config"
	"github.com/turnstead/turnstead/internal/platform/bom"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// submitFlags are common to run and exec.
type submitFlags struct {
	startFlags
	agent, session, user string
	files                []string
	version, priority    int32
	input                string
	metadata             []string
}

func (f *submitFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.agent, "agent", "a", "", "the agent, team or workflow (default the session's, or the server's only one)")
	cmd.Flags().StringVarP(&f.session, "session", "s", "", "the session to continue or create (default a new one)")
	cmd.Flags().StringVar(&f.user, "user", "", "the user who owns the session")
	cmd.Flags().StringArrayVarP(&f.files, "file", "f", nil, "attach this file; may be repeated")
	cmd.Flags().Int32Var(&f.version, "version", 0, "this version of a stored component (default the current one)")
	cmd.Flags().StringVar(&f.input, "factory-input", "", "a JSON object for a factory")
	cmd.Flags().Int32Var(&f.priority, "priority", 0, "from -100 to 100; a run with a higher one starts first")
	cmd.Flags().StringArrayVar(&f.metadata, "metadata", nil, "KEY=VALUE to keep with the run; may be repeated")
	f.startFlags.add(cmd)
}

// submit completes a request from the flags, queues it and follows it.
func (r *remote) submit(ctx context.Context, req *apiv1.CreateRunRequest, flags submitFlags) (err error) {
	req.SessionId = flags.session
	req.UserId = flags.user
	req.IdempotencyKey = flags.key
	req.Version = flags.version
	req.Priority = flags.priority
	req.FactoryInput, err = parseFactoryInput(flags.input)
	if err != nil {
		return err
	}
	req.Metadata, err = parseMetadata(flags.metadata)
	if err != nil {
		return err
	}
	req.Attachments, err = readAttachments(flags.files)
	if err != nil {
		return err
	}
	req.AgentId, err = r.chooseAgent(ctx, flags.agent, flags.session)
	if err != nil {
		return err
	}
	return r.start(ctx, flags.startFlags, func(ctx context.Context) (*apiv1.Run, error) { return r.Submit(ctx, req) })
}

// parseFactoryInput returns nil for an empty flag.
func parseFactoryInput(text string) (*structpb.Struct, error) {
	if text == "" {
		return nil, nil
	}
	input := &structpb.Struct{}
	if input.UnmarshalJSON([]byte(bom.Strip(text))) != nil {
		return nil, exitError{exitUsage, `--factory-input must be a JSON object, such as '{"language": "go"}'`}
	}
	return input, nil
}

func readAttachments(paths []string) (files []*apiv1.Attachment, err error) {
	room := int64(config.MaxAttachmentLimit)
	for _, path := range paths {
		data, err := readAtMost(path, room+1)
		if err != nil {
			return nil, fmt.Errorf("--file takes a file on this machine, not a directory or a URL: %w", err)
		}
		room -= int64(len(data))
		if room < 0 {
			return nil, fmt.Errorf("the files have over %s: send them with `turnstead push`", config.FormatBytes(config.MaxAttachmentLimit))
		}
		name := strings.ToValidUTF8(filepath.Base(path), "_")
		files = append(files, &apiv1.Attachment{Name: name, MediaType: mime.TypeByExtension(filepath.Ext(name)), Data: data})
	}
	return files, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, limit))
}

// chooseAgent returns the one that was named, the session's, or the server's only one.
func (r *remote) chooseAgent(ctx context.Context, named, sessionID string) (string, error) {
	if named != "" {
		return named, nil
	}
	if sessionID != "" {
		// A token may run an agent without the right to read sessions.
		if session, _ := r.Sessions.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: sessionID}); session.GetAgentId() != "" {
			return session.GetAgentId(), nil
		}
	}
	list, _ := r.Agents.ListAgents(ctx, &apiv1.ListAgentsRequest{})
	if len(list.GetAgents()) != 1 {
		return "", exitError{exitUsage, "which agent? Name it with --agent; `turnstead agents` lists them"}
	}
	return list.GetAgents()[0].GetId(), nil
}
