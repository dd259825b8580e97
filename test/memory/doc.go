// Package memory measures what the services hold in memory while they move a full workspace.
package memory
