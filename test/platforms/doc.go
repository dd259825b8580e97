// Package platforms runs Turnstead on newer programs than the other suites have: a
// current Docker with the containerd image store, Postgres 18 and MinIO. Run it with
// `make test-platforms`, which installs them and builds the sandbox image.
package platforms
