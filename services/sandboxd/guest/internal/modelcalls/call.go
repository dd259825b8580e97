package modelcalls

// A failed call is repeated in one of two ways. As long as the harness has been given
// nothing, the hop sends the request again, and the harness sees only a slow answer.
// To make that the usual case, a stream's opening events are kept back until the
// model says something.
//
// Once the harness has a part of an answer, only the harness can take that back. The
// hop then breaks the connection, and the harness retracts the text and calls again.
// It does so only a few times, so until the outage is over each answer is kept back
// until it is whole, and any further failure is again of the first kind.

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/platform/background"
	"github.com/turnstead/turnstead/services/sandboxd/internal/layout"
)

var errBroken = errors.New("the harness must repeat the call")

// sender sends one request to the relay, as often as it is called.
type sender func(context.Context) (*http.Response, error)

// call is one model call of a harness.
type call struct {
	send        sender
	to          *recipient
	turn        *Turn
	agent       *agent
	api         *harnesses.API
	finalStatus int
}

// run tries the call until it has an answer or the agent's patience is over. It returns
// an error if the harness's connection must be broken.
func (c *call) run(ctx context.Context) error {
	next, inOutage := c.agent.beginCall(time.Now())
	defer func() { c.agent.endCall(time.Now()) }()
	for next.giveUp == "" {
		if !background.Sleep(ctx, time.Until(next.at)) {
			return ctx.Err()
		}
		try := &attempt{to: c.to, turn: c.turn, agent: c.agent, api: c.api, keepWhole: inOutage}
		err := try.run(ctx, c.send)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		failed, isFault := errors.AsType[*fault](err)
		if !isFault {
			return err
		}
		inOutage = true
		next = c.agent.noteFault(failed, time.Now())
		if next.giveUp == "" {
			c.turn.report(c.agent.member, next.event)
		}
		if c.to.begun {
			return c.breakOff(ctx, next)
		}
	}
	return c.to.giveWhole(ctx, errorAnswer(c.finalStatus, "%s%s", layout.GaveUpMarker, next.giveUp))
}

// breakOff leaves a decision to the call that the harness will make when it finds its connection broken.
func (c *call) breakOff(ctx context.Context, next decision) error {
	if err := c.turn.admit(ctx, c.to.step, ended); err != nil {
		return err
	}
	c.agent.expectRepeat(next)
	return errBroken
}
