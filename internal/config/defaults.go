package config

import (
	"cmp"
	"strings"

	"github.com/turnstead/turnstead/internal/component"
	"github.com/turnstead/turnstead/internal/component/providers"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

func applyDefaults(cfg *configv1.Config) {
	cfg.Namespace = cmp.Or(strings.ToLower(cfg.Namespace), "default")
	cfg.DatabaseSchema = cmp.Or(strings.ToLower(cfg.DatabaseSchema), "turnstead")
	yamlproto.SetDefault(&cfg.DatabaseMaxConnections, 12)
	yamlproto.SetDefault(&cfg.DatabaseTimeoutSeconds, 10)
	applyCheckpointDefaults(yamlproto.Section(&cfg.Checkpoints))

	services := yamlproto.Section(&cfg.Services)
	yamlproto.SetDefault(&services.Gateway, "127.0.0.1:7778")
	yamlproto.SetDefault(&services.Queue, "127.0.0.1:7779")
	yamlproto.SetDefault(&services.Coordinator, "127.0.0.1:7780")
	yamlproto.SetDefault(&services.Sandboxd, "127.0.0.1:7781")
	yamlproto.SetDefault(&services.Checkpointd, "127.0.0.1:7782")

	applyModelDefaults(cfg)

	queue := yamlproto.Section(&cfg.Queue)
	yamlproto.SetDefault(&queue.MaxConcurrency, 32)
	yamlproto.SetDefault(&queue.MaxAttempts, 1)
	yamlproto.SetDefault(&queue.LeaseSeconds, 15)
	yamlproto.SetDefault(&queue.RetryDelaySeconds, new(30.0))
	yamlproto.SetDefault(&queue.TimeoutSeconds, new(4*3600.0))
	yamlproto.SetDefault(&queue.StallTimeoutSeconds, new(1800.0))
	yamlproto.SetDefault(&queue.MaxQueueDepth, new(int32(1000)))
	yamlproto.SetDefault(&queue.PollIntervalSeconds, 1)
	yamlproto.SetDefault(&queue.RetentionSeconds, new(24*3600.0))
	yamlproto.SetDefault(&queue.EventRetentionSeconds, new(7*24*3600.0))
	yamlproto.SetDefault(&queue.MaxEventBytes, 64*MiB)
	yamlproto.SetDefault(&queue.QueuePerSession, new(true))
	yamlproto.SetDefault(&queue.Notify, new(true))

	if jwt := cfg.GetAuth().GetJwt(); jwt != nil {
		yamlproto.SetDefault(&jwt.UserIsolation, new(true))
		yamlproto.SetDefault(&jwt.UserIdClaim, "sub")
		yamlproto.SetDefault(&jwt.SessionIdClaim, "session_id")
		if len(jwt.ScopesClaim) == 0 {
			jwt.ScopesClaim = []string{"scopes"}
		}
	}
	applyDeliveryDefaults(yamlproto.Section(&cfg.Deliveries))
	applyPreviewDefaults(yamlproto.Section(&cfg.Previews))
	applyConsoleDefaults(cfg)
	gateway := yamlproto.Section(&cfg.Gateway)
	yamlproto.SetDefault(&gateway.MaxMessageBytes, 1*MiB)
	yamlproto.SetDefault(&gateway.MaxMetadataBytes, 64*KiB)
	yamlproto.SetDefault(&gateway.MaxAttachmentBytes, 20*MiB)
	yamlproto.SetDefault(&gateway.FeedRetentionSeconds, 3*24*3600)
	yamlproto.SetDefault(&gateway.MaxWebhooksPerUser, 10)
	yamlproto.SetDefault(&gateway.MaxSchedulesPerUser, 100)
	for i, origin := range gateway.CorsOrigins {
		gateway.CorsOrigins[i] = strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/"))
	}

	quota := yamlproto.Section(&cfg.ComponentQuota)
	yamlproto.SetDefault(&quota.MaxComponents, new(int32(1000)))
	yamlproto.SetDefault(&quota.MaxVersions, new(int32(10_000)))
	yamlproto.SetDefault(&quota.MaxBytes, new(int64(64*MiB)))
	yamlproto.SetDefault(&quota.MaxWarmSeconds, new(30*60.0))

	// key_env stays empty, since only a variable that the file names must be set.
	yamlproto.SetDefault(&yamlproto.Section(&cfg.Secrets).MaxPerUser, 200)
	cache := yamlproto.Section(&cfg.SetupCache)
	yamlproto.SetDefault(&cache.TtlSeconds, new(7*24*3600.0))
	yamlproto.SetDefault(&cache.MaxPerUser, 20)

	nodes := yamlproto.Section(&cfg.Nodes)
	// max_computers stays 0, since its default depends on the node.
	yamlproto.SetDefault(&nodes.NodeLostSeconds, 60)
	yamlproto.SetDefault(&nodes.MaxParkedBytes, new(int64(50*GiB)))

	for _, provider := range providers.All {
		if provider.ApplyConfigDefaults != nil {
			provider.ApplyConfigDefaults(cfg)
		}
	}
	component.ApplyDefaults(cfg)
	yamlproto.SetDefault(&cfg.Checkpoints.MaxBytes, defaultCheckpointBytes(cfg))
}
