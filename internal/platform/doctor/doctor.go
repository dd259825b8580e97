// Package doctor runs the checks of `turnstead doctor`, and holds those that
// all services share. Each service has its own in a function named Checks.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/turnstead/turnstead/internal/platform/panics"
)

// Status is the verdict of a Finding. Only Failed makes the command fail.
type Status string

// The verdicts.
const (
	Passed  Status = "ok"
	Skipped Status = "skip"
	Warned  Status = "warn"
	Failed  Status = "fail"
)

// Finding is one line of the report. The message of a warning or a failure names the remedy.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
}

// Check examines one thing, and leaves nothing behind.
type Check struct {
	Name string
	// Timeout ends Run's context; the default is the subject's Patience. Run then has half as long again to tidy up.
	Timeout time.Duration
	Run     func(context.Context, *Report)
}

// Report gathers the findings of one Check.
type Report struct {
	check    string
	findings []Finding
}

// Pass says what was found to be in order.
func (r *Report) Pass(format string, args ...any) { r.add(Passed, format, args) }

// Skip says what was not checked, and why.
func (r *Report) Skip(format string, args ...any) { r.add(Skipped, format, args) }

// Warn is for what works, but not as well or as safely as it should.
func (r *Report) Warn(format string, args ...any) { r.add(Warned, format, args) }

// Fail is for what keeps a service from starting, or a run from completing.
func (r *Report) Fail(format string, args ...any) { r.add(Failed, format, args) }

// Failed reports err, which must name its remedy, unless it is nil.
func (r *Report) Failed(err error) bool {
	if err != nil {
		r.Fail("%v", err)
	}
	return err != nil
}

func (r *Report) add(status Status, format string, args []any) {
	r.findings = append(r.findings, Finding{r.check, status, fmt.Sprintf(format, args...)})
}

// Run makes all checks at once, and yields their findings in the order of the
// checks. Should a message quote one of the subject's secrets, that is left out.
func Run(ctx context.Context, s *Subject, checks []Check) iter.Seq[Finding] {
	secrets := s.secrets()
	return func(yield func(Finding) bool) {
		results := make([]chan []Finding, len(checks))
		for i, check := range checks {
			results[i] = make(chan []Finding, 1)
			go func() { results[i] <- check.run(ctx, cmp.Or(check.Timeout, s.Patience)) }()
		}
		for _, result := range results {
			for _, finding := range <-result {
				finding.Message = conceal(finding.Message, secrets)
				if !yield(finding) {
					return
				}
			}
		}
	}
}

func (c Check) run(ctx context.Context, timeout time.Duration) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	report := &Report{check: c.Name}
	done := make(chan struct{})
	go func() {
		defer close(done)
		report.Failed(panics.Catch(func() error {
			c.Run(ctx, report)
			return nil
		}))
	}()
	select {
	case <-done:
		return report.findings
	// Some calls ignore their context, such as a read from a mount whose server is gone.
	case <-time.After(timeout + timeout/2):
		return []Finding{{c.Name, Failed, fmt.Sprintf("no answer in %v: check its address in the config, and the network or the mount that leads there", timeout)}}
	}
}

// leastSecretBytes is the length of the shortest secret that is concealed. A shorter one may be a
// common word, and a reader could guess it from the gaps that it leaves in a message.
const leastSecretBytes = 12

var urlCredentials = regexp.MustCompile(`://[^/\s]*@`)

func conceal(message string, secrets []string) string {
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= leastSecretBytes {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return urlCredentials.ReplaceAllStringFunc(message, func(found string) string {
		if found == "://user:password@" { // a remedy's example
			return found
		}
		return "://***@"
	})
}
