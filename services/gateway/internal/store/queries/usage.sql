-- name: UsageTotals :many
-- With no period, all of a user's executions fall into one, which starts at the epoch.
WITH total AS (
    SELECT coalesce(date_trunc(nullif(@period::text, ''), u.ended_at, 'UTC'), 'epoch')::timestamptz AS period_start, u.user_id,
           count(DISTINCT u.run_id) AS runs, sum(u.input_tokens)::bigint AS input_tokens, sum(u.output_tokens)::bigint AS output_tokens,
           sum(u.cache_read_tokens)::bigint AS cache_read_tokens, sum(u.cache_write_tokens)::bigint AS cache_write_tokens,
           sum(u.reasoning_tokens)::bigint AS reasoning_tokens, sum(u.cost_usd)::float8 AS cost_usd
    FROM turnstead.usage u
    WHERE u.ended_at >= coalesce(sqlc.narg(start_time)::timestamptz, '-infinity')
      AND u.ended_at < coalesce(sqlc.narg(end_time)::timestamptz, 'infinity')
      AND CASE WHEN @user_id::text = '' THEN true ELSE u.user_id = @user_id END
    GROUP BY 1, 2
)
SELECT * FROM total
WHERE CASE WHEN @first_page::boolean THEN true ELSE (period_start, user_id) > (@after_time::timestamptz, @after_user_id::text) END
ORDER BY period_start, user_id
LIMIT @max_rows;
