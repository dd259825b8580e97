package component

import (
	"regexp"
	"strings"

	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// The guest listens on the ports from firstGuestPort to lastGuestPort.
const (
	firstGuestPort = 17420
	lastGuestPort  = 17424
)

var previewName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

func (r *checker) checkPreviews(s *configv1.Sandbox, path string) {
	for name, preview := range s.Previews {
		at := path + "." + name
		if !previewName.MatchString(name) {
			r.Complain(at, "not a name: use up to 40 letters, digits, hyphens and underscores")
		}
		switch {
		case strings.TrimSpace(preview.Command) == "":
			r.Complain(at+".command", "missing: write what starts the server, such as `npm run dev`")
		case len(preview.Command) > MaxArgumentBytes || strings.ContainsRune(preview.Command, 0):
			r.Complain(at+".command", "is over %s, or holds a NUL character: keep it in the repository, and run that file", yamlproto.FormatBytes(MaxArgumentBytes))
		}
		switch {
		case preview.Port < 1024 || preview.Port > 65535:
			r.Complain(at+".port", "write the port on which the command listens, from 1024 to 65535")
		case preview.Port >= firstGuestPort && preview.Port <= lastGuestPort:
			r.Complain(at+".port", "Turnstead uses the ports from %d to %d itself: choose another", firstGuestPort, lastGuestPort)
		}
		r.checkStoredSecrets(preview.Secrets, nil, at+".secrets")
		if len(preview.Secrets) > 0 && s.Network != "none" {
			r.Complain(at+".secrets", "%s", NoProxy)
		}
	}
}
