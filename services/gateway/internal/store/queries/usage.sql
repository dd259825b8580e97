-- name: UsageTotals :many
-- With no period, all of a user's executions fall into one, which starts at the epoch.
-- An execution with no rows in model_usage counts whole, under no model. One that was
-- recorded without its session takes that of its run, for as long as the run exists.
-- Only one half of the union is run, and each has its own index.
WITH chosen AS (
    SELECT a.* FROM turnstead.usage a
    WHERE @user_id::text = ''
      AND a.ended_at >= coalesce(sqlc.narg(start_time)::timestamptz, '-infinity')
      AND a.ended_at < coalesce(sqlc.narg(end_time)::timestamptz, 'infinity')
    UNION ALL
    SELECT o.* FROM turnstead.usage o
    WHERE @user_id::text <> '' AND o.user_id = @user_id::text
      AND o.ended_at >= coalesce(sqlc.narg(start_time)::timestamptz, '-infinity')
      AND o.ended_at < coalesce(sqlc.narg(end_time)::timestamptz, 'infinity')
), total AS (
    SELECT coalesce(date_trunc(nullif(@period::text, ''), u.ended_at, 'UTC'), 'epoch')::timestamptz AS period_start, u.user_id,
           (CASE WHEN @by_agent::boolean THEN u.component_id ELSE '' END)::text AS agent_id,
           (CASE WHEN @by_session::boolean THEN coalesce(u.session_id, (
               SELECT s.id FROM turnstead.runs r JOIN turnstead.sessions s ON s.uid = r.session_uid WHERE r.id = u.run_id
           ), '') ELSE '' END)::text AS session_id,
           coalesce(m.model, '')::text AS model,
           count(DISTINCT u.run_id) AS runs,
           sum(coalesce(m.input_tokens, u.input_tokens))::bigint AS input_tokens,
           sum(coalesce(m.output_tokens, u.output_tokens))::bigint AS output_tokens,
           sum(coalesce(m.cache_read_tokens, u.cache_read_tokens))::bigint AS cache_read_tokens,
           sum(coalesce(m.cache_write_tokens, u.cache_write_tokens))::bigint AS cache_write_tokens,
           sum(coalesce(m.reasoning_tokens, u.reasoning_tokens))::bigint AS reasoning_tokens,
           sum(coalesce(m.cost_usd, u.cost_usd))::float8 AS cost_usd
    FROM chosen u
    LEFT JOIN turnstead.model_usage m ON @by_model::boolean AND m.execution_id = u.execution_id
    GROUP BY 1, 2, 3, 4, 5
)
SELECT * FROM total
WHERE CASE WHEN @first_page::boolean THEN true
      ELSE (period_start, user_id, agent_id, session_id, model)
         > (@after_time::timestamptz, @after_user_id::text, @after_agent_id::text, @after_session_id::text, @after_model::text) END
ORDER BY period_start, user_id, agent_id, session_id, model
LIMIT @max_rows;
