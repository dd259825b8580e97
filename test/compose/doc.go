// Package compose tests docker-compose.yml by running it.
package compose
