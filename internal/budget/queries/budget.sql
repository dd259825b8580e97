-- name: SpendingSum :one
-- The periods go by the database's clock, so that every replica agrees on them.
WITH start AS (
    SELECT (now() AT TIME ZONE 'UTC')::date AS day,
           date_trunc('week', now() AT TIME ZONE 'UTC')::date AS week,
           date_trunc('month', now() AT TIME ZONE 'UTC')::date AS month
)
SELECT now()::timestamptz AS now,
       coalesce(sum(s.tokens) FILTER (WHERE s.day >= start.day), 0)::bigint AS day_tokens,
       coalesce(sum(s.microdollars) FILTER (WHERE s.day >= start.day), 0)::bigint AS day_microdollars,
       coalesce(sum(s.tokens) FILTER (WHERE s.day >= start.week), 0)::bigint AS week_tokens,
       coalesce(sum(s.microdollars) FILTER (WHERE s.day >= start.week), 0)::bigint AS week_microdollars,
       coalesce(sum(s.tokens) FILTER (WHERE s.day >= start.month), 0)::bigint AS month_tokens,
       coalesce(sum(s.microdollars) FILTER (WHERE s.day >= start.month), 0)::bigint AS month_microdollars
FROM start JOIN turnstead.user_spending s ON s.user_id = @user_id AND s.day >= least(start.week, start.month);

-- name: SpendingAdd :exec
INSERT INTO turnstead.user_spending AS s (user_id, day, tokens, microdollars)
VALUES (@user_id, (sqlc.arg(began)::timestamptz AT TIME ZONE 'UTC')::date, @tokens, @microdollars)
ON CONFLICT (user_id, day) DO UPDATE SET tokens = s.tokens + excluded.tokens, microdollars = s.microdollars + excluded.microdollars;
