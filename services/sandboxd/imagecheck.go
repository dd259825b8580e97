package sandboxd

import (
	"context"
	"iter"
	"time"

	"github.com/turnstead/turnstead/internal/platform/doctor"
	"github.com/turnstead/turnstead/services/sandboxd/internal/imagecheck"
	"github.com/turnstead/turnstead/services/sandboxd/internal/provider/docker"
)

// CheckImage tries the harnesses of an image in the Docker engine, and gives each step so much time.
// The caller must read all the findings, since the computers are gone only after the last.
func CheckImage(ctx context.Context, image string, patience time.Duration) iter.Seq[doctor.Finding] {
	return imagecheck.Run(ctx, docker.Kind, image, patience)
}
