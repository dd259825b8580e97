package providers

// Docker makes each computer a container on a Docker engine.
var Docker = &Provider{
	Name:          "docker",
	ApplyDefaults: applyContainerDefaults,
	Check:         checkContainer,
}
