package config

import (
	"fmt"

	"github.com/turnstead/turnstead/internal/component/hosts"
	"github.com/turnstead/turnstead/internal/config/yamlproto"
	"github.com/turnstead/turnstead/internal/gen/configv1"
	"github.com/turnstead/turnstead/internal/webhook"
)

// applyDeliveryDefaults gives a delivery about three days of attempts.
func applyDeliveryDefaults(deliveries *configv1.Deliveries) {
	yamlproto.SetDefault(&deliveries.TimeoutSeconds, 15)
	yamlproto.SetDefault(&deliveries.FirstRetrySeconds, 5)
	yamlproto.SetDefault(&deliveries.MaxAttempts, 12)
	yamlproto.SetDefault(&deliveries.RetentionSeconds, 14*24*3600)
}

// checkWebhooks also rewrites each one's URL and events in one form.
func (r checker) checkWebhooks(cfg *configv1.Config) {
	seen := map[string]bool{}
	for i, hook := range cfg.Webhooks {
		path := fmt.Sprintf("webhooks[%d]", i)
		var err error
		hook.Url, _, err = webhook.ParseURL(hook.Url)
		if err != nil {
			r.Complain(path+".url", "%v", err)
		} else if seen[hook.Url] {
			r.Complain(path+".url", "an earlier webhook has it too: list all its events there")
		}
		seen[hook.Url] = true
		hook.Events, err = webhook.ParseEvents(hook.Events)
		if err != nil {
			r.Complain(path+".events", "%v", err)
		}
		r.CheckVariable(path+".secret_env", hook.SecretEnv)
		if hook.SecretEnv == "" {
			r.Complain(path+".secret_env", "missing: name the variable that holds the signing secret, which `echo whsec_$(openssl rand -base64 32)` makes")
		}
	}
	for i, entry := range cfg.Deliveries.AllowHosts {
		if rule, err := hosts.ParseRule(entry); err != nil || rule.Name != "" {
			r.Complain(fmt.Sprintf("deliveries.allow_hosts[%d]", i), "cannot use %q: write an address or a CIDR range, with an optional port", entry)
		}
	}
}
