// Package helm holds the chart, and the tests of its rendering that `make lint` runs.
package helm
