-- The tokens that the relay has counted for each run with a max_tokens_per_run.
-- Only sandboxd writes it.
CREATE TABLE turnstead.spending (
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    run_id uuid NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (session_uid, run_id)
) WITH (fillfactor = 70);
