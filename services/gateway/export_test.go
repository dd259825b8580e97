package gateway

import (
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/services/gateway/internal/admission"
	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

func (s *Service) Routes() []edge.Route { return s.router.Routes() }

func (s *Service) Services() map[string]grpc.ServiceInfo { return s.server.GetServiceInfo() }

func (s *Service) Gate() *admission.Gate { return s.gate }
