package clouds

import (
	"maps"
	"slices"
	"strings"

	"github.com/turnstead/turnstead/internal/component/harnesses"
	"github.com/turnstead/turnstead/internal/gen/configv1"
)

// Auths lists the values of models.NAME.auth.
var Auths = []string{"header", "bearer", "api-key"}

// KeyHeaders maps each of Auths to the header that carries the key.
var KeyHeaders = map[string]string{"header": "X-Api-Key", "bearer": "Authorization", "api-key": "Api-Key"}

// AuthOf returns the way in which an entry's credentials are sent to an API: one of Auths.
func AuthOf(model *configv1.Model, api *harnesses.API) string {
	switch {
	case model.GetAuth() != "":
		return model.GetAuth()
	// An AWS signature goes in the same header as a bearer token.
	case IdentityOf(model) != nil, Of(model) == Vertex:
		return "bearer"
	// Azure's older form takes only Entra's tokens as bearer tokens.
	case Of(model) == Azure && strings.Contains(model.GetBaseUrl(), "api-version="):
		return "api-key"
	}
	return api.Auth
}

// IdentityOf returns the identity with which an entry's calls are made, or nil if they carry a key.
func IdentityOf(model *configv1.Model) *Identity {
	cloud := Of(model)
	if cloud == nil || HasSharedKey(model) || model.GetApiKeySecret() != "" {
		return nil
	}
	return cloud.Identity
}

// SecretVariables lists the variables of sandboxd that hold an entry's credentials.
func SecretVariables(model *configv1.Model) []string {
	variables := slices.Sorted(maps.Values(model.GetHeadersEnv()))
	if name := model.GetApiKeyEnv(); name != "" {
		variables = append(variables, name)
	}
	if identity := IdentityOf(model); identity != nil {
		variables = append(variables, identity.Variables...)
	}
	return variables
}

// CredentialsOf says where an entry's credentials come from, in words that fit after "check".
func CredentialsOf(model *configv1.Model) string {
	if name := model.GetApiKeySecret(); name != "" && HasSharedKey(model) {
		return "the user's secret " + name + ", or else " + sharedCredentialsOf(model)
	} else if name != "" {
		return "the user's secret " + name
	}
	return sharedCredentialsOf(model)
}

// HasSharedKey reports whether an entry has a key of the operator's.
func HasSharedKey(model *configv1.Model) bool {
	return model.GetApiKeyEnv() != "" || model.GetApiKeyFile() != ""
}

func sharedCredentialsOf(model *configv1.Model) string {
	if identity := IdentityOf(model); identity != nil {
		return "sandboxd's " + identity.Title
	}
	if path := model.GetApiKeyFile(); path != "" {
		return "the file " + path
	}
	return model.GetApiKeyEnv()
}
