-- Oldest version that can use the schema: 4

-- Where a session was forked. A row goes with either of its two sessions, and earlier versions write none.
CREATE TABLE turnstead.forks (
    session_uid uuid PRIMARY KEY REFERENCES turnstead.sessions ON DELETE CASCADE,
    origin_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    -- The origin's checkpoint, which may no longer be kept.
    checkpoint_id uuid NOT NULL
);
CREATE INDEX forks_by_origin ON turnstead.forks (origin_uid);
