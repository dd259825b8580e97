-- name: SecretPut :one
INSERT INTO turnstead.secrets (user_id, name, hosts, key_id, sealed, expires_at)
VALUES (@user_id, @name, @hosts, @key_id, @sealed, @expires_at)
ON CONFLICT (user_id, name) DO UPDATE
SET hosts = excluded.hosts, key_id = excluded.key_id, sealed = excluded.sealed, expires_at = excluded.expires_at, updated_at = now()
RETURNING *;

-- name: SecretCountOthers :one
SELECT count(*) FROM turnstead.secrets WHERE user_id = @user_id AND name <> @name;

-- name: SecretFind :many
SELECT * FROM turnstead.secrets WHERE user_id = @user_id AND name = ANY (@names::text[]);

-- name: SecretList :many
SELECT user_id, name, hosts, expires_at, created_at, updated_at FROM turnstead.secrets WHERE user_id = @user_id ORDER BY name;

-- name: SecretDelete :execrows
DELETE FROM turnstead.secrets WHERE user_id = @user_id AND name = @name;

-- name: SecretListUnderOtherKeys :many
SELECT * FROM turnstead.secrets
WHERE key_id <> @key_id AND (user_id, name) > (@after_user::text, @after_name::text)
ORDER BY user_id, name LIMIT 100;

-- name: SecretCountUnderOtherKeys :one
SELECT count(*) FROM turnstead.secrets WHERE key_id <> ALL (@key_ids::bytea[]);

-- Changes no row if the secret has been replaced meanwhile.
-- name: SecretReseal :execrows
UPDATE turnstead.secrets SET key_id = @key_id, sealed = @sealed WHERE user_id = @user_id AND name = @name AND sealed = @was;
