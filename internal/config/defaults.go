package config

import (
	"cmp"
	"maps"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Sizes.
const (
	KiB = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// DefaultImage is the tag that `turnstead image build` makes.
const DefaultImage = "turnstead-sandbox:local"

// vendorModels exist in every config. A file's entry of the same name overrides their keys.
var vendorModels = map[string]*configv1.Model{
	"anthropic": {BaseUrl: "https://api.anthropic.com", ApiKeyEnv: "ANTHROPIC_API_KEY"},
	"openai":    {BaseUrl: "https://api.openai.com/v1", ApiKeyEnv: "OPENAI_API_KEY"},
}

// setDefault fills a field whose zero value is not a choice.
func setDefault[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

// section returns a part of the config, which the file may have left out.
func section[T any](field **T) *T {
	setDefault(field, new(T))
	return *field
}

func applyDefaults(cfg *configv1.Config) {
	cfg.Namespace = cmp.Or(strings.ToLower(cfg.Namespace), "default")
	cfg.DatabaseSchema = cmp.Or(strings.ToLower(cfg.DatabaseSchema), "turnstead")
	setDefault(&cfg.DatabaseMaxConnections, 12)
	applyLimitDefaults(section(&cfg.Checkpoints))
	applyStorageDefaults(cfg.Checkpoints)

	services := section(&cfg.Services)
	setDefault(&services.Gateway, "127.0.0.1:7778")
	setDefault(&services.Queue, "127.0.0.1:7779")
	setDefault(&services.Coordinator, "127.0.0.1:7780")
	setDefault(&services.Sandboxd, "127.0.0.1:7781")
	setDefault(&services.Checkpointd, "127.0.0.1:7782")

	models := map[string]*configv1.Model{}
	maps.Copy(models, cfg.Models)
	for name, vendor := range vendorModels {
		models[name] = cmp.Or(models[name], &configv1.Model{})
		setDefault(&models[name].BaseUrl, vendor.BaseUrl)
		setDefault(&models[name].ApiKeyEnv, vendor.ApiKeyEnv)
	}
	for _, model := range models {
		model.BaseUrl, model.Auth = strings.TrimRight(model.BaseUrl, "/"), strings.ToLower(model.Auth)
	}
	cfg.Models = models

	queue := section(&cfg.Queue)
	setDefault(&queue.MaxConcurrency, 32)
	setDefault(&queue.MaxAttempts, 1)
	setDefault(&queue.LeaseSeconds, 15)
	setDefault(&queue.RetryDelaySeconds, new(30.0))
	setDefault(&queue.TimeoutSeconds, new(4*3600.0))
	setDefault(&queue.StallTimeoutSeconds, new(1800.0))
	setDefault(&queue.MaxQueueDepth, new(int32(1000)))
	setDefault(&queue.PollIntervalSeconds, 1)
	setDefault(&queue.RetentionSeconds, new(24*3600.0))
	setDefault(&queue.EventRetentionSeconds, new(7*24*3600.0))
	setDefault(&queue.MaxEventBytes, 64*MiB)
	setDefault(&queue.QueuePerSession, new(true))
	setDefault(&queue.Notify, new(true))

	if jwt := cfg.GetAuth().GetJwt(); jwt != nil {
		setDefault(&jwt.UserIsolation, new(true))
	}
	gateway := section(&cfg.Gateway)
	setDefault(&gateway.MaxMessageBytes, 1*MiB)
	setDefault(&gateway.MaxMetadataBytes, 64*KiB)
	setDefault(&gateway.MaxAttachmentBytes, 20*MiB)
	for i, origin := range gateway.CorsOrigins {
		gateway.CorsOrigins[i] = strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/"))
	}

	nodes := section(&cfg.Nodes)
	setDefault(&nodes.MaxComputers, 128)
	setDefault(&nodes.NodeLostSeconds, 60)

	applyKubernetesDefaults(section(&cfg.Kubernetes))

	for _, profile := range cfg.Sandboxes {
		applySandboxDefaults(profile)
	}
	for _, c := range Components(cfg) {
		applyComponentDefaults(cfg, c, false)
	}
}

// zero is a number that the file sets to 0.
type zero struct {
	parent protoreflect.Message
	field  protoreflect.FieldDescriptor
	path   string
}

// refuseReplacedZeros keeps a default from silently taking the place of a written 0.
func (r *reader) refuseReplacedZeros() {
	for _, z := range r.zeros {
		if !z.parent.Get(z.field).Equal(z.field.Default()) {
			r.complain(z.path, "cannot be 0: write more, or remove the key for its default")
		}
	}
}
