CREATE TABLE turnstead.checkpoints (
    id uuid PRIMARY KEY,
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    run_id uuid,
    parent_id uuid,
    root bytea NOT NULL,
    size_bytes bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    published_at timestamptz
);
