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
CREATE INDEX checkpoints_by_pack ON turnstead.checkpoints USING gin (pack_ids) WITH (gin_pending_list_limit = 256);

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
    -- No checkpoint names it, and it will be deleted.
    condemned_at timestamptz,
    -- Its deletion has begun, so nothing can save it.
    deleting boolean NOT NULL DEFAULT false
);
CREATE INDEX packs_by_checkpoint ON turnstead.packs (checkpoint_id);
CREATE INDEX packs_unrecorded ON turnstead.packs (created_at) WHERE size_bytes = 0 AND condemned_at IS NULL;
CREATE INDEX packs_condemned ON turnstead.packs (id) WHERE condemned_at IS NOT NULL;

-- The store that holds the packs. Its marker has the same id.
CREATE TABLE turnstead.store (
    id uuid NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);

-- The next two tables are the collector's work, so it searches for none.
-- Triggers fill them, which covers cascades too.

-- Packs that a checkpoint has stopped naming. Another may still name them.
CREATE TABLE turnstead.released_packs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pack_id bigint NOT NULL
);
CREATE FUNCTION turnstead.release_packs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO turnstead.released_packs (pack_id) SELECT DISTINCT unnest(pack_ids) FROM deleted;
    RETURN NULL;
END $$;
CREATE TRIGGER release_packs AFTER DELETE ON turnstead.checkpoints
REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION turnstead.release_packs();

-- Sessions whose recovery point has moved since the collector last saw them.
CREATE TABLE turnstead.untidy_sessions (
    session_uid uuid PRIMARY KEY REFERENCES turnstead.sessions ON DELETE CASCADE,
    moves bigint NOT NULL DEFAULT 1,
    -- In the future while a collector is at work on it.
    due_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 70);
CREATE INDEX untidy_sessions_by_due ON turnstead.untidy_sessions (due_at);
CREATE FUNCTION turnstead.note_untidy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO turnstead.untidy_sessions AS u (session_uid) VALUES (NEW.session_uid)
    ON CONFLICT (session_uid) DO UPDATE SET moves = u.moves + 1;
    RETURN NULL;
END $$;
CREATE TRIGGER note_untidy AFTER UPDATE OF checkpoint_id ON turnstead.bindings
FOR EACH ROW WHEN (NEW.checkpoint_id IS DISTINCT FROM OLD.checkpoint_id) EXECUTE FUNCTION turnstead.note_untidy();

-- For session_ttl_seconds.
CREATE INDEX sessions_by_use ON turnstead.sessions (updated_at);
