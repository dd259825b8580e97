// Package clouds describes the clouds that serve the vendors' models, and says what
// an entry of `models` means: where its calls go, and which credentials they carry.
//
// The guest imports this package, so it must stay free of the clouds' libraries.
// Those are used by services/sandboxd/internal/keyring.
package clouds

import (
	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// All lists every cloud, in the order in which messages name them.
var All = []*Cloud{Bedrock, Vertex, Foundry, Azure}

// Cloud describes one cloud.
type Cloud struct {
	// Name is the value of models.NAME.cloud.
	Name string
	// API is the one that it serves.
	API *harnesses.API
	// BaseURL returns the default of base_url, or "" if the entry does not say enough.
	BaseURL func(model *configv1.Model) string
	// ModelPrefix is what it puts before the vendor's name for a model.
	ModelPrefix string
	// An entry that names no key uses Identity, or else the key in KeyVariable.
	Identity    *Identity
	KeyVariable string
}

// Identity is sandboxd's own account at a cloud, which the cloud's library finds and renews.
type Identity struct {
	// Title names it in messages.
	Title string
	// Variables are those from which the library reads secrets.
	Variables []string
}

// The identities.
var (
	AWS = &Identity{
		Title: "AWS credentials",
		Variables: []string{
			"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN",
		},
	}
	Google = &Identity{Title: "Google credentials", Variables: []string{"GOOGLE_APPLICATION_CREDENTIALS"}}
)

// The clouds.
var (
	// Bedrock is Amazon Bedrock's Messages API.
	Bedrock = &Cloud{Name: "bedrock", API: harnesses.AnthropicMessages, BaseURL: bedrockURL, ModelPrefix: "anthropic.", Identity: AWS}
	// Vertex is Google's Vertex AI.
	Vertex = &Cloud{Name: "vertex", API: harnesses.AnthropicMessages, BaseURL: vertexURL, Identity: Google}
	// Foundry is Microsoft Foundry.
	Foundry = &Cloud{Name: "foundry", API: harnesses.AnthropicMessages, BaseURL: foundryURL, KeyVariable: "ANTHROPIC_FOUNDRY_API_KEY"}
	// Azure is Azure OpenAI.
	Azure = &Cloud{Name: "azure", API: harnesses.OpenAIResponses, BaseURL: azureURL, KeyVariable: "AZURE_OPENAI_API_KEY"}
)

// Names lists the values of models.NAME.cloud.
func Names() (names []string) {
	for _, c := range All {
		names = append(names, c.Name)
	}
	return names
}

// Of returns an entry's cloud. It returns nil for a vendor's own API or a gateway.
func Of(model *configv1.Model) *Cloud {
	for _, c := range All {
		if c.Name == model.GetCloud() {
			return c
		}
	}
	return nil
}

func bedrockURL(model *configv1.Model) string {
	return around("https://bedrock-mantle.", model.GetRegion(), ".api.aws/anthropic")
}

func vertexURL(model *configv1.Model) string {
	switch region := model.GetRegion(); region {
	case "global":
		return "https://aiplatform.googleapis.com/v1"
	case "us", "eu":
		return around("https://aiplatform.", region, ".rep.googleapis.com/v1")
	default:
		return around("https://", region, "-aiplatform.googleapis.com/v1")
	}
}

func foundryURL(model *configv1.Model) string {
	return around("https://", model.GetResource(), ".services.ai.azure.com/anthropic")
}

func azureURL(model *configv1.Model) string {
	return around("https://", model.GetResource(), ".openai.azure.com/openai/v1")
}

// around joins its arguments, unless name is empty.
func around(before, name, after string) string {
	if name == "" {
		return ""
	}
	return before + name + after
}
