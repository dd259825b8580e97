// Package chaos runs two processes of each service on real Postgres, Docker and
// both harnesses, injects faults while clients work, and checks the guarantees
// against what the clients and the scripted model saw. docs/internals/testing.md has the commands.
package chaos
