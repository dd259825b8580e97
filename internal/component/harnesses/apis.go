package harnesses

// API is a protocol through which a harness calls a model. Several harnesses can
// share one. sandboxd's relay has a set of rules for each.
type API struct {
	// Vendor is the name that the AgentOS routes give the provider of its models.
	Vendor string
	// ModelProvider names the entry of `models` that an agent uses by default.
	// Every config has that entry, with BaseURL and KeyVariable as its defaults.
	ModelProvider string
	BaseURL       string
	KeyVariable   string
	// Auth is the default of models.NAME.auth.
	Auth string
	// MaxRequestBytes is the size of the largest request that the vendor takes.
	MaxRequestBytes int64
}

// The APIs that the relay can carry.
var (
	AnthropicMessages = &API{
		Vendor: "Anthropic", ModelProvider: "anthropic", BaseURL: "https://api.anthropic.com", KeyVariable: "ANTHROPIC_API_KEY",
		Auth: "header", MaxRequestBytes: 32 << 20,
	}
	OpenAIResponses = &API{
		Vendor: "OpenAI", ModelProvider: "openai", BaseURL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY",
		Auth: "bearer", MaxRequestBytes: 512 << 20,
	}
)
