package gateway

import (
	"google.golang.org/grpc"

	"github.com/turnstead/turnstead/services/gateway/internal/edge"
)

func (s *Service) Routes() []edge.Route { return s.router.Routes() }

func (s *Service) Services() map[string]grpc.ServiceInfo { return s.server.GetServiceInfo() }
