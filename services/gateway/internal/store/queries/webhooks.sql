-- name: WebhookGet :one
SELECT * FROM turnstead.webhooks WHERE id = $1;

-- name: WebhookCount :one
SELECT count(*)::integer FROM turnstead.webhooks WHERE user_id = @user_id::text;

-- name: WebhookCreate :one
INSERT INTO turnstead.webhooks (id, user_id, url, events, key) VALUES (@id, @user_id::text, @url, @events, @key) RETURNING *;

-- name: WebhookConfigure :exec
INSERT INTO turnstead.webhooks (id, url, events) VALUES (@id, @url, @events) ON CONFLICT (id) DO UPDATE SET events = excluded.events;

-- Their deliveries stay until they expire, in case the config file gets them back.
-- name: WebhookUnconfigure :exec
DELETE FROM turnstead.webhooks WHERE user_id IS NULL AND id <> ALL (@kept::uuid[]);

-- name: WebhookList :many
SELECT * FROM turnstead.webhooks w
WHERE CASE WHEN @user_id::text = '' THEN w.user_id IS NOT NULL OR @with_config::boolean ELSE w.user_id = @user_id END
  AND (w.created_at, w.id) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY w.created_at DESC, w.id DESC LIMIT @max_rows;

-- name: WebhookUpdate :one
UPDATE turnstead.webhooks
SET url = coalesce(nullif(@url::text, ''), url), events = coalesce(@events::text[], events), disabled = coalesce(sqlc.narg(disabled)::boolean, disabled)
WHERE id = @id RETURNING *;

-- name: WebhookRotate :one
UPDATE turnstead.webhooks SET old_key = key, old_key_until = now() + interval '1 day', key = @key WHERE id = @id RETURNING *;

-- name: WebhookDelete :exec
WITH webhook AS (DELETE FROM turnstead.webhooks w WHERE w.id = @id)
DELETE FROM turnstead.deliveries d WHERE d.webhook_id = @id;

-- name: DeliveryList :many
SELECT * FROM turnstead.deliveries d
WHERE d.webhook_id = @webhook_id AND CASE WHEN @status::text = '' THEN true ELSE d.status = @status END
  AND (d.created_at, d.id) < (CASE WHEN @first_page::boolean THEN 'infinity' ELSE @after_time::timestamptz END, @after_id::uuid)
ORDER BY d.created_at DESC, d.id DESC LIMIT @max_rows;

-- name: DeliveryReplay :execrows
UPDATE turnstead.deliveries d SET status = 'pending', attempts = 0, next_at = now()
WHERE d.webhook_id = @webhook_id AND CASE WHEN sqlc.narg(id)::uuid IS NULL THEN d.status = 'failed' ELSE d.id = sqlc.narg(id) END;

-- A lane is a user, or an endpoint of the config file. A gateway takes only those of the config file that it has the key of.
-- name: DeliveryClaim :one
WITH due AS (
    SELECT d.id, w.url, w.key, CASE WHEN w.old_key_until > now() THEN w.old_key END::bytea AS old_key,
           coalesce('user ' || w.user_id, w.id::text)::text AS lane
    FROM turnstead.deliveries d JOIN turnstead.webhooks w ON w.id = d.webhook_id
    WHERE d.next_at <= now() AND NOT w.disabled AND (w.user_id IS NOT NULL OR w.id = ANY (@configured::uuid[]))
      AND coalesce('user ' || w.user_id, w.id::text) <> ALL (@full_lanes::text[])
    ORDER BY d.next_at LIMIT 1 FOR UPDATE OF d SKIP LOCKED
)
UPDATE turnstead.deliveries d
SET attempts = d.attempts + 1, attempted_at = clock_timestamp(), next_at = now() + make_interval(secs => @lost_seconds::float8)
FROM due WHERE d.id = due.id
RETURNING sqlc.embed(d), due.url, due.key, due.old_key, due.lane;

-- It changes nothing if the delivery has been replayed or claimed again meanwhile.
-- name: DeliveryFinish :exec
UPDATE turnstead.deliveries
SET status = @status, response_status = @response_status, error = @error,
    next_at = CASE WHEN @status = 'pending' THEN now() + make_interval(secs => @retry_seconds::float8) END
WHERE id = @id AND attempts = @attempts AND attempted_at = @attempted_at;

-- The deliveries of an endpoint that is off or gone have no time, so that claims do not read them again and again.
-- name: DeliveryHold :exec
UPDATE turnstead.deliveries d SET next_at = NULL
WHERE d.next_at <= now() AND NOT EXISTS (SELECT FROM turnstead.webhooks w WHERE w.id = d.webhook_id AND NOT w.disabled FOR SHARE);

-- name: DeliveryRelease :exec
UPDATE turnstead.deliveries SET next_at = now() WHERE webhook_id = @webhook_id AND status = 'pending' AND next_at IS NULL;

-- name: DeliveryExpire :execrows
DELETE FROM turnstead.deliveries WHERE id IN (
    SELECT d.id FROM turnstead.deliveries d WHERE d.created_at < now() - make_interval(secs => @seconds::float8) AND d.next_at IS NULL LIMIT @max_rows);
