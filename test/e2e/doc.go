// Package e2e tests all five services together, on real Postgres, Docker and
// harnesses. Only the model is scripted.
package e2e
