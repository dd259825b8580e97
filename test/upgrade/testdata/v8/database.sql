--
-- PostgreSQL database dump
--


-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: turnstead; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA turnstead;


--
-- Name: add_cost(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.add_cost() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE "turnstead".sessions SET cost_usd = cost_usd + NEW.cost_usd WHERE uid = (SELECT session_uid FROM "turnstead".runs WHERE id = NEW.run_id);
    RETURN NULL;
END $$;


--
-- Name: has_entries(bytea, integer, bytea[], integer); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.has_entries(message bytea, field integer, entries bytea[], wanted integer) RETURNS boolean
    LANGUAGE sql IMMUTABLE STRICT
    AS $$
    SELECT CASE WHEN (SELECT count(*) FROM unnest(entries) AS entry WHERE position(entry IN message) > 0) < wanted THEN false
    ELSE (SELECT count(*) FROM "turnstead".submessages(message, field) AS struct, "turnstead".submessages(struct, 1) AS entry WHERE entry = ANY (entries)) = wanted END
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: previews; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.previews (
    uid uuid NOT NULL,
    session_uid uuid NOT NULL,
    user_id text NOT NULL,
    name text NOT NULL,
    pin uuid,
    submission bytea NOT NULL,
    columns integer DEFAULT 0 NOT NULL,
    rows integer DEFAULT 0 NOT NULL,
    wanted_since timestamp with time zone DEFAULT now() NOT NULL,
    wanted_until timestamp with time zone NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    starts integer DEFAULT 1 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    lease_expires_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    agent bytea,
    shown_id uuid,
    report bytea,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
)
WITH (fillfactor='50');


--
-- Name: is_live_terminal(turnstead.previews); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.is_live_terminal(p turnstead.previews) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT p.name = '' AND EXISTS (SELECT FROM "turnstead".computers c WHERE c.session_uid = p.uid AND c.retired_at IS NULL)
$$;


--
-- Name: note_run(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.note_run() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    session record;
    change text := 'run.' || NEW.status;
BEGIN
    UPDATE "turnstead".sessions s
    SET status = "turnstead".session_status(s.uid),
        last_run_id = CASE WHEN NEW.session_seq = s.last_seq THEN NEW.id ELSE s.last_run_id END,
        last_run_status = CASE WHEN NEW.session_seq = s.last_seq THEN NEW.status ELSE s.last_run_status END
    WHERE s.uid = NEW.session_uid RETURNING s.id, s.user_id, s.component_id INTO session;
    INSERT INTO "turnstead".feed (type, session_id, run_id, user_id, component_id) VALUES (change, session.id, NEW.id, session.user_id, session.component_id);
    IF NEW.status NOT IN ('pending', 'running') THEN
        INSERT INTO "turnstead".deliveries (webhook_id, type, run_id, session_id, user_id, component_id)
        SELECT w.id, change, NEW.id, session.id, session.user_id, session.component_id
        FROM "turnstead".webhooks w WHERE (w.user_id IS NULL OR w.user_id = session.user_id) AND change = ANY (w.events);
    END IF;
    RETURN NULL;
END $$;


--
-- Name: note_session(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.note_session() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    session record := CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
BEGIN
    IF session.component_type <> 'setup' THEN
        INSERT INTO "turnstead".feed (type, session_id, user_id, component_id) VALUES (TG_ARGV[0], session.id, session.user_id, session.component_id);
    END IF;
    RETURN NULL;
END $$;


--
-- Name: note_untidy(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.note_untidy() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO "turnstead".untidy_sessions AS u (session_uid) VALUES (NEW.session_uid)
    ON CONFLICT (session_uid) DO UPDATE SET moves = u.moves + 1;
    RETURN NULL;
END $$;


--
-- Name: preview_fits(uuid, integer, integer); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.preview_fits(preview uuid, max_previews integer, max_running integer) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT p.user_id = '' OR (
        SELECT count(*) FROM "turnstead".previews o
        WHERE o.user_id = p.user_id AND o.wanted_until > now()
          AND (o.used_at < now() - interval '30 seconds', NOT "turnstead".is_live_terminal(o), o.wanted_since, o.uid)
            < (p.used_at < now() - interval '30 seconds', NOT "turnstead".is_live_terminal(p), p.wanted_since, p.uid)
    ) < least(max_previews, nullif(max_running, 0) - (
        SELECT count(*) FROM "turnstead".tickets t WHERE t.user_id = p.user_id AND t.status IN ('running', 'paused')))
    FROM "turnstead".previews p WHERE p.uid = preview
$$;


--
-- Name: preview_target(uuid, uuid); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.preview_target(session uuid, pin uuid) RETURNS uuid
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN pin IS NULL THEN (
        SELECT coalesce(s.checkpoint_id, b.checkpoint_id)
        FROM "turnstead".bindings b LEFT JOIN "turnstead".savepoints s ON s.run_id = b.run_id WHERE b.session_uid = session
    ) ELSE (
        SELECT c.id FROM "turnstead".checkpoints c
        WHERE c.session_uid = session AND (
            c.published_at IS NOT NULL AND pin IN (c.id, c.run_id)
            OR c.savepoint AND c.id = pin
            OR c.id = (SELECT s.checkpoint_id FROM "turnstead".savepoints s JOIN "turnstead".runs r ON r.id = s.run_id
                       WHERE s.run_id = pin AND r.status <> 'completed'))
        ORDER BY c.savepoint DESC, c.created_at DESC LIMIT 1
    ) END
$$;


--
-- Name: read_varint(bytea, integer); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.read_varint(message bytea, INOUT at integer, OUT number numeric) RETURNS record
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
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


--
-- Name: release_packs(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.release_packs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO "turnstead".released_packs (pack_id) SELECT DISTINCT unnest(pack_ids) FROM deleted;
    RETURN NULL;
END $$;


--
-- Name: retire_preview(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.retire_preview() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE "turnstead".computers SET retired_at = now() WHERE session_uid = OLD.uid AND retired_at IS NULL;
    RETURN NULL;
END $$;


--
-- Name: session_status(uuid); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.session_status(session uuid) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce((SELECT t.status FROM "turnstead".tickets t WHERE t.session_uid = session AND t.ended_at IS NULL ORDER BY t.session_seq LIMIT 1), 'idle')
$$;


--
-- Name: submessages(bytea, integer); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.submessages(message bytea, field integer) RETURNS SETOF bytea
    LANGUAGE plpgsql IMMUTABLE STRICT
    AS $$
DECLARE
    place integer := 0;
    tag integer;
    size numeric;
BEGIN
    WHILE place < length(message) LOOP
        SELECT * INTO place, tag FROM "turnstead".read_varint(message, place);
        -- The tag's lowest bits say what follows: 8 bytes, 4 bytes, a varint, or a length and so many bytes.
        IF tag & 7 IN (1, 5) THEN
            place := place + CASE tag & 7 WHEN 1 THEN 8 ELSE 4 END;
            CONTINUE;
        END IF;
        SELECT * INTO place, size FROM "turnstead".read_varint(message, place);
        CONTINUE WHEN tag & 7 = 0;
        IF tag >> 3 = field THEN
            RETURN NEXT substring(message FROM place + 1 FOR size::integer);
        END IF;
        place := place + size::integer;
    END LOOP;
END $$;


--
-- Name: attachments; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.attachments (
    run_id uuid NOT NULL,
    "position" integer NOT NULL,
    data bytea NOT NULL
);


--
-- Name: bindings; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.bindings (
    session_uid uuid NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    holder text,
    lease_expires_at timestamp with time zone,
    phase text DEFAULT 'idle'::text NOT NULL,
    run_id uuid,
    execution_id uuid,
    deadline timestamp with time zone,
    first_event integer DEFAULT 0 NOT NULL,
    resumed boolean DEFAULT false NOT NULL,
    turn integer DEFAULT 0 NOT NULL,
    agent bytea,
    turn_seq bigint DEFAULT 0 NOT NULL,
    deny_at timestamp with time zone,
    decisions bytea,
    generation integer DEFAULT 0 NOT NULL,
    checkpoint_id uuid,
    conversations bytea,
    interrupted uuid,
    unsaved_command uuid,
    resumption bytea,
    CONSTRAINT bindings_check CHECK (((phase = 'idle'::text) = (run_id IS NULL))),
    CONSTRAINT bindings_phase_check CHECK ((phase = ANY (ARRAY['idle'::text, 'claimed'::text, 'started'::text])))
)
WITH (fillfactor='50');


--
-- Name: checkpoints; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.checkpoints (
    id uuid NOT NULL,
    session_uid uuid NOT NULL,
    origin text DEFAULT 'run'::text NOT NULL,
    run_id uuid,
    parent_id uuid,
    base_id uuid,
    root bytea NOT NULL,
    conversations bytea,
    pack_ids bigint[] NOT NULL,
    size_bytes bigint NOT NULL,
    added_bytes bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    published_at timestamp with time zone,
    savepoint boolean DEFAULT false NOT NULL,
    CONSTRAINT checkpoints_origin_check CHECK ((origin = ANY (ARRAY['run'::text, 'import'::text, 'fork'::text])))
);


--
-- Name: component_versions; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.component_versions (
    component_uid uuid NOT NULL,
    version integer NOT NULL,
    published boolean NOT NULL,
    config bytea NOT NULL,
    summary bytea NOT NULL,
    label text NOT NULL,
    notes text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: components; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.components (
    user_id text NOT NULL,
    id text NOT NULL,
    uid uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    metadata bytea,
    current_version integer DEFAULT 0 NOT NULL,
    last_version integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    deleted_at timestamp with time zone,
    CONSTRAINT components_type_check CHECK ((type = ANY (ARRAY['agent'::text, 'team'::text, 'workflow'::text])))
);


--
-- Name: computers; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.computers (
    name text NOT NULL,
    session_uid uuid NOT NULL,
    session_id text NOT NULL,
    generation integer NOT NULL,
    provider text NOT NULL,
    node_id text NOT NULL,
    location text DEFAULT ''::text NOT NULL,
    settings bytea NOT NULL,
    secret bytea NOT NULL,
    incarnation text DEFAULT ''::text NOT NULL,
    warm_until timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    retired_at timestamp with time zone
);


--
-- Name: deliveries; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.deliveries (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    webhook_id uuid NOT NULL,
    type text NOT NULL,
    run_id uuid NOT NULL,
    session_id text NOT NULL,
    user_id text NOT NULL,
    component_id text NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    next_at timestamp with time zone DEFAULT now(),
    attempted_at timestamp with time zone,
    response_status integer DEFAULT 0 NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT deliveries_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'delivered'::text, 'failed'::text])))
);


--
-- Name: ended_logs; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.ended_logs (
    run_id uuid NOT NULL,
    ended_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.events (
    run_id uuid NOT NULL,
    index integer NOT NULL,
    payload bytea NOT NULL
);


--
-- Name: feed; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.feed (
    id bigint NOT NULL,
    "position" bigint,
    type text NOT NULL,
    session_id text NOT NULL,
    run_id uuid,
    user_id text NOT NULL,
    component_id text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: feed_head; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.feed_head (
    newest bigint DEFAULT 0 NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT feed_head_only_row_check CHECK (only_row)
)
WITH (fillfactor='10');


--
-- Name: feed_id_seq; Type: SEQUENCE; Schema: turnstead; Owner: -
--

ALTER TABLE turnstead.feed ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME turnstead.feed_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: forks; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.forks (
    session_uid uuid NOT NULL,
    origin_uid uuid NOT NULL,
    checkpoint_id uuid NOT NULL
);


--
-- Name: installation; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.installation (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT installation_only_row_check CHECK (only_row)
);


--
-- Name: messages; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.messages (
    run_id uuid NOT NULL,
    number integer NOT NULL,
    key text NOT NULL,
    message bytea NOT NULL,
    event_index integer NOT NULL
);


--
-- Name: migrations; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: model_usage; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.model_usage (
    execution_id uuid NOT NULL,
    model text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    reasoning_tokens bigint NOT NULL,
    cost_usd double precision NOT NULL
);


--
-- Name: node_servers; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.node_servers (
    node_id text NOT NULL,
    address text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: nodes; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.nodes (
    id text NOT NULL,
    provider text NOT NULL,
    name text NOT NULL,
    capacity integer NOT NULL,
    draining boolean DEFAULT false NOT NULL
);


--
-- Name: packs; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.packs (
    id bigint NOT NULL,
    key text NOT NULL,
    session_uid uuid NOT NULL,
    checkpoint_id uuid NOT NULL,
    size_bytes bigint DEFAULT 0 NOT NULL,
    objects integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    damaged_at timestamp with time zone,
    condemned_at timestamp with time zone,
    deleting boolean DEFAULT false NOT NULL
);


--
-- Name: packs_id_seq; Type: SEQUENCE; Schema: turnstead; Owner: -
--

ALTER TABLE turnstead.packs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME turnstead.packs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: released_packs; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.released_packs (
    id bigint NOT NULL,
    pack_id bigint NOT NULL
);


--
-- Name: released_packs_id_seq; Type: SEQUENCE; Schema: turnstead; Owner: -
--

ALTER TABLE turnstead.released_packs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME turnstead.released_packs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: runs; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.runs (
    id uuid NOT NULL,
    session_uid uuid NOT NULL,
    session_seq integer NOT NULL,
    status text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    submission bytea NOT NULL,
    outcome bytea,
    event_count integer DEFAULT 0 NOT NULL,
    event_bytes bigint DEFAULT 0 NOT NULL,
    first_event integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    CONSTRAINT runs_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'running'::text, 'paused'::text, 'completed'::text, 'cancelled'::text, 'failed'::text])))
)
WITH (fillfactor='80');


--
-- Name: saved_turns; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.saved_turns (
    run_id uuid NOT NULL,
    turn integer NOT NULL,
    record bytea NOT NULL
);


--
-- Name: savepoints; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.savepoints (
    run_id uuid NOT NULL,
    checkpoint_id uuid NOT NULL,
    first_run_id uuid NOT NULL,
    execution_id uuid,
    event_count integer NOT NULL,
    "position" bytea NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
)
WITH (fillfactor='70');


--
-- Name: schedules; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.schedules (
    id uuid NOT NULL,
    user_id text NOT NULL,
    definition bytea NOT NULL,
    next_at timestamp with time zone,
    claimed_until timestamp with time zone DEFAULT now() NOT NULL,
    last_at timestamp with time zone,
    last_error text DEFAULT ''::text NOT NULL,
    last_run_id uuid,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Name: schema_version; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.schema_version (
    version integer NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT schema_version_only_row_check CHECK (only_row)
);


--
-- Name: secrets; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.secrets (
    user_id text NOT NULL,
    name text NOT NULL,
    hosts text[] NOT NULL,
    key_id bytea NOT NULL,
    sealed bytea NOT NULL,
    expires_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: sessions; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.sessions (
    uid uuid NOT NULL,
    id text NOT NULL,
    component_type text DEFAULT 'agent'::text NOT NULL,
    component_id text NOT NULL,
    user_id text NOT NULL,
    name text NOT NULL,
    details bytea,
    last_seq integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    preparation bytea,
    status text DEFAULT 'idle'::text NOT NULL,
    last_run_id uuid,
    last_run_status text DEFAULT ''::text NOT NULL,
    cost_usd double precision DEFAULT 0 NOT NULL,
    allowed_calls text[] DEFAULT '{}'::text[] NOT NULL
)
WITH (fillfactor='70');


--
-- Name: setup_caches; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.setup_caches (
    session_uid uuid NOT NULL,
    user_id text NOT NULL,
    key bytea NOT NULL,
    details bytea NOT NULL,
    uses bigint DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: spending; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.spending (
    session_uid uuid NOT NULL,
    run_id uuid NOT NULL,
    tokens bigint NOT NULL
)
WITH (fillfactor='70');


--
-- Name: store; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.store (
    id uuid NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT store_only_row_check CHECK (only_row)
);


--
-- Name: tickets; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.tickets (
    run_id uuid NOT NULL,
    session_uid uuid NOT NULL,
    session_seq integer NOT NULL,
    user_id text NOT NULL,
    status text NOT NULL,
    ready boolean NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    max_attempts integer NOT NULL,
    adoptions integer DEFAULT 0 NOT NULL,
    waits integer DEFAULT 0 NOT NULL,
    idempotency_key text,
    available_at timestamp with time zone DEFAULT now() NOT NULL,
    claimed_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    ended_at timestamp with time zone,
    run_priority smallint DEFAULT 0 NOT NULL,
    awaited_provider text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000');


--
-- Name: token_key; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.token_key (
    key bytea DEFAULT (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())) NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT token_key_only_row_check CHECK (only_row)
);


--
-- Name: turns; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.turns (
    session_uid uuid NOT NULL,
    turn integer NOT NULL,
    record bytea NOT NULL
);


--
-- Name: untidy_sessions; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.untidy_sessions (
    session_uid uuid NOT NULL,
    moves bigint DEFAULT 1 NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
)
WITH (fillfactor='70');


--
-- Name: usage; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.usage (
    execution_id uuid NOT NULL,
    run_id uuid NOT NULL,
    user_id text NOT NULL,
    component_id text NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    cache_write_tokens bigint NOT NULL,
    reasoning_tokens bigint NOT NULL,
    cost_usd double precision NOT NULL,
    ended_at timestamp with time zone DEFAULT now() NOT NULL,
    session_id text
);


--
-- Name: user_spending; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.user_spending (
    user_id text NOT NULL,
    day date NOT NULL,
    tokens bigint NOT NULL,
    microdollars bigint NOT NULL
)
WITH (fillfactor='50');


--
-- Name: webhooks; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.webhooks (
    id uuid NOT NULL,
    user_id text,
    url text NOT NULL,
    events text[] NOT NULL,
    key bytea,
    old_key bytea,
    old_key_until timestamp with time zone,
    disabled boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);


--
-- Data for Name: attachments; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.attachments VALUES ('01a2d640-b596-7802-a935-8742155f4b66', 0, '\x73656e74206265666f7265207468652075706772616465');


--
-- Data for Name: bindings; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.bindings VALUES ('0fee77a2-5192-4eab-bbc7-71bea6a93072', 4, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 2, '01a2d640-a4af-7ce4-b341-965c989ebe32', '\x0a300a087072657061726564122430356336333662662d306531312d343134322d613065612d303831343662323265346636', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('a337ed00-9e4a-406d-8481-c71901b10852', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('3bcc284c-3891-4185-a1ef-09aa91631fec', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d640-a94c-77cb-82da-9bd884e170f2', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('a6bc1848-3676-4495-8669-027d6fc677ec', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d640-a95a-7b02-8759-15ccabb473df', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('9043b225-84f4-4ac0-b0bd-1376cc854f27', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('e05e4277-c221-479e-8965-7eeb6f6e85c8', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('31d8b4b4-f131-438f-a904-666e94f192f5', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d640-afee-77ca-a808-65d99e52875e', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('467ba043-b407-4110-baa7-d3eb76ab0729', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d640-b001-708e-a77a-5d385b27167c', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('48fe61da-849a-41fd-aefd-2af2d25ab1f9', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d640-b2d6-76cf-a4ed-2ae25dad6b8e', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('03ba0e27-64d1-44ac-adc0-aff1936ef454', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d640-b2db-7190-9dd3-3409885ffba4', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('d69d666f-bcbf-434d-b109-e2c1ad0d7797', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d640-b55b-7bad-970f-9590e72f6fd6', '\x0a2e0a0668656c706572122430316132643634302d623530302d373734312d393734302d653264363037643964373463', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('aaaec05c-0fd5-4844-a262-1faecb05a431', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a269-7ce1-89e0-7491a75f22aa', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 'import', NULL, NULL, '01a2d640-a269-7ce1-89e0-7491a75f22aa', '\x4204b44b0df73bfc817b0d60f068306d6bf8f899563e600e534dbf02e3270c4b', '\x', '{1}', 25459, 18284, '2022-01-02 11:54:49.836444+00', '2022-01-02 11:54:49.837908+00', false);
INSERT INTO turnstead.checkpoints VALUES ('d55b8a43-c6e3-474a-9a60-5be7e2489be1', 'a337ed00-9e4a-406d-8481-c71901b10852', 'fork', NULL, NULL, NULL, '\x4204b44b0df73bfc817b0d60f068306d6bf8f899563e600e534dbf02e3270c4b', '\x', '{1}', 25459, 0, '2022-01-02 11:54:49.84127+00', '2022-01-02 11:54:49.84127+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a34a-71e4-96c6-dfbd9b65e6d4', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 'run', '01a2d640-a11b-7d3c-9a43-a7730becfb67', '01a2d640-a269-7ce1-89e0-7491a75f22aa', '01a2d640-a269-7ce1-89e0-7491a75f22aa', '\x8fd6eebb85b04a7a9353db278e848899e7b7b4ebb5e2faba84eb45b1978a5628', '\x0a300a087072657061726564122430356336333662662d306531312d343134322d613065612d303831343662323265346636', '{1,2}', 55563, 11499, '2022-01-02 11:54:50.060345+00', '2022-01-02 11:54:50.06204+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a4af-7ce4-b341-965c989ebe32', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 'run', '01a2d640-a35a-7cda-90d0-79a5fa85bd5c', '01a2d640-a34a-71e4-96c6-dfbd9b65e6d4', '01a2d640-a269-7ce1-89e0-7491a75f22aa', '\x49ad00d3e6fb9db3df11e687c32ea7cf73b21a74137858d7bb1cef1f98c61743', '\x0a300a087072657061726564122430356336333662662d306531312d343134322d613065612d303831343662323265346636', '{1,2,3}', 56113, 3756, '2022-01-02 11:54:50.417941+00', '2022-01-02 11:54:50.41953+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a632-7513-932d-cdaf7b63f5e8', '3bcc284c-3891-4185-a1ef-09aa91631fec', 'run', '01a2d640-a4c3-75f9-8403-0c0e03835ecd', NULL, NULL, '\xbf259bd0affc10ecdbd2e2578b14b39519532ae8e55f5c6e2ef118ae9c5eb5c7', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', '{4}', 31203, 11397, '2022-01-02 11:54:50.804847+00', '2022-01-02 11:54:50.806074+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a7c8-75a7-9ff0-202392b7e251', '3bcc284c-3891-4185-a1ef-09aa91631fec', 'run', '01a2d640-a63c-7174-bdd7-52862406ae9e', '01a2d640-a632-7513-932d-cdaf7b63f5e8', NULL, '\x44738d378d8042976a15f131097ab82dc052afdac3e8016123951c9d60810f31', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', '{4,5}', 60595, 22164, '2022-01-02 11:54:51.210224+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a95a-7b02-8759-15ccabb473df', 'a6bc1848-3676-4495-8669-027d6fc677ec', 'fork', NULL, NULL, NULL, '\xbf259bd0affc10ecdbd2e2578b14b39519532ae8e55f5c6e2ef118ae9c5eb5c7', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', '{4}', 31203, 0, '2022-01-02 11:54:51.611407+00', '2022-01-02 11:54:51.606194+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-aadd-74f3-990e-ec9eb31330c9', '9043b225-84f4-4ac0-b0bd-1376cc854f27', 'run', '01a2d640-a95e-7302-b26b-326f6ec1a1a5', NULL, NULL, '\x15223fe93f901bd11ebc72baa18b164b984f89a3c9ea436b6c0b509181f7c6ce', '\x0a2e0a06636c61756465122433613530386133302d633837642d343062352d386365622d306262393262646639366163', '{7}', 52055, 12099, '2022-01-02 11:54:51.999057+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-acd0-7397-bb81-746f07d3f62e', '31d8b4b4-f131-438f-a904-666e94f192f5', 'run', '01a2d640-aae8-75ab-a459-cf1dd7f069a0', NULL, NULL, '\x32b73ca1cfab1555392ed326746fc0de57fbed827f733719cfcc8e820a7fb833', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', '{8}', 68489, 18000, '2022-01-02 11:54:52.497989+00', '2022-01-02 11:54:52.498646+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-ae5f-709c-933b-23c54d3d05dd', '31d8b4b4-f131-438f-a904-666e94f192f5', 'run', '01a2d640-acd7-721a-a079-6ad1e2dc0eca', '01a2d640-acd0-7397-bb81-746f07d3f62e', NULL, '\xd298fe35e22b58113635496f316a150f7ce06dea495216929abc0ee67cbc447f', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', '{8,9}', 75133, 18638, '2022-01-02 11:54:52.896702+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b001-708e-a77a-5d385b27167c', '467ba043-b407-4110-baa7-d3eb76ab0729', 'fork', NULL, NULL, NULL, '\x32b73ca1cfab1555392ed326746fc0de57fbed827f733719cfcc8e820a7fb833', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', '{8}', 68489, 0, '2022-01-02 11:54:53.313567+00', '2022-01-02 11:54:53.301741+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b1ae-7799-91f2-b7441e95f541', 'e05e4277-c221-479e-8965-7eeb6f6e85c8', 'run', '01a2d640-b003-75b4-9b24-68654ebce66f', NULL, NULL, '\xeb0405ed338993063286d0904148604e8a0586cd3cba96376d7a2393c3fdd2df', '\x0a2d0a05636f646578122430316132643634302d623131642d373966312d613639362d386466313438396365336433', '{11}', 66448, 17832, '2022-01-02 11:54:53.744145+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b1e3-7e27-8011-978e797cc9fd', '48fe61da-849a-41fd-aefd-2af2d25ab1f9', 'import', NULL, NULL, '01a2d640-b1e3-7e27-8011-978e797cc9fd', '\xa0e139f42d929e52d583e81fbe0423f899277c2a965a14e21bf3ea7473bab9bc', '\x', '{12}', 3145834, 3754, '2022-01-02 11:54:53.79893+00', '2022-01-02 11:54:53.79893+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b2d6-76cf-a4ed-2ae25dad6b8e', '48fe61da-849a-41fd-aefd-2af2d25ab1f9', 'run', '01a2d640-b1eb-7741-90f4-11a90439c446', '01a2d640-b1e3-7e27-8011-978e797cc9fd', '01a2d640-b1e3-7e27-8011-978e797cc9fd', '\xa0e139f42d929e52d583e81fbe0423f899277c2a965a14e21bf3ea7473bab9bc', '\x', '{12}', 3145834, 0, '2022-01-02 11:54:54.038846+00', '2022-01-02 11:54:54.039776+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b2db-7190-9dd3-3409885ffba4', '03ba0e27-64d1-44ac-adc0-aff1936ef454', 'import', NULL, NULL, '01a2d640-b2db-7190-9dd3-3409885ffba4', '\x417a1ba48c649850fe6e5d944c6fa9cc3e3e0520b28a213ca69c76a75d68ce19', '\x', '{13}', 25, 368, '2022-01-02 11:54:54.044988+00', '2022-01-02 11:54:54.044988+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-b55b-7bad-970f-9590e72f6fd6', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 'run', '01a2d640-b3e9-7d7d-b827-c15e89c50ce7', NULL, NULL, '\x062cedbef239aae17db957b2cb1b3e56f448fef7940a222a6e677fcca1fc1472', '\x0a2e0a0668656c706572122430316132643634302d623530302d373734312d393734302d653264363037643964373463', '{14}', 64291, 0, '2022-01-02 11:54:54.683977+00', '2022-01-02 11:54:54.685072+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-a94c-77cb-82da-9bd884e170f2', '3bcc284c-3891-4185-a1ef-09aa91631fec', 'run', '01a2d640-a7d5-7cfe-92dd-958f35ed0183', '01a2d640-a632-7513-932d-cdaf7b63f5e8', NULL, '\x24f15d0693bff4725f6a2c776ea8a75df62a65a52fbe994a2ec32bfcbc9a3949', '\x0a2e0a06636c61756465122436306139366265372d633330642d343965352d613164632d616232643761386137343363', '{6}', 38811, 12285, '2022-01-02 11:54:51.5988+00', '2022-01-02 11:54:51.59964+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d640-afee-77ca-a808-65d99e52875e', '31d8b4b4-f131-438f-a904-666e94f192f5', 'run', '01a2d640-ae67-769e-bb42-61db94e290e2', '01a2d640-acd0-7397-bb81-746f07d3f62e', NULL, '\xdca02661b2d35d7889c98911084ab246b4bd29b9c7c2e598a1456443b24c8492', '\x0a2d0a05636f646578122430316132643634302d616334372d373938302d616139662d663463313938366563653264', '{10}', 77666, 18772, '2022-01-02 11:54:53.296498+00', '2022-01-02 11:54:53.297225+00', false);


--
-- Data for Name: component_versions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.component_versions VALUES ('1f37406b-5241-4246-b721-260e86a0e2d7', 1, true, '\x0a120a076861726e65737312071a05636f646578', '\x0a0668656c706572120668656c7065722205636f64657832056167656e74', 'first', '', '2022-01-02 11:54:54.303461+00', '2022-01-02 11:54:54.303461+00');
INSERT INTO turnstead.component_versions VALUES ('b36825c2-6e57-4320-af1e-281328cd21ba', 1, true, '\x0a330a07666163746f727912282a260a240a0c696e7075745f736368656d6112142a120a100a047479706512081a066f626a6563740ab7010a05737465707312ad0132aa010a422a400a110a056167656e7412081a0668656c7065720a2b0a0670726f6d707412211a1f4073617920247b7b20696e7075742e7768696368207d7d2076657273696f6e0a642a620a280a07636f6d6d616e64121d1a1b7072696e7466202725732c20666f722025732720222431222024320a360a0461726773122e322c0a181a16247b7b2070726576696f75732e6f7574707574207d7d0a101a0e247b7b20757365725f6964207d7d', '\x0a04666c6f771204666c6f773208776f726b666c6f77480152117b2274797065223a226f626a656374227d6a06737465705f316a06737465705f32', 'first', '', '2022-01-02 11:54:54.30863+00', '2022-01-02 11:54:54.30863+00');
INSERT INTO turnstead.component_versions VALUES ('b36825c2-6e57-4320-af1e-281328cd21ba', 2, true, '\x0a310a057374657073122832260a242a220a200a07636f6d6d616e6412151a136563686f207365636f6e642076657273696f6e', '\x0a04666c6f771204666c6f773208776f726b666c6f776a06737465705f31', '', '', '2022-01-02 11:54:54.311072+00', '2022-01-02 11:54:54.311072+00');


--
-- Data for Name: components; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.components VALUES ('user-1', 'helper', '1f37406b-5241-4246-b721-260e86a0e2d7', 'agent', 'helper', '', NULL, 1, 1, '2022-01-02 11:54:54.302513+00', '2022-01-02 11:54:54.303969+00', NULL);
INSERT INTO turnstead.components VALUES ('user-1', 'flow', 'b36825c2-6e57-4320-af1e-281328cd21ba', 'workflow', 'flow', '', NULL, 2, 2, '2022-01-02 11:54:54.305544+00', '2022-01-02 11:54:54.311277+00', NULL);


--
-- Data for Name: computers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.computers VALUES ('ts-test-p5xls2jvug-8da6e897fbbd42cc9dd1f713e77e0bf4-1', '8da6e897-fbbd-42cc-9dd1-f713e77e0bf4', 'previewed', 1, 'docker', 'ccc14c27776ad1f8', '', '\x', '\x553647414b4a56333343375251325145544f3356364449584e37', '4ZV4GB5JSAWZHK3WZHMX5KV3MJ', NULL, '2022-01-02 11:54:54.056713+00', NULL);
INSERT INTO turnstead.computers VALUES ('ts-test-p5xls2jvug-d69d666fbcbf434db109e2c1ad0d7797-1', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 'flow', 1, 'docker', 'ccc14c27776ad1f8', '', '\x46a8568090a48a37cd6bc652a2b1d6ccd35c9c83c7919637e510661fe22f4fdf', '\x3556365847563432584357444f574c564c374837455248583532', 'ZTJBGTLFFOTE62UQTLXMWTYSZM', '2022-01-02 11:59:54.686518+00', '2022-01-02 11:54:54.319762+00', NULL);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.deliveries VALUES ('43bb38b7-ad32-4348-ac51-a0419d08eccd', 'ecf6bff1-b2c0-4f76-b574-7504868e88f9', 'run.failed', '01a2d640-a63c-7174-bdd7-52862406ae9e', 'claude', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 11:54:51.216733+00');
INSERT INTO turnstead.deliveries VALUES ('b3a642ab-c663-447b-ac2b-645ee33f551a', 'ecf6bff1-b2c0-4f76-b574-7504868e88f9', 'run.failed', '01a2d640-a95e-7302-b26b-326f6ec1a1a5', 'claude-unfinished', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 11:54:52.004097+00');
INSERT INTO turnstead.deliveries VALUES ('a3bda862-fb00-4ae9-b5af-987fd858b5b7', 'ecf6bff1-b2c0-4f76-b574-7504868e88f9', 'run.failed', '01a2d640-acd7-721a-a079-6ad1e2dc0eca', 'codex', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 11:54:52.901247+00');
INSERT INTO turnstead.deliveries VALUES ('2ebfc113-b7df-438c-abd4-227796dffc9c', 'ecf6bff1-b2c0-4f76-b574-7504868e88f9', 'run.failed', '01a2d640-b003-75b4-9b24-68654ebce66f', 'codex-unfinished', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 11:54:53.748558+00');


--
-- Data for Name: ended_logs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', '2022-01-02 11:54:50.06204+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', '2022-01-02 11:54:50.41953+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', '2022-01-02 11:54:50.806074+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', '2022-01-02 11:54:51.213798+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', '2022-01-02 11:54:51.59964+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', '2022-01-02 11:54:52.001886+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', '2022-01-02 11:54:52.498646+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', '2022-01-02 11:54:52.898864+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', '2022-01-02 11:54:53.297225+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', '2022-01-02 11:54:53.746559+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', '2022-01-02 11:54:54.039776+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', '2022-01-02 11:54:54.685072+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d640-b58b-7b66-8511-ffe0c4f592b4', '2022-01-02 11:54:54.738465+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 0, '\x22087072657061726564320c0889cbe3d90610dda0c7d80252020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 1, '\x22087072657061726564320c0889cbe3d90610b5d8d9dd028a02310a05636c6f6e6512284665746368696e6720687474703a2f2f3132372e302e302e313a33333039372f6170702e6769740a');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 2, '\x22087072657061726564320c0889cbe3d90610efacc185038a02520a05636c6f6e651249436865636b6564206f7574207472756e6b203233343236353066336166323038653866636637323463336231356134636232363464643163356620696e202f776f726b73706163650a');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 3, '\x220870726570617265642801320c0889cbe3d9061082a1b4cb0382012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 4, '\x220870726570617265642801320c0889cbe3d90610cfefe1cc0372480a20746f6f6c755f4e584358525655594a34434c5332544d4c4e41585146515248431204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 5, '\x220870726570617265642801320c0889cbe3d90610a6f0e6d20382012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 6, '\x220870726570617265642801320c0889cbe3d90610f4e5efd503820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 7, '\x220870726570617265642801320b088acbe3d90610b688c7147a690a20746f6f6c755f4e584358525655594a34434c5332544d4c4e41585146515248431204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 8, '\x220870726570617265642801320b088acbe3d90610b790c6188201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 9, '\x220870726570617265642801320b088acbe3d90610cb86e1185a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 10, '\x220870726570617265642801320b088acbe3d90610a896e1188201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 11, '\x220870726570617265642801320b088acbe3d90610a4ffca198201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', 12, '\x220870726570617265642801320b088acbe3d9061082d9d51f9a01d5020a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af90112be0110011801222463393465383032642d376338302d343464392d383464332d3836666132623930366163312a6c0a2430316132643634302d613334612d373165342d393663362d646662643962363565366434124038666436656562623835623034613761393335336462323738653834383839396537623762346562623565326661626138346562343562313937386135363238188bb203322430356336333662662d306531312d343134322d613065612d3038313436623232653466361a36099a9999999919194011508d976e120b6a4021fca9f1d24d266a40290e2db29defa72d40314a0c022b8716114039a8c64b3789395b403a0a0a080a0466696c651002');
INSERT INTO turnstead.events VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 0, '\x220870726570617265642801320c088acbe3d9061098f5d7910152020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 1, '\x220870726570617265642801320c088acbe3d90610d6f7939e01c201350a31436f6d6d697474656420776861742077617320756e636f6d6d69747465642c2066696c6573206368616e6765643a20310a1001');
INSERT INTO turnstead.events VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 2, '\x220870726570617265642801320c088acbe3d90610b48888a2018a0189010a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374');
INSERT INTO turnstead.events VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 3, '\x220870726570617265642801320c088acbe3d90610e9b2d2a701c2015e0a5a50757368696e67206530386466346263653362306236303564653562373437333436663639366461346434663435313920746f20666978206f6620687474703a2f2f3132372e302e302e313a33333039372f6170702e6769740a1001');
INSERT INTO turnstead.events VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 4, '\x220870726570617265642801320c088acbe3d90610f888ccc9019a0184040a286530386466346263653362306236303564653562373437333436663639366461346434663435313912001a820312be0110021803222435376634666438382d353738342d343533362d616262632d3439333131346261323637312a6c0a2430316132643634302d613461662d376365342d623334312d39363563393839656265333212403439616430306433653666623964623364663131653638376333326561376366373362323161373431333738353864376262316365663166393863363137343318b1b603322430356336333662662d306531312d343134322d613065612d3038313436623232653466361a36098b6ce7fba9f11e4011b6f3fdd478716a4019d34d62105839024021c74b378941085a40292b8716d9ce77224031ae47e17a14ae094022860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c206067697420616464602069742066697273743a004a4f0a1e687474703a2f2f3132372e302e302e313a33333039372f6170702e67697412036669781a2865303864663462636533623062363035646535623734373334366636393664613464346634353139');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 0, '\x2206636c617564652801320c088acbe3d90610d585aeaf0252020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 1, '\x2206636c617564652801320c088acbe3d90610f2d580e60282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 2, '\x2206636c617564652801320c088acbe3d90610e7f980e60262130a11412066696c652069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 3, '\x2206636c617564652801320c088acbe3d90610bfa594e702724d0a20746f6f6c755f35484c4548513650534433465459585a365650355844424235411204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 4, '\x2206636c617564652801320c088acbe3d906109ea29eec0282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 5, '\x2206636c617564652801320c088acbe3d90610f8f489f102820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 6, '\x2206636c617564652801320c088acbe3d90610f2d3aef6027a6e0a20746f6f6c755f35484c4548513650534433465459585a365650355844424235411204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 7, '\x2206636c617564652801320c088acbe3d90610a2b5d7fa028201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 8, '\x2206636c617564652801320c088acbe3d90610aad9b1fb025a140a125772697474656e20627920636c617564652e');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 9, '\x2206636c617564652801320c088acbe3d90610dbf4b1fb028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 10, '\x2206636c617564652801320c088acbe3d906108ff7cbfc028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', 11, '\x2206636c617564652801320c088acbe3d906108885f481039a01db020a125772697474656e20627920636c617564652e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af00112be0110011801222437616630383965662d633831342d343566322d396164322d3466633363356561616338392a6c0a2430316132643634302d613633322d373531332d393332642d63646166376236336635653812406266323539626430616666633130656364626432653235373862313462333935313935333261653865353566356336653265663131386165396335656235633718e3f301322436306139366265372d633330642d343965352d613164632d6162326437613861373433631a2d093108ac1c5ae41140118a4160e5d01a684021e9263108ac5c64402937894160e550194031b4c876be9f1a0a403a100a0e0a0a636c617564652e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 0, '\x2206636c617564652801320b088bcbe3d906109c93900952020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 1, '\x2206636c617564652801320b088bcbe3d90610e08dca4382012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 2, '\x2206636c617564652801320b088bcbe3d9061098f6a144724c0a20746f6f6c755f53493643364244565147345350365632545a4d584b59523455591204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 3, '\x2206636c617564652801320b088bcbe3d906108ef6d34782012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 4, '\x2206636c617564652801320b088bcbe3d90610e8938c4a820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 5, '\x2206636c617564652801320b088bcbe3d906108eebf5527a6d0a20746f6f6c755f53493643364244565147345350365632545a4d584b59523455591204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', 6, '\x2206636c617564652801320b088bcbe3d90610fdff8c67a20196030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d613633632d373137342d626464372d3532383632343036616539656012350a2430316132643634302d613763382d373561372d396666302d323032333932623765323531120b088bcbe3d90610c083b26518061a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 0, '\x2206636c617564652801320c088bcbe3d90610e5aa8cca0152020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 1, '\x2206636c617564652801320c088bcbe3d90610e8da93840282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 2, '\x2206636c617564652801320c088bcbe3d90610dc92ce8402724e0a20746f6f6c755f4d355236484950544635365356524e42595133525533475946461204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 3, '\x2206636c617564652801320c088bcbe3d90610aec7cd870282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 4, '\x2206636c617564652801320c088bcbe3d9061087f0fd8e02820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 5, '\x2206636c617564652801320c088bcbe3d9061085c78295027a6f0a20746f6f6c755f4d355236484950544635365356524e42595133525533475946461204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 6, '\x2206636c617564652801320c088bcbe3d90610e7cdee98028201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 7, '\x2206636c617564652801320c088bcbe3d90610a9ecee98025a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 8, '\x2206636c617564652801320c088bcbe3d90610f2b0a799028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 9, '\x2206636c617564652801320c088bcbe3d90610bae68e9a028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 6, '\x2205636f6465782801320c088ccbe3d90610a5b3fce5015a080a06577269747465');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 7, '\x2205636f6465782801320c088ccbe3d90610dcbaaae6015a080a066e2062792063');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 8, '\x2205636f6465782801320c088ccbe3d90610c7ccaae6015a070a056f6465782e');
INSERT INTO turnstead.events VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', 0, '\x2205636f6465782801320c088ccbe3d90610c183cccb0252020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', 10, '\x2206636c617564652801320c088bcbe3d90610accff29e029a0188030a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1aa6020a2b0a140a0474616773120c320a0a031a01610a031a01620a130a067469636b65741209110000000000001c4012be0110031805222430633433303334332d373566632d343362612d626532622d3035646266653135383731392a6c0a2430316132643634302d613934632d373763622d383264612d396264383834653137306632124032346631356430363933626666343732356636613263373736656138613735646636326136356135326662653939346132656333326266636263396133393439189baf02322436306139366265372d633330642d343965352d613164632d6162326437613861373433631a36096de7fba9f1d21740113433333333cf6740193108ac1c5a64fb3f2133333333331b654029a4703d0ad7231a4031f2d24d62105800403a100a0e0a0a636c617564652e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 0, '\x2206636c617564652801320c088bcbe3d90610bdd4a4830352020801');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 1, '\x2206636c617564652801320c088bcbe3d9061088c28fb70382012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 2, '\x2206636c617564652801320c088bcbe3d90610d1e1c8b70372580a20746f6f6c755f444545445a3350324f5a414e4a574752504355484e4a334a4e571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 3, '\x2206636c617564652801320c088bcbe3d90610b989d1bd0382012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 4, '\x2206636c617564652801320c088bcbe3d90610b9ba94c203820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 5, '\x2206636c617564652801320c088bcbe3d9061088b6b5c8037a790a20746f6f6c755f444545445a3350324f5a414e4a574752504355484e4a334a4e571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 6, '\x2206636c617564652801320c088bcbe3d9061097b3a2cd03fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 7, '\x2206636c617564652801320b088ccbe3d90610c8c1d801a20195030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d613935652d373330322d623236622d3332366636656331613161356012340a2430316132643634302d616164642d373466332d393930652d656339656233313333306339120a088ccbe3d9061088ff3618071a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 0, '\x2205636f6465782801320b088ccbe3d9061098abf76552020801');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 1, '\x2205636f6465782801320c088ccbe3d90610df97cdcf0182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 2, '\x2205636f6465782801320c088ccbe3d90610ebd5e3d00162080a06412066696c65');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 3, '\x2205636f6465782801320c088ccbe3d9061091d899d101620d0a0b2069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 4, '\x2205636f6465782801320c088ccbe3d90610ee9cdedc0172720a1f63616c6c5f4c5145564d54525253595041484a57565a4f595444445852374612057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 5, '\x2205636f6465782801320c088ccbe3d90610c480b8dd017a720a1f63616c6c5f4c5145564d54525253595041484a57565a4f595444445852374612057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', 3, '\x2205636f6465782801320c088ccbe3d90610a0b6de92037a720a1f63616c6c5f52354434364f4e525645373753494e413647484546493657475812057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', 4, '\x2205636f6465782801320c088ccbe3d9061081d1bfad03a20181030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d616364372d373231612d613037392d3661643165326463306563616012360a2430316132643634302d616535662d373039632d393333622d323363353464336430356464120c088ccbe3d90610f8dfaeac0318041a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 0, '\x2205636f6465782801320b088dcbe3d90610e38ff13152020801');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 1, '\x2205636f6465782801320b088dcbe3d90610fcdda97182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 2, '\x2205636f6465782801320b088dcbe3d90610f39bdc7a72730a1f63616c6c5f474f5a53584c534e48594c364e3336554841464f5a575a57474912057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 3, '\x2205636f6465782801320b088dcbe3d90610f58ecf7b7a730a1f63616c6c5f474f5a53584c534e48594c364e3336554841464f5a575a57474912057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 4, '\x2205636f6465782801320c088dcbe3d90610eaf78185015a050a03457874');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 5, '\x2205636f6465782801320c088dcbe3d906109884ae85015a050a03656e64');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 6, '\x2205636f6465782801320c088dcbe3d90610b194ae85015a050a0365642e');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 7, '\x2205636f6465782801320c088dcbe3d90610b1d8ac870182012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', 8, '\x2205636f6465782801320c088dcbe3d9061088a2a58e019a01f1020a09457874656e6465642e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1aa6020a2b0a140a0474616773120c320a0a031a01610a031a01620a130a067469636b65741209110000000000001c4012be0110031805222432636639643939662d616232342d343864312d383762652d3533613466653739646663662a6c0a2430316132643634302d616665652d373763612d613830382d36356439396535323837356512406463613032363631623264333564373838396339383931313038346162323436623462643239623963376332653539386131343536343433623234633834393218e2de04322430316132643634302d616334372d373938302d616139662d6634633139383665636532641a3609894160e5d02209401185eb51b81e31684019ee7c3f355ebaf93f2146b6f3fdd4486740296abc74931804184031f853e3a59bc4f23f3a0f0a0d0a09636f6465782e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 5, '\x2205636f6465782801320c088dcbe3d9061080fcd5e402a20181030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d623030332d373562342d396232342d3638363534656263653636666012360a2430316132643634302d623161652d373739392d393166322d623734343165393566353431120c088dcbe3d90610e8a7dbe30218051a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 0, '\x2204666c6f772801320c088ecbe3d90610e5a0b2f90152020801');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 1, '\x220668656c7065722801320c088ecbe3d90610bdd9bdf9013a06737465705f31ca0100');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 2, '\x220668656c7065722801320c088ecbe3d90610bf8bb6b4023a06737465705f315a0f0a0d66697273742076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 3, '\x220668656c7065722801320c088ecbe3d90610adc0d6b6023a06737465705f3182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 4, '\x220668656c7065722801320c088ecbe3d90610e0b3aebe023a06737465705f31d2010f0a0d66697273742076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 5, '\x220668656c7065722801320c088ecbe3d90610d2e2b4be023a06737465705f31da01430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 6, '\x2204666c6f772802320c088ecbe3d90610f491b8be023a06737465705f32ca0100');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 7, '\x2204666c6f772802320c088ecbe3d906108eaaaec1023a06737465705f32c2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 8, '\x2204666c6f772802320c088ecbe3d90610a498d6c4023a06737465705f32d2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 9, '\x2204666c6f772802320c088ecbe3d90610efbddec4023a06737465705f32da01270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 10, '\x2204666c6f772803320c088ecbe3d9061084cbd2c7029a0184030a1966697273742076657273696f6e2c20666f7220757365722d31122a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10051aca0112980110011801222435643338326336352d613265362d343363652d396138362d3761333063356234323966612a6c0a2430316132643634302d623535622d376261642d393730662d39353930653732663666643612403036326365646265663233396161653137646239353762326362316233653536663434386665663739343061323232613665363737666363613166633134373218a3f6031a2d09000000000000064011a8c64b37892d694021fa7e6abc7447624029cba145b6f3fd0d4031ba490c022b8700403a0042430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a100542270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 9, '\x2205636f6465782801320c088ccbe3d9061094dce9e70182012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', 10, '\x2205636f6465782801320c088ccbe3d90610adf1efee019a01c3020a115772697474656e20627920636f6465782e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1af00112be0110011801222437633730383163342d656661632d346334312d393931322d3765383764383335313366622a6c0a2430316132643634302d616364302d373339372d626238312d37343666303764336636326512403332623733636131636661623135353533393265643332363734366663306465353766626564383237663733333731396366636338653832306137666238333318899704322430316132643634302d616334372d373938302d616139662d6634633139383665636532641a2d09b6f3fdd478e90f401162105839b4b8684021cdcccccccc66714029e9263108ac9c184031a69bc420b07202403a0f0a0d0a09636f6465782e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', 0, '\x2206636c617564652801320b088ecbe3d90610a09dc00552020801');
INSERT INTO turnstead.events VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', 1, '\x2206636c617564652801320b088ecbe3d9061081aaeb0cc201120a103338363039363138333920323637350a');
INSERT INTO turnstead.events VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', 2, '\x2206636c617564652801320b088ecbe3d90610e4c1b8139a01ef010a103338363039363138333920323637350a12001ad40112990110011801222436323731636536662d643733332d343838332d386666392d6533346339333866376561382a6d0a2430316132643634302d623264362d373663662d613465642d32616532356461643662386512406130653133396634326439323965353264353833653831666265303432336638393932373763326139363561313465323162663365613734373362616239626318ea80c0011a3609986e1283c0ca05401121b0726891bd684019068195438bec134021666666666666344029f6285c8fc2f51d403191ed7c3f355ef03f30003a00');
INSERT INTO turnstead.events VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', 1, '\x2205636f6465782801320c088ccbe3d90610b7f6b1890382012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', 2, '\x2205636f6465782801320c088ccbe3d90610dfc0a7920372720a1f63616c6c5f52354434364f4e525645373753494e413647484546493657475812057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 0, '\x2205636f6465782801320c088dcbe3d90610fcf680fd0152020801');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 1, '\x2205636f6465782801320c088dcbe3d90610b4d685b80282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 2, '\x2205636f6465782801320c088dcbe3d90610e183d2c102727e0a1f63616c6c5f474d35544a52544b4a554e4a59373753484e4559434e4d494a4d12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 3, '\x2205636f6465782801320c088dcbe3d90610e2c0a8c2027a7e0a1f63616c6c5f474d35544a52544b4a554e4a59373753484e4559434e4d494a4d12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 4, '\x2205636f6465782801320c088dcbe3d9061080d0d3ca02fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d640-b58b-7b66-8511-ffe0c4f592b4', 0, '\x2206636c61756465320c088ecbe3d90610c4f9efe002aa01020801');


--
-- Data for Name: feed; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (58, 58, 'session.updated', 'previewed', NULL, 'user-1', 'shown', '2027-01-02 11:54:54.775444+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (59, 59, 'session.updated', 'claude', NULL, 'user-1', 'claude', '2027-01-02 11:54:54.775482+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (60, 60, 'session.updated', 'claude-fork', NULL, 'user-1', 'claude', '2027-01-02 11:54:54.775494+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (61, 61, 'session.updated', 'cloned', NULL, 'user-1', 'prepared', '2027-01-02 11:54:54.775502+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (62, 62, 'session.updated', 'codex', NULL, 'user-1', 'codex', '2027-01-02 11:54:54.77551+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (63, 63, 'session.updated', 'codex-fork', NULL, 'user-1', 'codex', '2027-01-02 11:54:54.77552+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (64, 64, 'session.updated', 'claude-unfinished', NULL, 'user-1', 'claude', '2027-01-02 11:54:54.775525+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (65, 65, 'session.updated', 'codex-unfinished', NULL, 'user-1', 'codex', '2027-01-02 11:54:54.77553+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (66, 66, 'session.updated', 'imported', NULL, 'user-1', 'claude', '2027-01-02 11:54:54.775535+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (67, 67, 'session.updated', 'queued', NULL, 'user-1', 'claude', '2027-01-02 11:54:54.77554+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (68, 68, 'session.updated', 'flow', NULL, 'user-1', 'flow', '2027-01-02 11:54:54.775545+00');


--
-- Data for Name: feed_head; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed_head VALUES (68, true);


--
-- Data for Name: forks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.forks VALUES ('a6bc1848-3676-4495-8669-027d6fc677ec', '3bcc284c-3891-4185-a1ef-09aa91631fec', '01a2d640-a632-7513-932d-cdaf7b63f5e8');
INSERT INTO turnstead.forks VALUES ('467ba043-b407-4110-baa7-d3eb76ab0729', '31d8b4b4-f131-438f-a904-666e94f192f5', '01a2d640-acd0-7397-bb81-746f07d3f62e');


--
-- Data for Name: installation; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.installation VALUES ('2a657868-614e-40f2-ba07-695f8e0094fc', true);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.messages VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', 1, 'N6D4HQRXIV5U2LHEUSEABLH576', '\x53656e74206265666f7265207468652072756e206661696c65642e', 6);
INSERT INTO turnstead.messages VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 1, 'QZHRUXPHJSA3JJ2KWMINBYC7S6', '\x53656e74206265666f7265207468652072756e206661696c65642e', 4);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.migrations VALUES (1, '2022-01-02 11:54:45.985267+00');
INSERT INTO turnstead.migrations VALUES (2, '2022-01-02 11:54:45.985267+00');
INSERT INTO turnstead.migrations VALUES (3, '2022-01-02 11:54:45.985267+00');
INSERT INTO turnstead.migrations VALUES (4, '2022-01-02 11:54:45.985267+00');


--
-- Data for Name: model_usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.model_usage VALUES ('c94e802d-7c80-44d9-84d3-86fa2b906ac1', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('7af089ef-c814-45f2-9ad2-4fc3c5eaac89', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('262fa346-26e5-442a-9c3c-723b8d8164f5', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('0c430343-75fc-43ba-be2b-05dbfe158719', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('3efeb139-8e19-48ba-9973-ab266b616ce7', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('7c7081c4-efac-4c41-9912-7e87d83513fb', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('c797ccb5-431e-487e-97e0-1a82e165cce1', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('2cf9d99f-ab24-48d1-87be-53a4fe79dfcf', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('2b8abe9f-9f7f-4bbe-85d3-0ee53569ec19', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('5d382c65-a2e6-43ce-9a86-7a30c5b429fa', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);


--
-- Data for Name: node_servers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.node_servers VALUES ('ccc14c27776ad1f8', '127.0.0.1:43957', '2022-01-02 11:54:54.690387+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.nodes VALUES ('ccc14c27776ad1f8', 'docker', 'vm', 128, false);


--
-- Data for Name: packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (1, 'packs/0fee77a2-5192-4eab-bbc7-71bea6a93072/aa16ce9c-7ca8-46aa-a8ea-4462bf288106.pack', '0fee77a2-5192-4eab-bbc7-71bea6a93072', '01a2d640-a269-7ce1-89e0-7491a75f22aa', 18284, 50, '2022-01-02 11:54:49.834258+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (2, 'packs/0fee77a2-5192-4eab-bbc7-71bea6a93072/c6970eef-f98a-478b-b2d0-3334d8127d1f.pack', '0fee77a2-5192-4eab-bbc7-71bea6a93072', '01a2d640-a34a-71e4-96c6-dfbd9b65e6d4', 11499, 8, '2022-01-02 11:54:50.058423+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (3, 'packs/0fee77a2-5192-4eab-bbc7-71bea6a93072/7b689b12-b700-4079-8293-4fcd1650ea44.pack', '0fee77a2-5192-4eab-bbc7-71bea6a93072', '01a2d640-a4af-7ce4-b341-965c989ebe32', 3756, 20, '2022-01-02 11:54:50.416187+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (4, 'packs/3bcc284c-3891-4185-a1ef-09aa91631fec/07d3d37e-8600-4c27-a582-ce43f934cc6b.pack', '3bcc284c-3891-4185-a1ef-09aa91631fec', '01a2d640-a632-7513-932d-cdaf7b63f5e8', 11397, 8, '2022-01-02 11:54:50.802747+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (5, 'packs/3bcc284c-3891-4185-a1ef-09aa91631fec/9c6c2ba0-998f-4778-a3e5-3ad7302e025a.pack', '3bcc284c-3891-4185-a1ef-09aa91631fec', '01a2d640-a7c8-75a7-9ff0-202392b7e251', 22164, 10, '2022-01-02 11:54:51.20859+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (6, 'packs/3bcc284c-3891-4185-a1ef-09aa91631fec/d0c614fc-00a0-4dbb-811d-ba4a27676c19.pack', '3bcc284c-3891-4185-a1ef-09aa91631fec', '01a2d640-a94c-77cb-82da-9bd884e170f2', 12285, 8, '2022-01-02 11:54:51.596747+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (7, 'packs/9043b225-84f4-4ac0-b0bd-1376cc854f27/d9cca560-f9dc-413c-a7be-64b1941d2557.pack', '9043b225-84f4-4ac0-b0bd-1376cc854f27', '01a2d640-aadd-74f3-990e-ec9eb31330c9', 12099, 8, '2022-01-02 11:54:51.997493+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (8, 'packs/31d8b4b4-f131-438f-a904-666e94f192f5/bae8c6e4-b7fa-485d-9576-aa71923ce5c7.pack', '31d8b4b4-f131-438f-a904-666e94f192f5', '01a2d640-acd0-7397-bb81-746f07d3f62e', 18000, 10, '2022-01-02 11:54:52.496438+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (9, 'packs/31d8b4b4-f131-438f-a904-666e94f192f5/624e5aa2-f5bd-4e65-81f0-1e4459e5d3b0.pack', '31d8b4b4-f131-438f-a904-666e94f192f5', '01a2d640-ae5f-709c-933b-23c54d3d05dd', 18638, 10, '2022-01-02 11:54:52.895281+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (10, 'packs/31d8b4b4-f131-438f-a904-666e94f192f5/8347b3ab-8eff-4185-ba44-347743ecb87d.pack', '31d8b4b4-f131-438f-a904-666e94f192f5', '01a2d640-afee-77ca-a808-65d99e52875e', 18772, 10, '2022-01-02 11:54:53.294756+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (11, 'packs/e05e4277-c221-479e-8965-7eeb6f6e85c8/b4830101-9973-4bb2-ae0d-5271a76125bf.pack', 'e05e4277-c221-479e-8965-7eeb6f6e85c8', '01a2d640-b1ae-7799-91f2-b7441e95f541', 17832, 10, '2022-01-02 11:54:53.742664+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (12, 'packs/48fe61da-849a-41fd-aefd-2af2d25ab1f9/6d8aa84e-1595-4270-8b6e-749b06a6cbb6.pack', '48fe61da-849a-41fd-aefd-2af2d25ab1f9', '01a2d640-b1e3-7e27-8011-978e797cc9fd', 3754, 37, '2022-01-02 11:54:53.79613+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (13, 'packs/03ba0e27-64d1-44ac-adc0-aff1936ef454/5bb8667d-896e-4a62-b80d-6902949a3348.pack', '03ba0e27-64d1-44ac-adc0-aff1936ef454', '01a2d640-b2db-7190-9dd3-3409885ffba4', 368, 4, '2022-01-02 11:54:54.043251+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (14, 'packs/d69d666f-bcbf-434d-b109-e2c1ad0d7797/bf7ce30e-047c-4187-a1f4-6fe4a299b21c.pack', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', '01a2d640-b547-7932-a26b-770232031aa4', 17115, 9, '2022-01-02 11:54:54.663736+00', NULL, NULL, false);


--
-- Data for Name: previews; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.previews VALUES ('8da6e897-fbbd-42cc-9dd1-f713e77e0bf4', '03ba0e27-64d1-44ac-adc0-aff1936ef454', 'user-1', 'web', NULL, '\x620e0a056167656e74120573686f776e', 0, 0, '2022-01-02 11:54:54.052895+00', '2022-01-02 12:04:54.057708+00', '2022-01-02 11:54:54.057708+00', 1, 1, '2022-01-02 11:54:54.689461+00', 1, '\x3acf030a06646f636b657212177475726e73746561642d73616e64626f783a6c6f63616c1a046e6f6e6521000000000000004028808080801c30800838808080800c40808080800248808080800250808080800488018080808001a201f3020a0377656212eb020adc027065726c202d4d494f3a3a536f636b65743a3a494e4554202d65202724736572766572203d20494f3a3a536f636b65743a3a494e45542d3e6e6577284c6f63616c506f7274203d3e2024454e567b504f52547d2c204c697374656e203d3e2031362c20526575736541646472203d3e2031293b20245349477b504950457d203d202249474e4f5245223b207768696c65202824636c69656e74203d20247365727665722d3e61636365707429207b2028247061746829203d203c24636c69656e743e203d7e206d7b202f285c532a297d3b2031207768696c65203c24636c69656e743e203d7e202f5c532f3b207072696e742024636c69656e742022485454502f312e3020323030204f4b5c725c6e5c725c6e222c206f70656e2846494c452c20223c222c202470617468207c7c2022696e6465782e68746d6c2229203f203c46494c453e203a2028293b20636c6f73652024636c69656e74207d2710c03e210000000000005e40', '01a2d640-b2db-7190-9dd3-3409885ffba4', '\x0801', '2022-01-02 11:54:54.052993+00');


--
-- Data for Name: released_packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.runs VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 1, 'completed', 1, '\x0a244072756e206563686f2074776f203e3e2066696c650a4073617920457874656e6465642e62110a056167656e74120870726570617265648a01300a1e687474703a2f2f3132372e302e302e313a33333039372f6170702e6769741a0367697422066465706c6f792a012e', '\x0a09457874656e6465642e1209457874656e6465642e1a690a20746f6f6c755f4e584358525655594a34434c5332544d4c4e41585146515248431204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222463393465383032642d376338302d343464392d383464332d3836666132623930366163312a6c0a2430316132643634302d613334612d373165342d393663362d646662643962363565366434124038666436656562623835623034613761393335336462323738653834383839396537623762346562623565326661626138346562343562313937386135363238188bb203322430356336333662662d306531312d343134322d613065612d3038313436623232653466364236099a9999999919194011508d976e120b6a4021fca9f1d24d266a40290e2db29defa72d40314a0c022b8716114039a8c64b3789395b40720a0a080a0466696c651002', 13, 1749, 0, '2022-01-02 11:54:49.505168+00', '2022-01-02 11:54:49.722325+00', '2022-01-02 11:54:50.066749+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 2, 'completed', 1, '\x0a0e507573682061206272616e63682e2a0062110a056167656e741208707265706172656492010d0a036669781206457874656e64', '\x0a286530386466346263653362306236303564653562373437333436663639366461346434663435313912286530386466346263653362306236303564653562373437333436663639366461346434663435313922003abe0110021803222435376634666438382d353738342d343533362d616262632d3439333131346261323637312a6c0a2430316132643634302d613461662d376365342d623334312d39363563393839656265333212403439616430306433653666623964623364663131653638376333326561376366373362323161373431333738353864376262316365663166393863363137343318b1b603322430356336333662662d306531312d343134322d613065612d3038313436623232653466364236098b6ce7fba9f11e4011b6f3fdd478716a4019d34d62105839024021c74b378941085a40292b8716d9ce77224031ae47e17a14ae09404a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374720082014f0a1e687474703a2f2f3132372e302e302e313a33333039372f6170702e67697412036669781a2865303864663462636533623062363035646535623734373334366636393664613464346634353139', 5, 582, 0, '2022-01-02 11:54:50.079525+00', '2022-01-02 11:54:50.30544+00', '2022-01-02 11:54:50.423163+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 1, 'completed', 1, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222462333638323563322d366535372d343332302d616631652d323831333238636432316261223a0a0668656c70657212300a06757365722d311001222431663337343036622d353234312d343234362d623732312d3236306538366130653264372a0032120a100a05776869636812071a056669727374', '\x0a1966697273742076657273696f6e2c20666f7220757365722d31121966697273742076657273696f6e2c20666f7220757365722d31222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10053a980110011801222435643338326336352d613265362d343363652d396138362d3761333063356234323966612a6c0a2430316132643634302d623535622d376261642d393730662d39353930653732663666643612403036326365646265663233396161653137646239353762326362316233653536663434386665663739343061323232613665363737666363613166633134373218a3f603422d09000000000000064011a8c64b37892d694021fa7e6abc7447624029cba145b6f3fd0d4031ba490c022b87004072007a430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10057a270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200', 11, 380, 0, '2022-01-02 11:54:54.315215+00', '2022-01-02 11:54:54.522948+00', '2022-01-02 11:54:54.687249+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', '48fe61da-849a-41fd-aefd-2af2d25ab1f9', 1, 'completed', 1, '\x0a990166696e64202e202d6d696e64657074682031202d6e616d65202e61676e6f202d7072756e65202d6f202d747970652064202d7072696e74662027255020256d5c6e27202d6f202d7072696e74662027255020257920256d20256e2025732025544020256c5c6e27202d747970652066202d6578656320636b73756d207b7d205c3b207c204c435f414c4c3d4320736f7274207c20636b73756d2a00620f0a056167656e741206636c61756465', '\x0a103338363039363138333920323637350a22003a990110011801222436323731636536662d643733332d343838332d386666392d6533346339333866376561382a6d0a2430316132643634302d623264362d373663662d613465642d32616532356461643662386512406130653133396634326439323965353264353833653831666265303432336638393932373763326139363561313465323162663365613734373362616239626318ea80c001423609986e1283c0ca05401121b0726891bd684019068195438bec134021666666666666344029f6285c8fc2f51d403191ed7c3f355ef03f68007200', 3, 117, 0, '2022-01-02 11:54:53.804736+00', '2022-01-02 11:54:54.011469+00', '2022-01-02 11:54:54.040943+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', '9043b225-84f4-4ac0-b0bd-1376cc854f27', 1, 'failed', 1, '\x0a494072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636c617564652d756e66696e69736865640a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a790a20746f6f6c755f444545445a3350324f5a414e4a574752504355484e4a334a4e571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d613935652d373330322d623236622d333236663665633161316135603a2a10011801222433656665623133392d386531392d343862612d393937332d616232363662363136636537421b0996438b6ce7fb104011a4703d0ad7c7674021b4c876be9fb26640', 8, 854, 0, '2022-01-02 11:54:51.616561+00', '2022-01-02 11:54:51.812126+00', '2022-01-02 11:54:52.003708+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', '31d8b4b4-f131-438f-a904-666e94f192f5', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620e0a056167656e741205636f646578', '\x1a720a1f63616c6c5f52354434364f4e525645373753494e413647484546493657475812057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d616364372d373231612d613037392d366164316532646330656361603a5010021803222463373937636362352d343331652d343837652d393765302d3161383265313635636365313a2430316132643634302d616165382d373561622d613435392d636631646437663036396130422409fa7e6abc749312401183c0caa145fa664019736891ed7c3ffd3f21ae47e17a14626840', 5, 565, 0, '2022-01-02 11:54:52.503782+00', '2022-01-02 11:54:52.69533+00', '2022-01-02 11:54:52.900878+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', '3bcc284c-3891-4185-a1ef-09aa91631fec', 3, 'completed', 1, '\x0a2a4072756e206563686f2074776f203e3e20636c617564652e7478740a4073617920457874656e6465642e122b0a140a0474616773120c320a0a031a01610a031a01620a130a067469636b65741209110000000000001c40620f0a056167656e741206636c61756465', '\x0a09457874656e6465642e1209457874656e6465642e1a6f0a20746f6f6c755f4d355236484950544635365356524e42595133525533475946461204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110031805222430633433303334332d373566632d343362612d626532622d3035646266653135383731392a6c0a2430316132643634302d613934632d373763622d383264612d396264383834653137306632124032346631356430363933626666343732356636613263373736656138613735646636326136356135326662653939346132656333326266636263396133393439189baf02322436306139366265372d633330642d343965352d613164632d6162326437613861373433634236096de7fba9f1d21740113433333333cf6740193108ac1c5a64fb3f2133333333331b654029a4703d0ad7231a4031f2d24d621058004072100a0e0a0a636c617564652e7478741002', 11, 1432, 0, '2022-01-02 11:54:51.223931+00', '2022-01-02 11:54:51.42375+00', '2022-01-02 11:54:51.60195+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b58b-7b66-8511-ffe0c4f592b4', 'aaaec05c-0fd5-4844-a262-1faecb05a431', 1, 'cancelled', 0, '\x0a1040736179204e6576657220736169642e620f0a056167656e741206636c61756465', '\x3001', 1, 0, 0, '2022-01-02 11:54:54.736606+00', NULL, '2022-01-02 11:54:54.7405+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', '3bcc284c-3891-4185-a1ef-09aa91631fec', 1, 'completed', 1, '\x0a4b407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636c617564652e7478740a40736179205772697474656e20627920636c617564652e620f0a056167656e741206636c61756465', '\x0a125772697474656e20627920636c617564652e12125772697474656e20627920636c617564652e1a6e0a20746f6f6c755f35484c4548513650534433465459585a365650355844424235411204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222437616630383965662d633831342d343566322d396164322d3466633363356561616338392a6c0a2430316132643634302d613633322d373531332d393332642d63646166376236336635653812406266323539626430616666633130656364626432653235373862313462333935313935333261653865353566356336653265663131386165396335656235633718e3f301322436306139366265372d633330642d343965352d613164632d616232643761386137343363422d093108ac1c5ae41140118a4160e5d01a684021e9263108ac5c64402937894160e550194031b4c876be9f1a0a4072100a0e0a0a636c617564652e7478741001', 12, 1556, 0, '2022-01-02 11:54:50.43707+00', '2022-01-02 11:54:50.636111+00', '2022-01-02 11:54:50.809599+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', '31d8b4b4-f131-438f-a904-666e94f192f5', 3, 'completed', 1, '\x0a294072756e206563686f2074776f203e3e20636f6465782e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620e0a056167656e741205636f646578', '\x0a09457874656e6465642e1209457874656e6465642e1a730a1f63616c6c5f474f5a53584c534e48594c364e3336554841464f5a575a57474912057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110031805222432636639643939662d616232342d343864312d383762652d3533613466653739646663662a6c0a2430316132643634302d616665652d373763612d613830382d36356439396535323837356512406463613032363631623264333564373838396339383931313038346162323436623462643239623963376332653539386131343536343433623234633834393218e2de04322430316132643634302d616334372d373938302d616139662d663463313938366563653264423609894160e5d02209401185eb51b81e31684019ee7c3f355ebaf93f2146b6f3fdd4486740296abc74931804184031f853e3a59bc4f23f720f0a0d0a09636f6465782e7478741002', 9, 1017, 0, '2022-01-02 11:54:52.905137+00', '2022-01-02 11:54:53.104524+00', '2022-01-02 11:54:53.298551+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', '3bcc284c-3891-4185-a1ef-09aa91631fec', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a6d0a20746f6f6c755f53493643364244565147345350365632545a4d584b59523455591204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d613633632d373137342d626464372d353238363234303661653965603a5010021803222432363266613334362d323665352d343432612d396333632d3732336238643831363466353a2430316132643634302d613463332d373566392d383430332d306330653033383335656364422409e5d022dbf9fe164011a01a2fdd241e6840197b14ae47e17af43f215c8fc2f528106740', 7, 830, 0, '2022-01-02 11:54:50.816318+00', '2022-01-02 11:54:51.019061+00', '2022-01-02 11:54:51.216343+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 'e05e4277-c221-479e-8965-7eeb6f6e85c8', 1, 'failed', 1, '\x0a484072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636f6465782d756e66696e69736865640a4073746174757320343030620e0a056167656e741205636f646578', '\x1a7e0a1f63616c6c5f474d35544a52544b4a554e4a59373753484e4559434e4d494a4d12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643634302d623030332d373562342d396232342d363836353465626365363666603a2a10011801222432623861626539662d396637662d346262652d383564332d306565353335363965633139421b0979e9263108ac0440111d5a643bdf4f6a40211283c0caa1096a40', 6, 589, 0, '2022-01-02 11:54:53.316288+00', '2022-01-02 11:54:53.530519+00', '2022-01-02 11:54:53.748157+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b596-7802-a935-8742155f4b66', 'aaaec05c-0fd5-4844-a262-1faecb05a431', 2, 'pending', 0, '\x0a214072756e20636174202e61676e6f2f75706c6f6164732f2a2f6e6f74652e7478741a5a0a086e6f74652e747874120a746578742f706c61696e20172a4065623632353263643430303333386165616266643762356433326237383734623164376431656430626536363534666666383337643535316664386332353635620f0a056167656e741206636c61756465800107', NULL, 0, 0, 0, '2022-01-02 11:54:54.745273+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', '31d8b4b4-f131-438f-a904-666e94f192f5', 1, 'completed', 1, '\x0a49407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636f6465782e7478740a40736179205772697474656e20627920636f6465782e620e0a056167656e741205636f646578', '\x0a115772697474656e20627920636f6465782e12115772697474656e20627920636f6465782e1a720a1f63616c6c5f4c5145564d54525253595041484a57565a4f595444445852374612057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110011801222437633730383163342d656661632d346334312d393931322d3765383764383335313366622a6c0a2430316132643634302d616364302d373339372d626238312d37343666303764336636326512403332623733636131636661623135353533393265643332363734366663306465353766626564383237663733333731396366636338653832306137666238333318899704322430316132643634302d616334372d373938302d616139662d663463313938366563653264422d09b6f3fdd478e90f401162105839b4b8684021cdcccccccc66714029e9263108ac9c184031a69bc420b0720240720f0a0d0a09636f6465782e7478741001', 11, 1240, 0, '2022-01-02 11:54:52.010943+00', '2022-01-02 11:54:52.213696+00', '2022-01-02 11:54:52.501089+00');
INSERT INTO turnstead.runs VALUES ('01a2d640-b59f-7d4d-8444-ab8d59317176', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 2, 'pending', 0, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222462333638323563322d366535372d343332302d616631652d323831333238636432316261223a0a0668656c70657212300a06757365722d311001222431663337343036622d353234312d343234362d623732312d3236306538366130653264372a0032120a100a05776869636812071a056669727374', NULL, 0, 0, 0, '2022-01-02 11:54:54.752592+00', NULL, NULL);


--
-- Data for Name: saved_turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: savepoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.savepoints VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', '01a2d640-a7c8-75a7-9ff0-202392b7e251', '01a2d640-a63c-7174-bdd7-52862406ae9e', '262fa346-26e5-442a-9c3c-723b8d8164f5', 6, '\x080110013001', '2022-01-02 11:54:51.212632+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', '01a2d640-aadd-74f3-990e-ec9eb31330c9', '01a2d640-a95e-7302-b26b-326f6ec1a1a5', '3efeb139-8e19-48ba-9973-ab266b616ce7', 7, '\x080110013001', '2022-01-02 11:54:52.000901+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', '01a2d640-ae5f-709c-933b-23c54d3d05dd', '01a2d640-acd7-721a-a079-6ad1e2dc0eca', 'c797ccb5-431e-487e-97e0-1a82e165cce1', 4, '\x080110013001', '2022-01-02 11:54:52.898347+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', '01a2d640-b1ae-7799-91f2-b7441e95f541', '01a2d640-b003-75b4-9b24-68654ebce66f', '2b8abe9f-9f7f-4bbe-85d3-0ee53569ec19', 5, '\x0801100118013001', '2022-01-02 11:54:53.745985+00');


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schedules VALUES ('d2ed8167-0788-4456-a163-976da6be2fe9', 'user-1', '\x0a53221033302039202a202a206d6f6e2d6672692a0d4575726f70652f4265726c696e3204736b69704206636c61756465522240736179205363686564756c6564206265666f72652074686520757067726164652e120c0a06757365722d3118012a00', NULL, '2022-01-02 11:54:50.43244+00', NULL, '', NULL, '2022-01-02 11:54:50.43484+00');


--
-- Data for Name: schema_version; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schema_version VALUES (12, true);


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.secrets VALUES ('user-1', 'git', '{http://127.0.0.1:33097}', '\xa89fa184e327af8d', '\x12ac7fd26df1b55688dff4d0b4b4441be71d69ebd1ec850baffb174e36cd50fd8cfd077932397462e3', NULL, '2022-01-02 11:54:49.497204+00', '2022-01-02 11:54:49.497204+00');


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.sessions VALUES ('03ba0e27-64d1-44ac-adc0-aff1936ef454', 'previewed', 'agent', 'shown', 'user-1', '', NULL, 0, '2022-01-02 11:54:54.045116+00', '2022-01-02 11:54:54.047499+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('a337ed00-9e4a-406d-8481-c71901b10852', 'setup-cache-a337ed00-9e4a-406d-8481-c71901b10852', 'setup', '(setup)', 'user-1', '', NULL, 0, '2022-01-02 11:54:49.842333+00', '2022-01-02 11:54:49.842333+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('3bcc284c-3891-4185-a1ef-09aa91631fec', 'claude', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 3, '2022-01-02 11:54:50.436223+00', '2022-01-02 11:54:51.607982+00', NULL, 'idle', '01a2d640-a7d5-7cfe-92dd-958f35ed0183', 'completed', 0.0007000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('a6bc1848-3676-4495-8669-027d6fc677ec', 'claude-fork', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 0, '2022-01-02 11:54:51.609168+00', '2022-01-02 11:54:51.612191+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('0fee77a2-5192-4eab-bbc7-71bea6a93072', 'cloned', 'agent', 'prepared', 'user-1', '@run echo two >> file @say Extended.', NULL, 2, '2022-01-02 11:54:49.501749+00', '2022-01-02 11:54:50.079525+00', '\x0a610a1e687474703a2f2f3132372e302e302e313a33333039372f6170702e6769741a0367697422066465706c6f792a012e4a283233343236353066336166323038653866636637323463336231356134636232363464643163356652057472756e6b1001', 'idle', '01a2d640-a35a-7cda-90d0-79a5fa85bd5c', 'completed', 0.00028000000000000003, '{}');
INSERT INTO turnstead.sessions VALUES ('31d8b4b4-f131-438f-a904-666e94f192f5', 'codex', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 3, '2022-01-02 11:54:52.009723+00', '2022-01-02 11:54:53.308535+00', NULL, 'idle', '01a2d640-ae67-769e-bb42-61db94e290e2', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('467ba043-b407-4110-baa7-d3eb76ab0729', 'codex-fork', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 0, '2022-01-02 11:54:53.312521+00', '2022-01-02 11:54:53.313979+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('9043b225-84f4-4ac0-b0bd-1376cc854f27', 'claude-unfinished', 'agent', 'claude', 'user-1', '@run echo saved on the way > work.txt @hold claude-unfinished @status 400', NULL, 1, '2022-01-02 11:54:51.616163+00', '2022-01-02 11:54:51.616561+00', NULL, 'idle', '01a2d640-a95e-7302-b26b-326f6ec1a1a5', 'failed', 0.00014000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('e05e4277-c221-479e-8965-7eeb6f6e85c8', 'codex-unfinished', 'agent', 'codex', 'user-1', '@run echo saved on the way > work.txt @hold codex-unfinished @status 400', NULL, 1, '2022-01-02 11:54:53.315945+00', '2022-01-02 11:54:53.316288+00', NULL, 'idle', '01a2d640-b003-75b4-9b24-68654ebce66f', 'failed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('48fe61da-849a-41fd-aefd-2af2d25ab1f9', 'imported', 'agent', 'claude', 'user-1', 'find . -mindepth 1 -name .agno -prune -o -type d -printf ''%P %m\n'' -o -printf ''%P %y %m %n %s %T@ %l', NULL, 1, '2022-01-02 11:54:53.799192+00', '2022-01-02 11:54:53.804736+00', NULL, 'idle', '01a2d640-b1eb-7741-90f4-11a90439c446', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('aaaec05c-0fd5-4844-a262-1faecb05a431', 'queued', 'agent', 'claude', 'user-1', '@say Never said.', NULL, 2, '2022-01-02 11:54:54.733338+00', '2022-01-02 11:54:54.745273+00', NULL, 'pending', '01a2d640-b596-7802-a935-8742155f4b66', 'pending', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('d69d666f-bcbf-434d-b109-e2c1ad0d7797', 'flow', 'workflow', 'flow', 'user-1', 'Go.', NULL, 2, '2022-01-02 11:54:54.314684+00', '2022-01-02 11:54:54.752592+00', NULL, 'pending', '01a2d640-b59f-7d4d-8444-ab8d59317176', 'pending', 0, '{}');


--
-- Data for Name: setup_caches; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.setup_caches VALUES ('a337ed00-9e4a-406d-8481-c71901b10852', 'user-1', '\x84d73a64e7666dbc2f92bca52ad446dc552f477dfaa0879b8594882f5a82e832', '\x0a08707265706172656412177475726e73746561642d73616e64626f783a6c6f63616c1a477368613235363a3837316438396132353734653732623362623835303434633530373565313262643132343365383562613165616331393939303238353164386335386665636422300a1e687474703a2f2f3132372e302e302e313a33333039372f6170702e6769741a0367697422066465706c6f792a012e2a20e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 0, '2022-01-02 11:54:49.84127+00', '2022-01-02 11:54:49.84127+00');


--
-- Data for Name: spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: store; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.store VALUES ('494b4c18-c8fd-54ca-91bc-2bc17e87baa3', true);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.tickets VALUES ('01a2d640-a11b-7d3c-9a43-a7730becfb67', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'SX3BB23DPGSRYNVRDMMQYIGJCP', '2022-01-02 11:54:49.500288+00', '2022-01-02 11:54:49.506284+00', '2022-01-02 11:54:49.505168+00', '2022-01-02 11:54:50.06693+00', '2022-01-02 11:54:50.06693+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-a35a-7cda-90d0-79a5fa85bd5c', '0fee77a2-5192-4eab-bbc7-71bea6a93072', 2, 'user-1', 'completed', false, 1, 1, 0, 0, 'IITKTRSPQRR6UMW77GVZARQNRF', '2022-01-02 11:54:50.075144+00', '2022-01-02 11:54:50.083217+00', '2022-01-02 11:54:50.079525+00', '2022-01-02 11:54:50.423255+00', '2022-01-02 11:54:50.423255+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-a4c3-75f9-8403-0c0e03835ecd', '3bcc284c-3891-4185-a1ef-09aa91631fec', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'DK67Q54UHVK2MNWF6X6JDI7M2Y', '2022-01-02 11:54:50.435547+00', '2022-01-02 11:54:50.437973+00', '2022-01-02 11:54:50.43707+00', '2022-01-02 11:54:50.809672+00', '2022-01-02 11:54:50.809672+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-a63c-7174-bdd7-52862406ae9e', '3bcc284c-3891-4185-a1ef-09aa91631fec', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'YNR4IY7PNA6KIJO7UZMS7TUO7Y', '2022-01-02 11:54:50.812433+00', '2022-01-02 11:54:50.81828+00', '2022-01-02 11:54:50.816318+00', '2022-01-02 11:54:51.216386+00', '2022-01-02 11:54:51.216386+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-a7d5-7cfe-92dd-958f35ed0183', '3bcc284c-3891-4185-a1ef-09aa91631fec', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-claude', '2022-01-02 11:54:51.222681+00', '2022-01-02 11:54:51.225947+00', '2022-01-02 11:54:51.223931+00', '2022-01-02 11:54:51.60224+00', '2022-01-02 11:54:51.60224+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-a95e-7302-b26b-326f6ec1a1a5', '9043b225-84f4-4ac0-b0bd-1376cc854f27', 1, 'user-1', 'failed', false, 1, 1, 0, 0, '6VICBU2VRCPR7GFVHZKIMOWBHV', '2022-01-02 11:54:51.614401+00', '2022-01-02 11:54:51.617101+00', '2022-01-02 11:54:51.616561+00', '2022-01-02 11:54:52.003752+00', '2022-01-02 11:54:52.003752+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-aae8-75ab-a459-cf1dd7f069a0', '31d8b4b4-f131-438f-a904-666e94f192f5', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'Y6EQIIZ4E2UEWB2PBNZ3YSGGO5', '2022-01-02 11:54:52.008542+00', '2022-01-02 11:54:52.012066+00', '2022-01-02 11:54:52.010943+00', '2022-01-02 11:54:52.501124+00', '2022-01-02 11:54:52.501124+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-acd7-721a-a079-6ad1e2dc0eca', '31d8b4b4-f131-438f-a904-666e94f192f5', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'NDVFGLGNCAVDNHYG3Q2YNUPARF', '2022-01-02 11:54:52.503431+00', '2022-01-02 11:54:52.504871+00', '2022-01-02 11:54:52.503782+00', '2022-01-02 11:54:52.900921+00', '2022-01-02 11:54:52.900921+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-ae67-769e-bb42-61db94e290e2', '31d8b4b4-f131-438f-a904-666e94f192f5', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-codex', '2022-01-02 11:54:52.903993+00', '2022-01-02 11:54:52.906013+00', '2022-01-02 11:54:52.905137+00', '2022-01-02 11:54:53.298584+00', '2022-01-02 11:54:53.298584+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b003-75b4-9b24-68654ebce66f', 'e05e4277-c221-479e-8965-7eeb6f6e85c8', 1, 'user-1', 'failed', false, 1, 1, 0, 0, 'IWIURGK5SLR5K3PKDL6T6UKYL3', '2022-01-02 11:54:53.315554+00', '2022-01-02 11:54:53.316707+00', '2022-01-02 11:54:53.316288+00', '2022-01-02 11:54:53.748194+00', '2022-01-02 11:54:53.748194+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b1eb-7741-90f4-11a90439c446', '48fe61da-849a-41fd-aefd-2af2d25ab1f9', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'EC3PIPCMRGHU4QDNQ3CXMB2BA2', '2022-01-02 11:54:53.803729+00', '2022-01-02 11:54:53.805466+00', '2022-01-02 11:54:53.804736+00', '2022-01-02 11:54:54.040975+00', '2022-01-02 11:54:54.040975+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 1, 'user-1', 'completed', false, 1, 1, 0, 0, '2DWPO3WXAQCYNDSDC2YWJBQVTP', '2022-01-02 11:54:54.314095+00', '2022-01-02 11:54:54.315927+00', '2022-01-02 11:54:54.315215+00', '2022-01-02 11:54:54.687286+00', '2022-01-02 11:54:54.687286+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b58b-7b66-8511-ffe0c4f592b4', 'aaaec05c-0fd5-4844-a262-1faecb05a431', 1, 'user-1', 'cancelled', false, 1, 1, 0, 0, 'XQV2SW6RRLYXYUTBZ6D3JSJNAA', '2022-01-02 11:54:54.732131+00', NULL, '2022-01-02 11:54:54.736606+00', '2022-01-02 11:54:54.740613+00', '2022-01-02 11:54:54.740613+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b596-7802-a935-8742155f4b66', 'aaaec05c-0fd5-4844-a262-1faecb05a431', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'I2OAYDJB6YNFK5HVTU6O5MXAUH', '2022-01-02 11:54:54.742676+00', NULL, '2022-01-02 11:54:54.745273+00', '2022-01-02 11:54:54.745375+00', NULL, 7, '');
INSERT INTO turnstead.tickets VALUES ('01a2d640-b59f-7d4d-8444-ab8d59317176', 'd69d666f-bcbf-434d-b109-e2c1ad0d7797', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'ANOD77BPQ67LQBMGPCZLFAICLG', '2022-01-02 11:54:54.752122+00', NULL, '2022-01-02 11:54:54.752592+00', '2022-01-02 11:54:54.752627+00', NULL, 0, '');


--
-- Data for Name: token_key; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.token_key VALUES ('\x95b0eaf6868d46c2831ee7a6d8bbc5e9bc347dd9920e45f6a9509f2eb57f2207', true);


--
-- Data for Name: turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: untidy_sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.usage VALUES ('c94e802d-7c80-44d9-84d3-86fa2b906ac1', '01a2d640-a11b-7d3c-9a43-a7730becfb67', 'user-1', 'prepared', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 11:54:50.06204+00', 'cloned');
INSERT INTO turnstead.usage VALUES ('7af089ef-c814-45f2-9ad2-4fc3c5eaac89', '01a2d640-a4c3-75f9-8403-0c0e03835ecd', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 11:54:50.806074+00', 'claude');
INSERT INTO turnstead.usage VALUES ('262fa346-26e5-442a-9c3c-723b8d8164f5', '01a2d640-a63c-7174-bdd7-52862406ae9e', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 11:54:51.213798+00', 'claude');
INSERT INTO turnstead.usage VALUES ('0c430343-75fc-43ba-be2b-05dbfe158719', '01a2d640-a7d5-7cfe-92dd-958f35ed0183', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 11:54:51.59964+00', 'claude');
INSERT INTO turnstead.usage VALUES ('3efeb139-8e19-48ba-9973-ab266b616ce7', '01a2d640-a95e-7302-b26b-326f6ec1a1a5', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 11:54:52.001886+00', 'claude-unfinished');
INSERT INTO turnstead.usage VALUES ('7c7081c4-efac-4c41-9912-7e87d83513fb', '01a2d640-aae8-75ab-a459-cf1dd7f069a0', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 11:54:52.498646+00', 'codex');
INSERT INTO turnstead.usage VALUES ('c797ccb5-431e-487e-97e0-1a82e165cce1', '01a2d640-acd7-721a-a079-6ad1e2dc0eca', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 11:54:52.898864+00', 'codex');
INSERT INTO turnstead.usage VALUES ('2cf9d99f-ab24-48d1-87be-53a4fe79dfcf', '01a2d640-ae67-769e-bb42-61db94e290e2', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 11:54:53.297225+00', 'codex');
INSERT INTO turnstead.usage VALUES ('2b8abe9f-9f7f-4bbe-85d3-0ee53569ec19', '01a2d640-b003-75b4-9b24-68654ebce66f', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 11:54:53.746559+00', 'codex-unfinished');
INSERT INTO turnstead.usage VALUES ('5d382c65-a2e6-43ce-9a86-7a30c5b429fa', '01a2d640-b3e9-7d7d-b827-c15e89c50ce7', 'user-1', 'flow', 10, 5, 0, 0, 0, 0, '2022-01-02 11:54:54.685072+00', 'flow');


--
-- Data for Name: user_spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.webhooks VALUES ('ecf6bff1-b2c0-4f76-b574-7504868e88f9', 'user-1', 'http://127.0.0.1:9/hook', '{run.failed}', '\x511a600ceb88788413043676f90ed1d6ecc90ccccfda0557da0fa726f1d601db', NULL, NULL, true, '2022-01-02 11:54:50.427914+00');


--
-- Name: feed_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.feed_id_seq', 68, true);


--
-- Name: packs_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.packs_id_seq', 14, true);


--
-- Name: released_packs_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.released_packs_id_seq', 5, true);


--
-- Name: attachments attachments_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (run_id, "position");


--
-- Name: bindings bindings_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.bindings
    ADD CONSTRAINT bindings_pkey PRIMARY KEY (session_uid);


--
-- Name: checkpoints checkpoints_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (id);


--
-- Name: component_versions component_versions_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.component_versions
    ADD CONSTRAINT component_versions_pkey PRIMARY KEY (component_uid, version);


--
-- Name: components components_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.components
    ADD CONSTRAINT components_pkey PRIMARY KEY (id, user_id);


--
-- Name: components components_uid_key; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.components
    ADD CONSTRAINT components_uid_key UNIQUE (uid);


--
-- Name: computers computers_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.computers
    ADD CONSTRAINT computers_pkey PRIMARY KEY (name);


--
-- Name: deliveries deliveries_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);


--
-- Name: ended_logs ended_logs_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.ended_logs
    ADD CONSTRAINT ended_logs_pkey PRIMARY KEY (run_id);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (run_id, index);


--
-- Name: feed_head feed_head_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.feed_head
    ADD CONSTRAINT feed_head_pkey PRIMARY KEY (only_row);


--
-- Name: feed feed_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.feed
    ADD CONSTRAINT feed_pkey PRIMARY KEY (id);


--
-- Name: forks forks_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.forks
    ADD CONSTRAINT forks_pkey PRIMARY KEY (session_uid);


--
-- Name: installation installation_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);


--
-- Name: messages messages_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (run_id, number);


--
-- Name: messages messages_run_id_key_key; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.messages
    ADD CONSTRAINT messages_run_id_key_key UNIQUE (run_id, key);


--
-- Name: migrations migrations_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


--
-- Name: model_usage model_usage_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.model_usage
    ADD CONSTRAINT model_usage_pkey PRIMARY KEY (execution_id, model);


--
-- Name: node_servers node_servers_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.node_servers
    ADD CONSTRAINT node_servers_pkey PRIMARY KEY (node_id, address);


--
-- Name: nodes nodes_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);


--
-- Name: packs packs_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.packs
    ADD CONSTRAINT packs_pkey PRIMARY KEY (id);


--
-- Name: previews previews_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.previews
    ADD CONSTRAINT previews_pkey PRIMARY KEY (uid);


--
-- Name: released_packs released_packs_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.released_packs
    ADD CONSTRAINT released_packs_pkey PRIMARY KEY (id);


--
-- Name: runs runs_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);


--
-- Name: runs runs_session_uid_session_seq_key; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.runs
    ADD CONSTRAINT runs_session_uid_session_seq_key UNIQUE (session_uid, session_seq);


--
-- Name: saved_turns saved_turns_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.saved_turns
    ADD CONSTRAINT saved_turns_pkey PRIMARY KEY (run_id, turn);


--
-- Name: savepoints savepoints_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.savepoints
    ADD CONSTRAINT savepoints_pkey PRIMARY KEY (run_id);


--
-- Name: schedules schedules_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);


--
-- Name: schema_version schema_version_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.schema_version
    ADD CONSTRAINT schema_version_pkey PRIMARY KEY (only_row);


--
-- Name: secrets secrets_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (user_id, name);


--
-- Name: sessions sessions_id_key; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.sessions
    ADD CONSTRAINT sessions_id_key UNIQUE (id);


--
-- Name: sessions sessions_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (uid);


--
-- Name: setup_caches setup_caches_key_key; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.setup_caches
    ADD CONSTRAINT setup_caches_key_key UNIQUE (key);


--
-- Name: setup_caches setup_caches_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.setup_caches
    ADD CONSTRAINT setup_caches_pkey PRIMARY KEY (session_uid);


--
-- Name: spending spending_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (session_uid, run_id);


--
-- Name: store store_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.store
    ADD CONSTRAINT store_pkey PRIMARY KEY (only_row);


--
-- Name: tickets tickets_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (run_id);


--
-- Name: token_key token_key_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.token_key
    ADD CONSTRAINT token_key_pkey PRIMARY KEY (only_row);


--
-- Name: turns turns_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (session_uid, turn);


--
-- Name: untidy_sessions untidy_sessions_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.untidy_sessions
    ADD CONSTRAINT untidy_sessions_pkey PRIMARY KEY (session_uid);


--
-- Name: usage usage_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (execution_id);


--
-- Name: user_spending user_spending_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.user_spending
    ADD CONSTRAINT user_spending_pkey PRIMARY KEY (user_id, day);


--
-- Name: webhooks webhooks_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);


--
-- Name: bindings_live; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX bindings_live ON turnstead.bindings USING btree (run_id) WHERE (run_id IS NOT NULL);


--
-- Name: checkpoints_by_pack; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX checkpoints_by_pack ON turnstead.checkpoints USING gin (pack_ids) WITH (gin_pending_list_limit='256');


--
-- Name: checkpoints_by_session; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX checkpoints_by_session ON turnstead.checkpoints USING btree (session_uid, created_at);


--
-- Name: checkpoints_unpublished; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX checkpoints_unpublished ON turnstead.checkpoints USING btree (created_at) WHERE (published_at IS NULL);


--
-- Name: components_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX components_by_user ON turnstead.components USING btree (user_id, created_at);


--
-- Name: computers_by_node; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX computers_by_node ON turnstead.computers USING btree (node_id);


--
-- Name: computers_current; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE UNIQUE INDEX computers_current ON turnstead.computers USING btree (session_uid) WHERE (retired_at IS NULL);


--
-- Name: deliveries_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX deliveries_by_age ON turnstead.deliveries USING btree (created_at);


--
-- Name: deliveries_by_webhook; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX deliveries_by_webhook ON turnstead.deliveries USING btree (webhook_id, created_at, id);


--
-- Name: deliveries_due; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX deliveries_due ON turnstead.deliveries USING btree (next_at) WHERE (next_at IS NOT NULL);


--
-- Name: ended_logs_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX ended_logs_by_age ON turnstead.ended_logs USING btree (ended_at);


--
-- Name: feed_by_position; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX feed_by_position ON turnstead.feed USING btree ("position") WHERE ("position" IS NOT NULL);


--
-- Name: feed_unplaced; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX feed_unplaced ON turnstead.feed USING btree (id) WHERE ("position" IS NULL);


--
-- Name: forks_by_origin; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX forks_by_origin ON turnstead.forks USING btree (origin_uid);


--
-- Name: packs_by_checkpoint; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX packs_by_checkpoint ON turnstead.packs USING btree (checkpoint_id);


--
-- Name: packs_condemned; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX packs_condemned ON turnstead.packs USING btree (id) WHERE (condemned_at IS NOT NULL);


--
-- Name: packs_unrecorded; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX packs_unrecorded ON turnstead.packs USING btree (created_at) WHERE ((size_bytes = 0) AND (condemned_at IS NULL));


--
-- Name: previews_by_name; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE UNIQUE INDEX previews_by_name ON turnstead.previews USING btree (session_uid, name, COALESCE(pin, session_uid)) WHERE (name <> ''::text);


--
-- Name: previews_by_session; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX previews_by_session ON turnstead.previews USING btree (session_uid);


--
-- Name: previews_wanted; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX previews_wanted ON turnstead.previews USING btree (wanted_until);


--
-- Name: runs_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX runs_by_age ON turnstead.runs USING btree (created_at, id);


--
-- Name: savepoints_by_checkpoint; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX savepoints_by_checkpoint ON turnstead.savepoints USING btree (checkpoint_id);


--
-- Name: savepoints_by_first_run; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX savepoints_by_first_run ON turnstead.savepoints USING btree (first_run_id);


--
-- Name: schedules_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX schedules_by_user ON turnstead.schedules USING btree (user_id, created_at);


--
-- Name: schedules_due; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX schedules_due ON turnstead.schedules USING btree (next_at);


--
-- Name: sessions_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX sessions_by_age ON turnstead.sessions USING btree (created_at);


--
-- Name: sessions_by_use; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX sessions_by_use ON turnstead.sessions USING btree (updated_at);


--
-- Name: sessions_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX sessions_by_user ON turnstead.sessions USING btree (user_id, created_at);


--
-- Name: setup_caches_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX setup_caches_by_user ON turnstead.setup_caches USING btree (user_id, used_at);


--
-- Name: tickets_active; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_active ON turnstead.tickets USING btree (user_id) WHERE (status = ANY (ARRAY['running'::text, 'paused'::text]));


--
-- Name: tickets_by_key; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_by_key ON turnstead.tickets USING hash (idempotency_key) WHERE (idempotency_key IS NOT NULL);


--
-- Name: tickets_ended; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_ended ON turnstead.tickets USING btree (ended_at) WHERE (ended_at IS NOT NULL);


--
-- Name: tickets_ended_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_ended_by_user ON turnstead.tickets USING btree (user_id, ended_at) WHERE (status = ANY (ARRAY['completed'::text, 'failed'::text, 'cancelled'::text]));


--
-- Name: tickets_in_line; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_in_line ON turnstead.tickets USING btree (user_id, run_priority DESC, available_at) WHERE ((ready IS TRUE) AND (priority > 0));


--
-- Name: tickets_open; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_open ON turnstead.tickets USING btree (session_uid, session_seq) WHERE (ended_at IS NULL);


--
-- Name: tickets_pending; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_pending ON turnstead.tickets USING btree (user_id) WHERE (status = 'pending'::text);


--
-- Name: tickets_ready; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_ready ON turnstead.tickets USING btree (priority, available_at) WHERE ready;


--
-- Name: tickets_without_place; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX tickets_without_place ON turnstead.tickets USING btree (awaited_provider) WHERE ((ready IS TRUE) AND (awaited_provider <> ''::text));


--
-- Name: untidy_sessions_by_due; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX untidy_sessions_by_due ON turnstead.untidy_sessions USING btree (due_at);


--
-- Name: usage_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX usage_by_age ON turnstead.usage USING btree (ended_at);


--
-- Name: usage_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX usage_by_user ON turnstead.usage USING btree (user_id, ended_at);


--
-- Name: webhooks_by_user; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX webhooks_by_user ON turnstead.webhooks USING btree (user_id);


--
-- Name: usage add_cost; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER add_cost AFTER INSERT ON turnstead.usage FOR EACH ROW WHEN ((new.cost_usd > (0)::double precision)) EXECUTE FUNCTION turnstead.add_cost();


--
-- Name: sessions note_created; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_created AFTER INSERT ON turnstead.sessions FOR EACH ROW EXECUTE FUNCTION turnstead.note_session('session.created');


--
-- Name: sessions note_deleted; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_deleted AFTER DELETE ON turnstead.sessions FOR EACH ROW EXECUTE FUNCTION turnstead.note_session('session.deleted');


--
-- Name: runs note_new_run; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_new_run AFTER INSERT ON turnstead.runs FOR EACH ROW EXECUTE FUNCTION turnstead.note_run();


--
-- Name: runs note_run; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_run AFTER UPDATE OF status ON turnstead.runs FOR EACH ROW WHEN ((new.status <> old.status)) EXECUTE FUNCTION turnstead.note_run();


--
-- Name: bindings note_untidy; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_untidy AFTER UPDATE OF checkpoint_id ON turnstead.bindings FOR EACH ROW WHEN ((new.checkpoint_id IS DISTINCT FROM old.checkpoint_id)) EXECUTE FUNCTION turnstead.note_untidy();


--
-- Name: sessions note_updated; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_updated AFTER UPDATE OF updated_at ON turnstead.sessions FOR EACH ROW WHEN ((new.last_seq = old.last_seq)) EXECUTE FUNCTION turnstead.note_session('session.updated');


--
-- Name: checkpoints release_packs; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER release_packs AFTER DELETE ON turnstead.checkpoints REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION turnstead.release_packs();


--
-- Name: previews retire_preview; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER retire_preview AFTER DELETE ON turnstead.previews FOR EACH ROW EXECUTE FUNCTION turnstead.retire_preview();


--
-- Name: attachments attachments_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.attachments
    ADD CONSTRAINT attachments_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.tickets(run_id) ON DELETE CASCADE;


--
-- Name: bindings bindings_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.bindings
    ADD CONSTRAINT bindings_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: checkpoints checkpoints_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.checkpoints
    ADD CONSTRAINT checkpoints_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: component_versions component_versions_component_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.component_versions
    ADD CONSTRAINT component_versions_component_uid_fkey FOREIGN KEY (component_uid) REFERENCES turnstead.components(uid) ON DELETE CASCADE;


--
-- Name: ended_logs ended_logs_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.ended_logs
    ADD CONSTRAINT ended_logs_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.runs(id) ON DELETE CASCADE;


--
-- Name: events events_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.events
    ADD CONSTRAINT events_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.runs(id) ON DELETE CASCADE;


--
-- Name: forks forks_origin_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.forks
    ADD CONSTRAINT forks_origin_uid_fkey FOREIGN KEY (origin_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: forks forks_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.forks
    ADD CONSTRAINT forks_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: messages messages_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.messages
    ADD CONSTRAINT messages_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.runs(id) ON DELETE CASCADE;


--
-- Name: model_usage model_usage_execution_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.model_usage
    ADD CONSTRAINT model_usage_execution_id_fkey FOREIGN KEY (execution_id) REFERENCES turnstead.usage(execution_id) ON DELETE CASCADE;


--
-- Name: node_servers node_servers_node_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.node_servers
    ADD CONSTRAINT node_servers_node_id_fkey FOREIGN KEY (node_id) REFERENCES turnstead.nodes(id) ON DELETE CASCADE;


--
-- Name: previews previews_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.previews
    ADD CONSTRAINT previews_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: runs runs_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.runs
    ADD CONSTRAINT runs_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: saved_turns saved_turns_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.saved_turns
    ADD CONSTRAINT saved_turns_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.savepoints(run_id) ON DELETE CASCADE;


--
-- Name: savepoints savepoints_checkpoint_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.savepoints
    ADD CONSTRAINT savepoints_checkpoint_id_fkey FOREIGN KEY (checkpoint_id) REFERENCES turnstead.checkpoints(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: savepoints savepoints_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.savepoints
    ADD CONSTRAINT savepoints_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.runs(id) ON DELETE CASCADE;


--
-- Name: setup_caches setup_caches_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.setup_caches
    ADD CONSTRAINT setup_caches_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: spending spending_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.spending
    ADD CONSTRAINT spending_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: tickets tickets_run_id_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.tickets
    ADD CONSTRAINT tickets_run_id_fkey FOREIGN KEY (run_id) REFERENCES turnstead.runs(id) ON DELETE CASCADE;


--
-- Name: turns turns_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.turns
    ADD CONSTRAINT turns_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- Name: untidy_sessions untidy_sessions_session_uid_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.untidy_sessions
    ADD CONSTRAINT untidy_sessions_session_uid_fkey FOREIGN KEY (session_uid) REFERENCES turnstead.sessions(uid) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


