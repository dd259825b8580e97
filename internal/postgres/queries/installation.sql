-- name: InstallationID :one
SELECT id FROM turnstead.installation;
