package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
)

// EnsureImage pulls the image, without credentials, unless the engine has it.
// It calls pulling first if it has to.
func EnsureImage(ctx context.Context, docker *client.Client, name string, pulling func()) (image.InspectResponse, error) {
	found, err := docker.ImageInspect(ctx, name)
	if !cerrdefs.IsNotFound(err) {
		return found, err
	}
	pulling()
	messages, err := docker.ImagePull(ctx, name, image.PullOptions{})
	if err == nil {
		_, err = Await(messages)
	}
	if err != nil {
		return found, fmt.Errorf("pull %s: %w", name, err)
	}
	return docker.ImageInspect(ctx, name)
}

var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Await reads and closes the messages of a build, pull or import, which is
// where the engine reports their failure. For a build it returns the image's id.
func Await(messages io.ReadCloser) (id string, err error) {
	defer messages.Close()
	const keptOutput = 400
	output := ""
	for decoder := json.NewDecoder(messages); ; {
		var m struct {
			Stream      string
			Aux         struct{ ID string }
			ErrorDetail struct{ Message string }
		}
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return id, nil
		} else if err != nil {
			return "", fmt.Errorf("read the engine's answer: %w", err)
		}
		switch {
		case m.ErrorDetail.Message != "" && output != "":
			return "", fmt.Errorf("%s, after printing %q", m.ErrorDetail.Message, strings.TrimSpace(output))
		case m.ErrorDetail.Message != "":
			return "", errors.New(m.ErrorDetail.Message)
		case m.Aux.ID != "":
			id = m.Aux.ID
		case strings.HasPrefix(m.Stream, "Step "), strings.HasPrefix(m.Stream, " --->"):
			output = ""
		case !strings.HasPrefix(m.Stream, "Removing intermediate"):
			output += colourCodes.ReplaceAllString(m.Stream, "")
			output = output[max(0, len(output)-keptOutput):]
		}
	}
}
