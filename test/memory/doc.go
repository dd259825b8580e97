// Package memory measures what the services hold in memory: while they move a
// full workspace, and under the heaviest loads that the limits allow.
package memory
