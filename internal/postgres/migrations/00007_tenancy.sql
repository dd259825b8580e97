-- Oldest version that can use the schema: 4

-- What the relay has counted on each day in UTC, for each user who has a
-- budget. It outlives sessions. Only sandboxd writes it.
CREATE TABLE turnstead.user_spending (
    -- Empty for the runs that have no user.
    user_id text NOT NULL,
    day date NOT NULL,
    tokens bigint NOT NULL,
    -- Millionths of a dollar.
    microdollars bigint NOT NULL,
    PRIMARY KEY (user_id, day)
) WITH (fillfactor = 50);

-- Earlier versions leave it NULL.
ALTER TABLE turnstead.usage ADD COLUMN session_id text;
CREATE INDEX usage_by_user ON turnstead.usage (user_id, ended_at);

-- Divides a row of `usage` among its models. Earlier versions write none.
CREATE TABLE turnstead.model_usage (
    execution_id uuid NOT NULL REFERENCES turnstead.usage ON DELETE CASCADE,
    -- Empty for the part whose model is not known.
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    reasoning_tokens bigint NOT NULL,
    cost_usd double precision NOT NULL,
    PRIMARY KEY (execution_id, model)
);
