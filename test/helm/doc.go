// Package helm installs the chart on a real cluster, and uses it. `make test-helm` runs it.
package helm
