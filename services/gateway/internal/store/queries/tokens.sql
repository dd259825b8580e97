-- name: TokenKey :one
SELECT key FROM turnstead.token_key;
