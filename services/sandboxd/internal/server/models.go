package server

import (
	"context"

	"github.com/turnstead/turnstead/internal/component/clouds"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/gen/guestv1"
	"github.com/turnstead/turnstead/services/sandboxd/internal/relay"
)

// addModels tells the guest how the agent, and each of its members, reaches its model.
func (g *Guests) addModels(ctx context.Context, req *guestv1.StartTurnRequest) error {
	hasTunnel, err := g.Links.HasTunnel(ctx, req.GetFence().GetComputer())
	if err != nil {
		return err
	}
	own, err := g.wayToModel(ctx, req.GetAgent(), hasTunnel)
	if err != nil {
		return err
	}
	req.ModelKeyEnv, req.Route, req.Model = own.keyVariable, own.route, own.access
	allPlain := relay.IsPlain(own.entry)
	for _, agent := range req.GetAgent().GetMembers() {
		member := req.GetMembers()[agent.GetId()]
		if member == nil {
			continue
		}
		way, err := g.wayToModel(ctx, agent, hasTunnel)
		if err != nil {
			return err
		}
		member.ModelKeyEnv, member.Route, member.Model = way.keyVariable, way.route, way.access
		allPlain = allPlain && relay.IsPlain(way.entry)
	}
	if !hasTunnel && !allPlain {
		req.Agent.Harness += relay.NeedsRoutes
	}
	return nil
}

// wayToModel is what a guest is told of one agent's model.
type wayToModel struct {
	entry *configv1.Model
	// keyVariable is set if the key always comes from one. Otherwise the route says where it is.
	keyVariable string
	route       *guestv1.ModelRoute
	// access has the key itself, and is only for a guest that has no tunnel to the relay.
	access *guestv1.ModelAccess
}

// wayToModel reads no key file and asks no cloud for a computer that has a tunnel. An adopter
// repeats the start of a turn, and a passing failure must not then end hours of work.
func (g *Guests) wayToModel(ctx context.Context, agent *configv1.AgentSpec, hasTunnel bool) (wayToModel, error) {
	name := agent.GetModelProvider()
	entry, err := g.Keyring.Entry(name)
	if err != nil {
		return wayToModel{}, err
	}
	way := wayToModel{entry: entry, route: &guestv1.ModelRoute{Cloud: entry.GetCloud(), Region: entry.GetRegion(), Project: entry.GetProject()}}
	if entry.GetApiKeyEnv() != "" && entry.GetApiKeySecret() == "" {
		way.keyVariable = entry.GetApiKeyEnv()
	} else {
		way.route.Credentials = clouds.CredentialsOf(entry)
	}
	if hasTunnel {
		return way, nil
	}
	// The config's checks do not see the agents that a stored team or workflow names.
	if err := providers.CheckModelOnAgentCore(name, entry); err != nil {
		return wayToModel{}, failure.New(failure.ModelKeyMissing, "%v", err)
	}
	secrets, err := g.Keyring.Secrets(ctx, name)
	if err != nil {
		return wayToModel{}, err
	}
	way.access = relay.HandOver(entry, secrets)
	return way, nil
}
