package client

import (
	"bytes"

	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
)

// Content folds a run's events into the text that still counts. In a workflow, that is the
// latest step's. The zero value is ready for the run's first event.
type Content struct{ text []byte }

// Add takes the run's next event, of any kind.
func (c *Content) Add(event *apiv1.RunEvent) {
	switch {
	case event.GetDepth() > 0:
		// What a team's member says is no part of the run's content.
	case event.GetStarted() != nil, event.GetStepStarted() != nil:
		c.text = c.text[:0]
	case event.GetTextRetracted() != nil:
		c.text = bytes.TrimSuffix(c.text, []byte(event.GetTextRetracted().GetText()))
	case event.GetText() != nil:
		c.text = append(c.text, event.GetText().GetText()...)
	case event.GetOutput() != nil:
		c.text = append(c.text, event.GetOutput().GetData()...)
	}
}

func (c *Content) String() string { return string(c.text) }
