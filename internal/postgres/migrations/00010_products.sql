-- Oldest version that can use the schema: 4

-- Triggers keep the sessions' totals, the feed and the deliveries. So each changes in the
-- very transaction that changes its run, whichever release runs that transaction.

ALTER TABLE turnstead.sessions
    -- That of its first open run, or `idle`.
    ADD COLUMN status text NOT NULL DEFAULT 'idle',
    ADD COLUMN last_run_id uuid,
    ADD COLUMN last_run_status text NOT NULL DEFAULT '',
    ADD COLUMN cost_usd double precision NOT NULL DEFAULT 0,
    -- The likes of the tool calls that need no approval.
    ADD COLUMN allowed_calls text[] NOT NULL DEFAULT '{}';

CREATE FUNCTION turnstead.session_status(session uuid) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT t.status FROM turnstead.tickets t WHERE t.session_uid = session AND t.ended_at IS NULL ORDER BY t.session_seq LIMIT 1), 'idle')
$$;

UPDATE turnstead.sessions s
SET status = turnstead.session_status(s.uid), last_run_id = r.id, last_run_status = r.status, cost_usd = coalesce(spent.cost_usd, 0)
FROM turnstead.runs r LEFT JOIN (
    SELECT r.session_uid, sum(u.cost_usd) AS cost_usd FROM turnstead.usage u JOIN turnstead.runs r ON r.id = u.run_id GROUP BY r.session_uid
) AS spent ON spent.session_uid = r.session_uid
WHERE r.session_uid = s.uid AND r.session_seq = s.last_seq;

CREATE FUNCTION turnstead.add_cost() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE turnstead.sessions SET cost_usd = cost_usd + NEW.cost_usd WHERE uid = (SELECT session_uid FROM turnstead.runs WHERE id = NEW.run_id);
    RETURN NULL;
END $$;
CREATE TRIGGER add_cost AFTER INSERT ON turnstead.usage FOR EACH ROW WHEN (NEW.cost_usd > 0) EXECUTE FUNCTION turnstead.add_cost();

-- Ids are drawn in one order and committed in another, so a reader that went by them would miss
-- rows. A gateway gives committed rows their position instead, one batch at a time.
CREATE TABLE turnstead.feed (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    position bigint,
    type text NOT NULL,
    session_id text NOT NULL,
    run_id uuid,
    user_id text NOT NULL,
    component_id text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX feed_unplaced ON turnstead.feed (id) WHERE position IS NULL;
CREATE INDEX feed_by_position ON turnstead.feed (position) WHERE position IS NOT NULL;

-- One row, with the last position that was given out.
CREATE TABLE turnstead.feed_head (
    newest bigint NOT NULL DEFAULT 0,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
) WITH (fillfactor = 10);
INSERT INTO turnstead.feed_head DEFAULT VALUES;

-- Each gateway writes the endpoints of its config file here when it starts.
CREATE TABLE turnstead.webhooks (
    id uuid PRIMARY KEY,
    -- NULL for one of the config file, which is told of every user's runs.
    user_id text,
    url text NOT NULL,
    events text[] NOT NULL,
    -- NULL for one of the config file, whose key is in a variable.
    key bytea,
    -- The key before the last rotation, and when it stops being used.
    old_key bytea,
    old_key_until timestamptz,
    disabled boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX webhooks_by_user ON turnstead.webhooks (user_id);

-- A delivery outlives its session. It has no foreign key to its webhook, since
-- the deletion of that must never fail the transaction that ends a run.
CREATE TABLE turnstead.deliveries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    webhook_id uuid NOT NULL,
    type text NOT NULL,
    run_id uuid NOT NULL,
    session_id text NOT NULL,
    user_id text NOT NULL,
    component_id text NOT NULL,
    status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed')),
    attempts integer NOT NULL DEFAULT 0,
    -- While an attempt is under way, this is when it counts as lost.
    next_at timestamptz DEFAULT now(),
    attempted_at timestamptz,
    response_status integer NOT NULL DEFAULT 0,
    error text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX deliveries_due ON turnstead.deliveries (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX deliveries_by_webhook ON turnstead.deliveries (webhook_id, created_at, id);
CREATE INDEX deliveries_by_age ON turnstead.deliveries (created_at);

-- Whoever changes a run holds its session's lock.
CREATE FUNCTION turnstead.note_run() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    session record;
    change text := 'run.' || NEW.status;
BEGIN
    UPDATE turnstead.sessions s
    SET status = turnstead.session_status(s.uid),
        last_run_id = CASE WHEN NEW.session_seq = s.last_seq THEN NEW.id ELSE s.last_run_id END,
        last_run_status = CASE WHEN NEW.session_seq = s.last_seq THEN NEW.status ELSE s.last_run_status END
    WHERE s.uid = NEW.session_uid RETURNING s.id, s.user_id, s.component_id INTO session;
    INSERT INTO turnstead.feed (type, session_id, run_id, user_id, component_id) VALUES (change, session.id, NEW.id, session.user_id, session.component_id);
    IF NEW.status NOT IN ('pending', 'running') THEN
        INSERT INTO turnstead.deliveries (webhook_id, type, run_id, session_id, user_id, component_id)
        SELECT w.id, change, NEW.id, session.id, session.user_id, session.component_id
        FROM turnstead.webhooks w WHERE (w.user_id IS NULL OR w.user_id = session.user_id) AND change = ANY (w.events);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER note_new_run AFTER INSERT ON turnstead.runs FOR EACH ROW EXECUTE FUNCTION turnstead.note_run();
CREATE TRIGGER note_run AFTER UPDATE OF status ON turnstead.runs
FOR EACH ROW WHEN (NEW.status <> OLD.status) EXECUTE FUNCTION turnstead.note_run();

CREATE FUNCTION turnstead.note_session() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    session record := CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
BEGIN
    IF session.component_type <> 'setup' THEN
        INSERT INTO turnstead.feed (type, session_id, user_id, component_id) VALUES (TG_ARGV[0], session.id, session.user_id, session.component_id);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER note_created AFTER INSERT ON turnstead.sessions FOR EACH ROW EXECUTE FUNCTION turnstead.note_session('session.created');
CREATE TRIGGER note_deleted AFTER DELETE ON turnstead.sessions FOR EACH ROW EXECUTE FUNCTION turnstead.note_session('session.deleted');
-- An edit, an import or a rewind. A submission has an item of its own.
CREATE TRIGGER note_updated AFTER UPDATE OF updated_at ON turnstead.sessions
FOR EACH ROW WHEN (NEW.last_seq = OLD.last_seq) EXECUTE FUNCTION turnstead.note_session('session.updated');

CREATE TABLE turnstead.schedules (
    id uuid PRIMARY KEY,
    user_id text NOT NULL,
    -- turnstead.stored.v1.Schedule
    definition bytea NOT NULL,
    -- NULL while it is paused.
    next_at timestamptz,
    -- Other gateways leave a due schedule alone until then.
    claimed_until timestamptz NOT NULL DEFAULT now(),
    last_at timestamptz,
    last_error text NOT NULL DEFAULT '',
    last_run_id uuid,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX schedules_due ON turnstead.schedules (next_at);
CREATE INDEX schedules_by_user ON turnstead.schedules (user_id, created_at);

-- One row. The gateways seal the tokens of sessions with it, together with any secret of `auth`.
CREATE TABLE turnstead.token_key (
    key bytea NOT NULL DEFAULT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()),
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO turnstead.token_key DEFAULT VALUES;

-- Metadata is stored within protobuf messages, which every release writes alike. The next
-- three functions let a list be filtered by it, with no second copy to keep up to date.
CREATE FUNCTION turnstead.read_varint(message bytea, INOUT at integer, OUT number numeric) LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    weight numeric := 1;
BEGIN
    number := 0;
    LOOP
        number := number + (get_byte(message, at) & 127) * weight;
        weight := weight * 128;
        at := at + 1;
        EXIT WHEN get_byte(message, at - 1) < 128;
    END LOOP;
END $$;

-- Returns the values of one field of a message, whose type is a message too.
CREATE FUNCTION turnstead.submessages(message bytea, field integer) RETURNS SETOF bytea LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    place integer := 0;
    tag integer;
    size numeric;
BEGIN
    WHILE place < length(message) LOOP
        SELECT * INTO place, tag FROM turnstead.read_varint(message, place);
        -- The tag's lowest bits say what follows: 8 bytes, 4 bytes, a varint, or a length and so many bytes.
        IF tag & 7 IN (1, 5) THEN
            place := place + CASE tag & 7 WHEN 1 THEN 8 ELSE 4 END;
            CONTINUE;
        END IF;
        SELECT * INTO place, size FROM turnstead.read_varint(message, place);
        CONTINUE WHEN tag & 7 = 0;
        IF tag >> 3 = field THEN
            RETURN NEXT substring(message FROM place + 1 FOR size::integer);
        END IF;
        place := place + size::integer;
    END LOOP;
END $$;

-- Reports whether the Struct in a message's field has so many of these encoded entries. The search
-- for their bytes comes first, since it rules out most rows at little cost.
CREATE FUNCTION turnstead.has_entries(message bytea, field integer, entries bytea[], wanted integer) RETURNS boolean LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT CASE WHEN (SELECT count(*) FROM unnest(entries) AS entry WHERE position(entry IN message) > 0) < wanted THEN false
    ELSE (SELECT count(*) FROM turnstead.submessages(message, field) AS struct, turnstead.submessages(struct, 1) AS entry WHERE entry = ANY (entries)) = wanted END
$$;
