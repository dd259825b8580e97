// Package drivers pairs each harness's descriptor with the code that runs it.
package drivers

import (
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness/claude"
	"github.com/turnstead/turnstead/services/sandboxd/guest/internal/harness/codex"
)

// ByHarness maps each value of an agent's `harness` to its driver.
var ByHarness = map[string]harness.Driver{
	harnesses.Claude.Name: claude.New,
	harnesses.Codex.Name:  codex.New,
}
