package api

import (
	"context"

	"github.com/turnstead/turnstead/internal/failure"
	"github.com/turnstead/turnstead/internal/gen/coordinatorv1"
	apiv1 "github.com/turnstead/turnstead/pkg/api/v1"
	"github.com/turnstead/turnstead/services/gateway/internal/auth"
	"github.com/turnstead/turnstead/services/gateway/internal/store"
)

type computers struct {
	apiv1.UnimplementedComputerServiceServer
	*Backend
}

func (s computers) RetireComputer(ctx context.Context, req *apiv1.RetireComputerRequest) (*apiv1.RetireComputerResponse, error) {
	session, err := s.findSession(ctx, req.GetSessionId(), auth.SessionsWrite)
	if err != nil {
		return nil, err
	}
	response, err := callPeer(ctx, s.Coordinator.RetireComputer, &coordinatorv1.RetireComputerRequest{SessionUid: session.UID.String()})
	return &apiv1.RetireComputerResponse{Retired: response.GetRetired()}, err
}

func (s computers) SweepWarm(ctx context.Context, req *apiv1.SweepWarmRequest) (*apiv1.SweepWarmResponse, error) {
	response, err := callPeer(ctx, s.Coordinator.SweepWarm, &coordinatorv1.SweepWarmRequest{All: req.GetAll(), Disks: req.GetDisks()})
	swept := &apiv1.SweepWarmResponse{Retired: response.GetRetired()}
	if req.GetDisks() {
		swept.RemovedDisks = new(response.GetRemovedDisks())
	}
	return swept, err
}

func (s computers) ListNodes(ctx context.Context, req *apiv1.ListNodesRequest) (*apiv1.ListNodesResponse, error) {
	return store.ListNodes(ctx, s.DB, store.Page{Size: req.GetPageSize(), Token: req.GetPageToken()}, "")
}

func (s computers) ListComputers(ctx context.Context, req *apiv1.ListComputersRequest) (*apiv1.ListComputersResponse, error) {
	return store.ListComputers(ctx, s.DB, store.Page{Size: req.GetPageSize(), Token: req.GetPageToken()})
}

func (s computers) DrainNode(ctx context.Context, req *apiv1.DrainNodeRequest) (*apiv1.Node, error) {
	if _, err := s.node(ctx, req.GetNodeId()); err != nil {
		return nil, err
	}
	if _, err := callPeer(ctx, s.Coordinator.DrainNode, &coordinatorv1.DrainNodeRequest{NodeId: req.GetNodeId(), Draining: !req.GetUndo()}); err != nil {
		return nil, err
	}
	return s.node(ctx, req.GetNodeId())
}

func (s computers) node(ctx context.Context, id string) (*apiv1.Node, error) {
	list, err := store.ListNodes(ctx, s.DB, store.Page{}, id)
	if err != nil {
		return nil, err
	}
	if id == "" || len(list.GetNodes()) == 0 {
		return nil, failure.New(failure.NodeNotFound, "there is no node %q: `turnstead nodes` lists them", id)
	}
	return list.GetNodes()[0], nil
}
