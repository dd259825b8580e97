// Package clients runs one list of scenarios with the Go, TypeScript and Python clients, against the real services.
// The last two are built, and installed outside the checkout. Their sides are in sdk/*/test*.
package clients
