-- Oldest version that can use the schema: 4

-- A preview or a terminal. Its computer is the row of `computers` that has its uid in
-- place of a session's, so every version counts and destroys it, and none gives it to a run.
CREATE TABLE turnstead.previews (
    uid uuid PRIMARY KEY,
    session_uid uuid NOT NULL REFERENCES turnstead.sessions ON DELETE CASCADE,
    user_id text NOT NULL,
    -- Its key in sandbox.previews. Empty for a terminal.
    name text NOT NULL,
    -- The checkpoint or run at which it stays.
    pin uuid,
    -- A turnstead.stored.v1.Submission that has only the scope from which its sandbox is resolved.
    submission bytea NOT NULL,
    columns integer NOT NULL DEFAULT 0,
    rows integer NOT NULL DEFAULT 0,

    -- Gateways write these. It should have a computer until wanted_until, and
    -- each rise of `starts` asks for a failed one to be started again.
    wanted_since timestamptz NOT NULL DEFAULT now(),
    wanted_until timestamptz NOT NULL,
    used_at timestamptz NOT NULL DEFAULT now(),
    starts integer NOT NULL DEFAULT 1,

    -- The lease of the coordinator that writes the rest.
    epoch bigint NOT NULL DEFAULT 0,
    lease_expires_at timestamptz NOT NULL DEFAULT 'epoch',
    generation integer NOT NULL DEFAULT 0,
    -- The turnstead.config.v1.AgentSpec of its computer, and the checkpoint that this holds.
    agent bytea,
    shown_id uuid,
    -- turnstead.stored.v1.PreviewReport
    report bytea,

    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (fillfactor = 50);
CREATE INDEX previews_by_session ON turnstead.previews (session_uid);
CREATE UNIQUE INDEX previews_by_name ON turnstead.previews (session_uid, name, coalesce(pin, session_uid)) WHERE name <> '';
CREATE INDEX previews_wanted ON turnstead.previews (wanted_until);

CREATE FUNCTION turnstead.retire_preview() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE turnstead.computers SET retired_at = now() WHERE session_uid = OLD.uid AND retired_at IS NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER retire_preview AFTER DELETE ON turnstead.previews FOR EACH ROW EXECUTE FUNCTION turnstead.retire_preview();

-- The checkpoint that a pin names in a session: as wherever a request names one. With no
-- pin, it is the savepoint of the session's live run, or else the recovery point.
CREATE FUNCTION turnstead.preview_target(session uuid, pin uuid) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN pin IS NULL THEN (
        SELECT coalesce(s.checkpoint_id, b.checkpoint_id)
        FROM turnstead.bindings b LEFT JOIN turnstead.savepoints s ON s.run_id = b.run_id WHERE b.session_uid = session
    ) ELSE (
        SELECT c.id FROM turnstead.checkpoints c
        WHERE c.session_uid = session AND (
            c.published_at IS NOT NULL AND pin IN (c.id, c.run_id)
            OR c.savepoint AND c.id = pin
            OR c.id = (SELECT s.checkpoint_id FROM turnstead.savepoints s JOIN turnstead.runs r ON r.id = s.run_id
                       WHERE s.run_id = pin AND r.status <> 'completed'))
        ORDER BY c.savepoint DESC, c.created_at DESC LIMIT 1
    ) END
$$;

CREATE FUNCTION turnstead.is_live_terminal(p turnstead.previews) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT p.name = '' AND EXISTS (SELECT FROM turnstead.computers c WHERE c.session_uid = p.uid AND c.retired_at IS NULL)
$$;

-- Whether a user's limits leave room for a preview. Runs take their places first. The previews that are
-- in use come next, the longest awake first, so two that are both in use never take turns at one place.
-- Among them, a terminal that has its computer goes ahead, since it could not come back.
CREATE FUNCTION turnstead.preview_fits(preview uuid, max_previews integer, max_running integer) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT p.user_id = '' OR (
        SELECT count(*) FROM turnstead.previews o
        WHERE o.user_id = p.user_id AND o.wanted_until > now()
          AND (o.used_at < now() - interval '30 seconds', NOT turnstead.is_live_terminal(o), o.wanted_since, o.uid)
            < (p.used_at < now() - interval '30 seconds', NOT turnstead.is_live_terminal(p), p.wanted_since, p.uid)
    ) < least(max_previews, nullif(max_running, 0) - (
        SELECT count(*) FROM turnstead.tickets t WHERE t.user_id = p.user_id AND t.status IN ('running', 'paused')))
    FROM turnstead.previews p WHERE p.uid = preview
$$;
