-- name: InstallationID :one
SELECT id FROM turnstead.installation;

-- Serialises the transactions of this installation that name the same thing.
-- name: InstallationLock :exec
SELECT pg_advisory_xact_lock(hashtextextended(id::text || @name::text, 0)) FROM turnstead.installation;
