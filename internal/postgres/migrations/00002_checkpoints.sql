-- docs/checkpoints.md gives the order in which these rows and the store change.

CREATE TABLE turnstead.checkpoints (
    id uuid PRIMARY KEY,
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    -- What made it. Only a run's has a run_id.
    origin text NOT NULL DEFAULT 'run' CHECK (origin IN ('run', 'import', 'fork')),
    run_id uuid,
    parent_id uuid,
    -- The last import among itself and its ancestors, always of the same
    -- session. Diffs start there, so it is needed for as long as this row is.
    base_id uuid,
    root bytea NOT NULL,
    -- turnstead.stored.v1.Conversations, as the root holds them.
    conversations bytea,
    -- Every object of the tree is in one of these packs.
    pack_ids bigint[] NOT NULL,
    -- The size of its files, and of the packs that its upload wrote.
    size_bytes bigint NOT NULL,
    added_bytes bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    published_at timestamptz
);
CREATE INDEX checkpoints_by_session ON turnstead.checkpoints (session_uid, created_at);
CREATE INDEX checkpoints_unpublished ON turnstead.checkpoints (created_at) WHERE published_at IS NULL;

-- A row is committed before its pack's first byte and deleted after its last,
-- so it outlives its session.
CREATE TABLE turnstead.packs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Its key in the store, which is never used again.
    key text NOT NULL,
    -- The session and the checkpoint whose upload wrote it.
    session_uid uuid NOT NULL,
    checkpoint_id uuid NOT NULL,
    -- Both are 0 until the pack is durable and its checkpoint recorded.
    size_bytes bigint NOT NULL DEFAULT 0,
    objects integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- It was found missing or wrong, so nothing new may be built on it.
    damaged_at timestamptz,
    -- Nothing needs it, and it will be deleted.
    condemned_at timestamptz
);
CREATE INDEX packs_by_checkpoint ON turnstead.packs (checkpoint_id);
CREATE INDEX packs_unrecorded ON turnstead.packs (created_at) WHERE size_bytes = 0 AND condemned_at IS NULL;
CREATE INDEX packs_unusable ON turnstead.packs (id) WHERE damaged_at IS NOT NULL OR condemned_at IS NOT NULL;
