// Package store holds sandboxd's own queries, which sqlc generates from queries/.
package store
