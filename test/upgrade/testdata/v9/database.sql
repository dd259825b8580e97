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
    retired_at timestamp with time zone,
    spare boolean DEFAULT false NOT NULL,
    disk text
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
-- Name: disks; Type: TABLE; Schema: turnstead; Owner: -
--

CREATE TABLE turnstead.disks (
    name text NOT NULL,
    session_uid uuid NOT NULL,
    node_id text NOT NULL,
    base text,
    limit_bytes bigint NOT NULL,
    parked_seconds double precision NOT NULL,
    checkpoint_id uuid,
    stamp bytea,
    parked_at timestamp with time zone,
    retired_at timestamp with time zone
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

INSERT INTO turnstead.attachments VALUES ('01a2d6ea-dbe0-79fb-a398-41407961ff5c', 0, '\x73656e74206265666f7265207468652075706772616465');


--
-- Data for Name: bindings; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.bindings VALUES ('d5e5070d-5371-48a6-8841-c9e9f5b8aea0', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d6ea-d01b-741d-9e11-58383bcd9aff', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('941d3210-fa19-4f9e-8379-182ac41f56af', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d6ea-d025-7da4-a693-e5207983c810', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('4614f9ac-aef5-45e6-abae-ecb374ed862d', 4, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 2, '01a2d6ea-c9d2-767e-a236-7c90e517286b', '\x0a300a087072657061726564122437663061623362622d383862322d343730642d396566322d346562316536616430353364', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('140b57d7-544e-44c7-9e5e-d7ac007da83f', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d6ea-cad2-707e-9392-bbb2c17b2e34', '\x0a2e0a067061726b6564122466343136653635342d653437332d346134652d383634662d313333376337643234343961', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('1b43fcda-d520-41ca-9709-6490f648a4c0', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d6ea-d93b-724d-92f6-0d71e208b632', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('d1f3f1d7-025b-4036-9e8b-8bfbf418bb29', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('0c94e9de-910b-45d3-b43a-a68ffcf0bcce', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d6ea-d93f-7a0a-b4c1-a45044a2541c', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('999c138c-7764-411c-a1ea-6ed5804c2824', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d6ea-d663-7706-99db-80fff41b54b3', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('9c0ae4dd-e4aa-4de8-8059-7318f24b1daf', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d6ea-d670-7286-9cc6-bc0d75c74983', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('e349cad2-a96d-4120-8bdb-21d3a86fb2b9', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('6c1ffb36-6661-4062-b336-987b02eab3f8', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d6ea-db99-7010-ae0d-6a8385f0f8f7', '\x0a2e0a0668656c706572122430316132643665612d646234382d373765302d616136632d306630643636383132613432', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-c763-7d53-ba11-e4d72cf5d015', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 'import', NULL, NULL, '01a2d6ea-c763-7d53-ba11-e4d72cf5d015', '\xe64322ac68bf7a6046cdb9dc3bb5dac08deb7a5db4e115687876f699d5a09c4a', '\x', '{1}', 25459, 18287, '2022-01-02 15:00:40.42241+00', '2022-01-02 15:00:40.424037+00', false);
INSERT INTO turnstead.checkpoints VALUES ('5d168801-5d25-4894-979c-0e9fc7fde104', '140b57d7-544e-44c7-9e5e-d7ac007da83f', 'fork', NULL, NULL, NULL, '\xe64322ac68bf7a6046cdb9dc3bb5dac08deb7a5db4e115687876f699d5a09c4a', '\x', '{1}', 25459, 0, '2022-01-02 15:00:40.427871+00', '2022-01-02 15:00:40.427871+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-c851-7bc4-8e4f-4e13c2a75025', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 'run', '01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', '01a2d6ea-c763-7d53-ba11-e4d72cf5d015', '01a2d6ea-c763-7d53-ba11-e4d72cf5d015', '\x009868539785e42406f4633477663851acdb0bd76b768f48740ddb6dfe91e78b', '\x0a300a087072657061726564122437663061623362622d383862322d343730642d396566322d346562316536616430353364', '{1,2}', 55563, 11500, '2022-01-02 15:00:40.659879+00', '2022-01-02 15:00:40.661352+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-c9d2-767e-a236-7c90e517286b', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 'run', '01a2d6ea-c860-72f7-82a5-a49695957a53', '01a2d6ea-c851-7bc4-8e4f-4e13c2a75025', '01a2d6ea-c763-7d53-ba11-e4d72cf5d015', '\x375196a370ae4a323615beb54b8c18fbaa3a30f5b5605ca1beb06b33cb2bd060', '\x0a300a087072657061726564122437663061623362622d383862322d343730642d396566322d346562316536616430353364', '{1,2,3}', 56114, 3734, '2022-01-02 15:00:41.044838+00', '2022-01-02 15:00:41.046489+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-cad2-707e-9392-bbb2c17b2e34', 'cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 'run', '01a2d6ea-c9e7-7f00-82e8-806a3421749e', NULL, NULL, '\x7b95b418535d01ddb61266239145af07ac4ad4d38068fe3b4d7b983c1821ff5c', '\x0a2e0a067061726b6564122466343136653635342d653437332d346134652d383634662d313333376337643234343961', '{4}', 29899, 11272, '2022-01-02 15:00:41.305206+00', '2022-01-02 15:00:41.307078+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-cc8a-7134-9952-e138467cf262', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 'run', '01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', NULL, NULL, '\x345838309e8d18e0db3ad302b40767a55393f3682be1622c66e5ba599a18b58e', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', '{5}', 31203, 11403, '2022-01-02 15:00:41.740249+00', '2022-01-02 15:00:41.741022+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-ce89-7b42-8ad6-4a5f4955cc83', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 'run', '01a2d6ea-cc93-7012-8774-a914d5029641', '01a2d6ea-cc8a-7134-9952-e138467cf262', NULL, '\xaf6ceef3b11213dbd5661df136740a4539a22d4e27523b552c45a4f5ca5a02d8', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', '{5,6}', 60595, 13108, '2022-01-02 15:00:42.251405+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d025-7da4-a693-e5207983c810', '941d3210-fa19-4f9e-8379-182ac41f56af', 'fork', NULL, NULL, NULL, '\x345838309e8d18e0db3ad302b40767a55393f3682be1622c66e5ba599a18b58e', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', '{5}', 31203, 0, '2022-01-02 15:00:42.663172+00', '2022-01-02 15:00:42.658403+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d19a-7465-94c1-b2336cfc2b96', 'd1f3f1d7-025b-4036-9e8b-8bfbf418bb29', 'run', '01a2d6ea-d028-7f28-9f3e-fccb103887c2', NULL, NULL, '\xa5465f2de313272316a74aace2890fa9b03887ace11ff0e98d3c8dad62e23638', '\x0a2e0a06636c61756465122464613863363061312d323531612d346434612d393233382d623264396330616465646238', '{8}', 52055, 12092, '2022-01-02 15:00:43.036105+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d321-723d-a063-08ce2c40d82a', '999c138c-7764-411c-a1ea-6ed5804c2824', 'run', '01a2d6ea-d1a3-7322-9996-2f8d15247442', NULL, NULL, '\x6483bcf245ca8095c19db627bd4a5b3999ac19451a3d2d87b441f88b57da1ad6', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', '{9}', 68491, 17996, '2022-01-02 15:00:43.428044+00', '2022-01-02 15:00:43.429174+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d4bf-7d62-bb37-f4dacb6031de', '999c138c-7764-411c-a1ea-6ed5804c2824', 'run', '01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '01a2d6ea-d321-723d-a063-08ce2c40d82a', NULL, '\x7de39f3a64a7eda1cb63cb21a8f37a5a82a3026bdfce2a9e842ea7a83ddaaf8c', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', '{9,10}', 75133, 18650, '2022-01-02 15:00:43.841701+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d670-7286-9cc6-bc0d75c74983', '9c0ae4dd-e4aa-4de8-8059-7318f24b1daf', 'fork', NULL, NULL, NULL, '\x6483bcf245ca8095c19db627bd4a5b3999ac19451a3d2d87b441f88b57da1ad6', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', '{9}', 68491, 0, '2022-01-02 15:00:44.27486+00', '2022-01-02 15:00:44.268009+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d7fb-7f2c-8eb1-c81fd72ba1e7', 'e349cad2-a96d-4120-8bdb-21d3a86fb2b9', 'run', '01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', NULL, NULL, '\x1f59ad7a73a797c5362597615195cdc875a9a38c0394caadb3943c81cc1a6bca', '\x0a2d0a05636f646578122430316132643665612d643738362d376566302d616235612d393435653330343635636165', '{12}', 66445, 17842, '2022-01-02 15:00:44.669742+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d837-7801-99dc-a02fc63b18da', '1b43fcda-d520-41ca-9709-6490f648a4c0', 'import', NULL, NULL, '01a2d6ea-d837-7801-99dc-a02fc63b18da', '\xf60032239642943eeda66e581b5b1890fa23c5ecebd837b1da9a45f63595fd05', '\x', '{13}', 3145834, 3754, '2022-01-02 15:00:44.730205+00', '2022-01-02 15:00:44.730205+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d93b-724d-92f6-0d71e208b632', '1b43fcda-d520-41ca-9709-6490f648a4c0', 'run', '01a2d6ea-d83f-765f-bdd3-6bb79875ae64', '01a2d6ea-d837-7801-99dc-a02fc63b18da', '01a2d6ea-d837-7801-99dc-a02fc63b18da', '\xf60032239642943eeda66e581b5b1890fa23c5ecebd837b1da9a45f63595fd05', '\x', '{13}', 3145834, 0, '2022-01-02 15:00:44.987585+00', '2022-01-02 15:00:44.988233+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d93f-7a0a-b4c1-a45044a2541c', '0c94e9de-910b-45d3-b43a-a68ffcf0bcce', 'import', NULL, NULL, '01a2d6ea-d93f-7a0a-b4c1-a45044a2541c', '\x523c7984cd884970d06ddd318260104a90ec1a8743788fe1b8bf2cb7e5f49f79', '\x', '{14}', 25, 368, '2022-01-02 15:00:44.993724+00', '2022-01-02 15:00:44.993724+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-db99-7010-ae0d-6a8385f0f8f7', '6c1ffb36-6661-4062-b336-987b02eab3f8', 'run', '01a2d6ea-da3a-7c58-be69-dca0317a7279', NULL, NULL, '\x027026752d18c8b3c7fc4beab841be2215ed6f8313efd27681b5164b6125a77a', '\x0a2e0a0668656c706572122430316132643665612d646234382d373765302d616136632d306630643636383132613432', '{15}', 64290, 0, '2022-01-02 15:00:45.593679+00', '2022-01-02 15:00:45.594358+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d01b-741d-9e11-58383bcd9aff', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 'run', '01a2d6ea-ce97-7001-ac77-8b85efd042d6', '01a2d6ea-cc8a-7134-9952-e138467cf262', NULL, '\x9855ff2f2276a4f0eaf10e9a1e407b8d55e647a378c3809e2c11dc11caa7eaeb', '\x0a2e0a06636c61756465122462616331363566332d326236332d343861362d623162352d323431323537353937366362', '{7}', 38811, 12293, '2022-01-02 15:00:42.653318+00', '2022-01-02 15:00:42.653938+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d6ea-d663-7706-99db-80fff41b54b3', '999c138c-7764-411c-a1ea-6ed5804c2824', 'run', '01a2d6ea-d4c8-797c-b689-06d1f0def1d2', '01a2d6ea-d321-723d-a063-08ce2c40d82a', NULL, '\xe7bd989aff2d99124658e722ce2f536666fbc99b42f6cd2cf844337568e0e8f8', '\x0a2d0a05636f646578122430316132643665612d643262352d376262332d616536322d363336633265633231343230', '{11}', 77667, 18727, '2022-01-02 15:00:44.2616+00', '2022-01-02 15:00:44.262664+00', false);


--
-- Data for Name: component_versions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.component_versions VALUES ('bc49cb2d-3096-4752-938d-418a9eb60925', 1, true, '\x0a120a076861726e65737312071a05636f646578', '\x0a0668656c706572120668656c7065722205636f64657832056167656e74', 'first', '', '2022-01-02 15:00:45.23486+00', '2022-01-02 15:00:45.23486+00');
INSERT INTO turnstead.component_versions VALUES ('58fc5d07-7121-4d9b-babc-2ae42cd8db4c', 1, true, '\x0a330a07666163746f727912282a260a240a0c696e7075745f736368656d6112142a120a100a047479706512081a066f626a6563740ab7010a05737465707312ad0132aa010a422a400a110a056167656e7412081a0668656c7065720a2b0a0670726f6d707412211a1f4073617920247b7b20696e7075742e7768696368207d7d2076657273696f6e0a642a620a280a07636f6d6d616e64121d1a1b7072696e7466202725732c20666f722025732720222431222024320a360a0461726773122e322c0a181a16247b7b2070726576696f75732e6f7574707574207d7d0a101a0e247b7b20757365725f6964207d7d', '\x0a04666c6f771204666c6f773208776f726b666c6f77480152117b2274797065223a226f626a656374227d6a06737465705f316a06737465705f32', 'first', '', '2022-01-02 15:00:45.23896+00', '2022-01-02 15:00:45.23896+00');
INSERT INTO turnstead.component_versions VALUES ('58fc5d07-7121-4d9b-babc-2ae42cd8db4c', 2, true, '\x0a310a057374657073122832260a242a220a200a07636f6d6d616e6412151a136563686f207365636f6e642076657273696f6e', '\x0a04666c6f771204666c6f773208776f726b666c6f776a06737465705f31', '', '', '2022-01-02 15:00:45.240809+00', '2022-01-02 15:00:45.240809+00');


--
-- Data for Name: components; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.components VALUES ('user-1', 'helper', 'bc49cb2d-3096-4752-938d-418a9eb60925', 'agent', 'helper', '', NULL, 1, 1, '2022-01-02 15:00:45.233969+00', '2022-01-02 15:00:45.235277+00', NULL);
INSERT INTO turnstead.components VALUES ('user-1', 'flow', '58fc5d07-7121-4d9b-babc-2ae42cd8db4c', 'workflow', 'flow', '', NULL, 2, 2, '2022-01-02 15:00:45.236327+00', '2022-01-02 15:00:45.240996+00', NULL);


--
-- Data for Name: computers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.computers VALUES ('ts-test-k2ego74hsy-36de9a0a180f4e978f03fd5fb0b9a419-0', '36de9a0a-180f-4e97-8f03-fd5fb0b9a419', '', 0, 'docker', 'ccc14c27776ad1f8', '', '\xa5bcae1b90a1c05430adcfec505e6a31943ce295f8eacbb6a67a2ae10821078f', '\x484456514d3650564e4c46574a57575441594f374e344c4d434f', 'XI723JZPZRGXAQ2B357NCIRSSV', '2022-01-02 15:01:01.944032+00', '2022-01-02 15:00:41.942771+00', NULL, true, 'ts-test-k2ego74hsy-36de9a0a180f4e978f03fd5fb0b9a419-0-disk');
INSERT INTO turnstead.computers VALUES ('ts-test-k2ego74hsy-ce6123c92a57467d81205ffc281930c0-1', 'ce6123c9-2a57-467d-8120-5ffc281930c0', 'previewed', 1, 'docker', 'ccc14c27776ad1f8', '', '\xcc83c8f51fbbbabcc2a1a019a7ee570f7f7891727497bd4130fce51d9f5ae390', '\x354846555242434547524f5a4555503433494637345154585a41', 'HPQKVMXHF3FVT336GNYUBNGY6Q', NULL, '2022-01-02 15:00:45.004115+00', NULL, false, NULL);
INSERT INTO turnstead.computers VALUES ('ts-test-k2ego74hsy-6c1ffb3666614062b336987b02eab3f8-1', '6c1ffb36-6661-4062-b336-987b02eab3f8', 'flow', 1, 'docker', 'ccc14c27776ad1f8', '', '\x46a8568090a48a37cd6bc652a2b1d6ccd35c9c83c7919637e510661fe22f4fdf', '\x533534564b4357565157374f49365745584451593733334f5058', '2A62N7X2HBCBXGQC7UCHJVRS55', '2022-01-02 15:05:45.595966+00', '2022-01-02 15:00:45.24758+00', NULL, false, NULL);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.deliveries VALUES ('f7a7589b-2aa4-4a24-8f28-bbddc384fbfc', '792d30f0-b3d6-44f6-8707-e2207edae582', 'run.failed', '01a2d6ea-cc93-7012-8774-a914d5029641', 'claude', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 15:00:42.259553+00');
INSERT INTO turnstead.deliveries VALUES ('b1938cf9-be32-42c3-9951-602aa0269cb7', '792d30f0-b3d6-44f6-8707-e2207edae582', 'run.failed', '01a2d6ea-d028-7f28-9f3e-fccb103887c2', 'claude-unfinished', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 15:00:43.041003+00');
INSERT INTO turnstead.deliveries VALUES ('b0322f18-6955-468b-ad78-128eb1db43a3', '792d30f0-b3d6-44f6-8707-e2207edae582', 'run.failed', '01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 'codex', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 15:00:43.846366+00');
INSERT INTO turnstead.deliveries VALUES ('03737a21-ec73-4c67-af17-ae7047f36de6', '792d30f0-b3d6-44f6-8707-e2207edae582', 'run.failed', '01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 'codex-unfinished', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 15:00:44.6747+00');


--
-- Data for Name: disks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.disks VALUES ('ts-test-k2ego74hsy-059ea15b12644053b7ef997de1970568-0-disk', 'cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 'ccc14c27776ad1f8', NULL, 21474836480, 3153600000, '01a2d6ea-cad2-707e-9392-bbb2c17b2e34', '\x01b04f6f2e21184d0485ecdf9362689a58d38d7c5e792369492fb2e739d8e2a1ce65a73425e0fbf618f62c0dbe8cd2f618', '2022-01-02 15:00:41.941326+00', NULL);
INSERT INTO turnstead.disks VALUES ('ts-test-k2ego74hsy-36de9a0a180f4e978f03fd5fb0b9a419-0-disk', '36de9a0a-180f-4e97-8f03-fd5fb0b9a419', 'ccc14c27776ad1f8', NULL, 21474836480, 3153600000, NULL, NULL, NULL, NULL);


--
-- Data for Name: ended_logs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', '2022-01-02 15:00:40.661352+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', '2022-01-02 15:00:41.046489+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', '2022-01-02 15:00:41.307078+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', '2022-01-02 15:00:41.741022+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', '2022-01-02 15:00:42.25529+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', '2022-01-02 15:00:42.653938+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', '2022-01-02 15:00:43.03881+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', '2022-01-02 15:00:43.429174+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '2022-01-02 15:00:43.843955+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', '2022-01-02 15:00:44.262664+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', '2022-01-02 15:00:44.672482+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', '2022-01-02 15:00:44.988233+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', '2022-01-02 15:00:45.594358+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d6ea-dbcb-7468-8c78-13bf1e30bb22', '2022-01-02 15:00:45.658512+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 0, '\x22087072657061726564320c0898a2e4d90610e79fd68d0152020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 1, '\x22087072657061726564320c0898a2e4d90610b591d195018a02310a05636c6f6e6512284665746368696e6720687474703a2f2f3132372e302e302e313a33343535372f6170702e6769740a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 2, '\x22087072657061726564320c0898a2e4d90610cbbbb8be018a02520a05636c6f6e651249436865636b6564206f7574207472756e6b203739623163356662363661663465306632656461383336656361396134303366663565383636373720696e202f776f726b73706163650a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 3, '\x220870726570617265642801320c0898a2e4d90610e88fc78d0282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 4, '\x220870726570617265642801320c0898a2e4d90610f7c3bc8e0272480a20746f6f6c755f35434d4946494c56515746364a4255333353454d4c554c4e57591204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 5, '\x220870726570617265642801320c0898a2e4d90610b3e5e6930282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 6, '\x220870726570617265642801320c0898a2e4d90610eba6c79602820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 7, '\x220870726570617265642801320c0898a2e4d90610d5a590b1027a690a20746f6f6c755f35434d4946494c56515746364a4255333353454d4c554c4e57591204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 8, '\x220870726570617265642801320c0898a2e4d9061080c390b6028201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 9, '\x220870726570617265642801320c0898a2e4d90610d2bbe9b6025a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 10, '\x220870726570617265642801320c0898a2e4d90610dfbe8eb7028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 11, '\x220870726570617265642801320c0898a2e4d90610fbf0feb7028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 12, '\x220870726570617265642801320c0898a2e4d90610bc87b4bd029a01db020a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1aff0112be0110011801222436656635613237382d666666342d343161642d393062622d3961636538353462373934652a6c0a2430316132643665612d633835312d376263342d386534662d346531336332613735303235124030303938363835333937383565343234303666343633333437373636333835316163646230626437366237363866343837343064646236646665393165373862188bb203322437663061623362622d383862322d343730642d396566322d3465623165366164303533641a3c095839b4c876be1f40118a4160e5d096724021e7fba9f1d2bd6b4029941804560e2d2d4031105839b4c8761040398295438b6c175f404204636f6c643a0a0a080a0466696c651002');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', 0, '\x220870726570617265642801320c0898a2e4d906108b9bdeb30352020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', 1, '\x220870726570617265642801320c0898a2e4d90610dbee98c303c201350a31436f6d6d697474656420776861742077617320756e636f6d6d69747465642c2066696c6573206368616e6765643a20310a1001');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', 2, '\x220870726570617265642801320c0898a2e4d90610ededd2c8038a0189010a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', 3, '\x220870726570617265642801320c0898a2e4d9061081c3e5cf03c2015e0a5a50757368696e67206366336532636237353332316431653436366638653938613264326335653133353433343935626320746f20666978206f6620687474703a2f2f3132372e302e302e313a33343535372f6170702e6769740a1001');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', 4, '\x220870726570617265642801320b0899a2e4d90610b8fa98189a018a040a286366336532636237353332316431653436366638653938613264326335653133353433343935626312001a880312be0110021803222435646165393336352d366232352d343331352d613430332d3862386630326234313861622a6c0a2430316132643665612d633964322d373637652d613233362d37633930653531373238366212403337353139366133373061653461333233363135626562353462386331386662616133613330663562353630356361316265623036623333636232626430363018b2b603322437663061623362622d383862322d343730642d396566322d3465623165366164303533641a3c09d7a3703d0a97234011dd24068195bf6b401937894160e5d0074021894160e5d0f25e4029fca9f1d24da2204031273108ac1cda10404204636f6c6422860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c206067697420616464602069742066697273743a004a4f0a1e687474703a2f2f3132372e302e302e313a33343535372f6170702e67697412036669781a2863663365326362373533323164316534363666386539386132643263356531333534333439356263');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 0, '\x22067061726b65642801320b0899a2e4d90610d9f2ad2b52020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 1, '\x22067061726b65642801320b0899a2e4d90610b4cfe07282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 2, '\x22067061726b65642801320b0899a2e4d9061095a3b073724e0a20746f6f6c755f50344a323735414a5a4a364334474337445552594e4b36355a411204426173681a247b22636f6d6d616e64223a226563686f206b657074203e207061726b65642e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 3, '\x22067061726b65642801320b0899a2e4d90610adb8ce7982012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 4, '\x22067061726b65642801320b0899a2e4d90610c8f8f57e820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 5, '\x22067061726b65642801320c0899a2e4d90610f499d784017a6f0a20746f6f6c755f50344a323735414a5a4a364334474337445552594e4b36355a411204426173681a247b22636f6d6d616e64223a226563686f206b657074203e207061726b65642e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 6, '\x22067061726b65642801320c0899a2e4d90610f9feea8a018201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 7, '\x22067061726b65642801320c0899a2e4d90610e6db938b015a090a075061726b65642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 8, '\x22067061726b65642801320c0899a2e4d906109cf0938b018201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 9, '\x22067061726b65642801320c0899a2e4d906109fa1ab8c018201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 10, '\x22067061726b65642801320c0899a2e4d90610b1eab794019a01d7020a075061726b65642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af70112be0110011801222434376439626533632d343537332d346634312d386164322d3061306138316132623033302a6c0a2430316132643665612d636164322d373037652d393339322d62626232633137623265333412403762393562343138353335643031646462363132363632333931343561663037616334616434643338303638666533623464376239383363313832316666356318cbe901322466343136653635342d653437332d346134652d383634662d3133333763376432343439611a340979e92631086c204011a245b6f3fd14254021cff753e3a54b694029c520b0726891264031ac1c5a643bdf1040420573706172653a100a0e0a0a7061726b65642e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 0, '\x2206636c617564652801320c0899a2e4d90610a5aae6860252020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 1, '\x2206636c617564652801320c0899a2e4d906109fef86c20282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 2, '\x2206636c617564652801320c0899a2e4d90610aba287c202620e0a0c412066696c65206973207761');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 3, '\x2206636c617564652801320c0899a2e4d90610c1d5e4c20262070a056e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 4, '\x2206636c617564652801320c0899a2e4d90610b7d79ac502724d0a20746f6f6c755f5251374e4656534758494c584b41464e4c464536324c444a59321204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 5, '\x2206636c617564652801320c0899a2e4d90610bce3cac80282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 6, '\x2206636c617564652801320c0899a2e4d90610d1d0d6cb02820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 7, '\x2206636c617564652801320c0899a2e4d9061095948ed6027a6e0a20746f6f6c755f5251374e4656534758494c584b41464e4c464536324c444a59321204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 8, '\x2206636c617564652801320c0899a2e4d9061093c094db028201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 9, '\x2206636c617564652801320c0899a2e4d90610a2eb94db025a140a125772697474656e20627920636c617564652e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 10, '\x2206636c617564652801320c0899a2e4d90610d7c1e5db028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 11, '\x2206636c617564652801320c0899a2e4d9061085ef89de028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 12, '\x2206636c617564652801320c0899a2e4d90610c8dfdbe2029a01e1020a125772697474656e20627920636c617564652e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af60112be0110011801222462303464666435342d623030312d343861612d393261332d6430633532346462383535332a6c0a2430316132643665612d636338612d373133342d393935322d65313338343637636632363212403334353833383330396538643138653064623361643330326234303736376135353339336633363832626531363232633636653562613539396131386235386518e3f301322462616331363566332d326236332d343861362d623162352d3234313235373539373663621a33095839b4c8767e234011d578e92631f86a4021355eba490cf666402960e5d022db7917403177be9f1a2fdd06404204636f6c643a100a0e0a0a636c617564652e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 0, '\x2206636c617564652801320c0899a2e4d90610c0d0aed40352020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 1, '\x2206636c617564652801320b089aa2e4d90610f5e1c34982012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 2, '\x2206636c617564652801320b089aa2e4d90610e8afaa4c724c0a20746f6f6c755f484146473649444c4e54534f5859374c4945504a35344a5732441204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 3, '\x2206636c617564652801320b089aa2e4d90610d4a2fe4e82012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 4, '\x2206636c617564652801320b089aa2e4d90610a5eedc55820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 5, '\x2206636c617564652801320b089aa2e4d90610a9ebc6617a6d0a20746f6f6c755f484146473649444c4e54534f5859374c4945504a35344a5732441204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 0, '\x2206636c617564652801320c089aa2e4d90610b4f2d39a0352020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 1, '\x2206636c617564652801320c089aa2e4d90610c8a3f2ce0382012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 0, '\x2205636f6465782801320c089ca2e4d90610d9a191e50152020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 6, '\x2206636c617564652801320b089aa2e4d906108fa8947ba20196030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d636339332d373031322d383737342d6139313464353032393634316012350a2430316132643665612d636538392d376234322d386164362d346135663439353563633833120b089aa2e4d90610b0f6897918061a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 0, '\x2206636c617564652801320c089aa2e4d9061080f186e80152020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 1, '\x2206636c617564652801320c089aa2e4d90610b398fca10282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 2, '\x2206636c617564652801320c089aa2e4d906109dc8dda202724e0a20746f6f6c755f5646575842544848434a49344f535441484951524d55323337521204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 3, '\x2206636c617564652801320c089aa2e4d90610a380eca50282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 4, '\x2206636c617564652801320c089aa2e4d90610eb84e1a802820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 5, '\x2206636c617564652801320c089aa2e4d90610bd819baf027a6f0a20746f6f6c755f5646575842544848434a49344f535441484951524d55323337521204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 6, '\x2206636c617564652801320c089aa2e4d90610cd9ca3b3028201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 7, '\x2206636c617564652801320c089aa2e4d90610a7bda3b3025a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 8, '\x2206636c617564652801320c089aa2e4d906108df1e8b3028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 9, '\x2206636c617564652801320c089aa2e4d90610fdbeb4b4028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 10, '\x2206636c617564652801320c089aa2e4d90610a4dbbdb8029a018e030a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1aac020a2b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a016212be0110031805222463363363323865632d313431612d343634302d393532332d3361313436393066366633662a6c0a2430316132643665612d643031622d373431642d396531312d353833383362636439616666124039383535666632663232373661346630656166313065396131653430376238643535653634376133373863333830396532633131646331316361613765616562189baf02322462616331363566332d326236332d343861362d623162352d3234313235373539373663621a3c0960e5d022db39214011b7f3fdd478016a4019e17a14ae47e1f63f2152b81e85eb296440292db29defa746164031000000000000f63f4204636f6c643a100a0e0a0a636c617564652e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 0, '\x2205636f6465782801320b089ba2e4d90610fcecd17652020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 1, '\x2205636f6465782801320c089ba2e4d90610aaaecfaf0182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 0, '\x2205636f6465782801320c089ba2e4d90610d189feb50252020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 1, '\x2205636f6465782801320c089ba2e4d90610ff94d4f40282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 2, '\x2205636f6465782801320c089ba2e4d90610f69a83fd0272720a1f63616c6c5f37594c4b5a5055504c353742555a483448514b544e543357524912057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 3, '\x2205636f6465782801320c089ba2e4d90610f59ceafd027a720a1f63616c6c5f37594c4b5a5055504c353742555a483448514b544e543357524912057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 4, '\x2205636f6465782801320c089ba2e4d90610ffe5a79303a20181030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643332642d373839612d626430322d6562636232346233656237626012360a2430316132643665612d643462662d376436322d626233372d663464616362363033316465120c089ba2e4d90610f0f096920318041a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 0, '\x2204666c6f772801320c089da2e4d90610e0e8cad20152020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 1, '\x220668656c7065722801320c089da2e4d90610cdd8d7d2013a06737465705f31ca0100');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 2, '\x220668656c7065722801320c089da2e4d90610e996c98a023a06737465705f315a070a056669727374');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 3, '\x220668656c7065722801320c089da2e4d90610ba89fa8a023a06737465705f315a070a052076657273');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 4, '\x220668656c7065722801320c089da2e4d90610f49afa8a023a06737465705f315a050a03696f6e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 5, '\x220668656c7065722801320c089da2e4d906108ec8888d023a06737465705f3182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 6, '\x220668656c7065722801320c089da2e4d90610c4b5cc93023a06737465705f31d2010f0a0d66697273742076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 7, '\x220668656c7065722801320c089da2e4d906108feed293023a06737465705f31da01430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 8, '\x2204666c6f772802320c089da2e4d90610f7a1d893023a06737465705f32ca0100');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 9, '\x2204666c6f772802320c089da2e4d90610e487a096023a06737465705f32c2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 10, '\x2204666c6f772802320c089da2e4d90610a29ccf99023a06737465705f32d2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 11, '\x2204666c6f772802320c089da2e4d90610aabed699023a06737465705f32da01270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 2, '\x2206636c617564652801320c089aa2e4d906108bc6a6cf0372580a20746f6f6c755f35574b324337414859444545544f42434f4656543745485636571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 3, '\x2206636c617564652801320c089aa2e4d90610b3889cd40382012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 4, '\x2206636c617564652801320c089aa2e4d90610c5ffafd903820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 5, '\x2206636c617564652801320a089ba2e4d90610ab9e417a790a20746f6f6c755f35574b324337414859444545544f42434f4656543745485636571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 6, '\x2206636c617564652801320b089ba2e4d90610c5fdd504fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 2, '\x2205636f6465782801320c089ba2e4d90610bea584b00162130a11412066696c652069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 3, '\x2205636f6465782801320c089ba2e4d90610fbc3a0b90172720a1f63616c6c5f365432444d58334b44494c41564149484f5a513351543548504c12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 4, '\x2205636f6465782801320c089ba2e4d9061088d2f9b9017a720a1f63616c6c5f365432444d58334b44494c41564149484f5a513351543548504c12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 5, '\x2205636f6465782801320c089ba2e4d90610b0f0e0c3015a080a06577269747465');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 6, '\x2205636f6465782801320c089ba2e4d90610c18ae1c3015a080a066e2062792063');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 7, '\x2205636f6465782801320c089ba2e4d9061097fa8dc4015a070a056f6465782e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 8, '\x2205636f6465782801320c089ba2e4d90610d0cd94c60182012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', 9, '\x2205636f6465782801320c089ba2e4d9061086be81ce019a01c9020a115772697474656e20627920636f6465782e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1af60112be0110011801222464633964656638342d333839612d343231312d383366342d6366306637373631656465392a6c0a2430316132643665612d643332312d373233642d613036332d303863653263343064383261124036343833626366323435636138303935633139646236323762643461356233393939616331393435316133643264383762343431663838623537646131616436188b9704322430316132643665612d643262352d376262332d616536322d3633366332656332313432301a33091b2fdd240681104011a245b6f3fdbc68402137894160e5a0654029c74b378941e01b403100000000000007404204636f6c643a0f0a0d0a09636f6465782e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 2, '\x2205636f6465782801320b089ca2e4d906108298c96b72730a1f63616c6c5f464632464f47423258564b334334464f4b4832534a44535a373412057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 3, '\x2205636f6465782801320b089ca2e4d90610aed3826c7a730a1f63616c6c5f464632464f47423258564b334334464f4b4832534a44535a373412057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 4, '\x2205636f6465782801320b089ca2e4d90610e0f8bd755a050a03457874');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 5, '\x2205636f6465782801320b089ca2e4d90610988fe7755a080a06656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 6, '\x2205636f6465782801320b089ca2e4d9061098e3ab7782012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 7, '\x2205636f6465782801320b089ca2e4d90610dd9fbb7e9a01f7020a09457874656e6465642e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1aac020a2b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a016212be0110031805222436623539663038362d613262362d346636302d393438642d3566663037336666633163652a6c0a2430316132643665612d643636332d373730362d393964622d38306666663431623534623312406537626439383961666632643939313234363538653732326365326635333636363666626339396234326636636432636638343433333735363865306538663818e3de04322430316132643665612d643262352d376262332d616536322d3633366332656332313432301a3c09508d976e12830d4011cff753e3a58b6a401983c0caa145b6f73f21a69bc420b0f6654029e5d022dbf9fe1a40313108ac1c5a6404404204636f6c643a0f0a0d0a09636f6465782e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 7, '\x2206636c617564652801320b089ba2e4d906108e89a913a20196030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643032382d376632382d396633652d6663636231303338383763326012350a2430316132643665612d643139612d373436352d393463312d623233333663666332623936120b089ba2e4d90610e082921218071a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 0, '\x2205636f6465782801320b089ca2e4d90610ab92ee2552020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 1, '\x2205636f6465782801320b089ca2e4d9061098c4d16282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', 0, '\x2206636c617564652801320c089ca2e4d90610e6b7fec80352020801');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', 1, '\x2206636c617564652801320c089ca2e4d90610ede1d1d003c201120a103338363039363138333920323637350a');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', 2, '\x2206636c617564652801320c089ca2e4d90610e491d8d7039a01f5010a103338363039363138333920323637350a12001ada0112990110011801222438643532663131352d363461622d343961642d393862632d3231646139386661663264332a6d0a2430316132643665612d643933622d373234642d393266362d30643731653230386236333212406636303033323233393634323934336565646136366535383162356231383930666132336335656365626438333762316461396134356636333539356664303518ea80c0011a3c09b29defa7c64b064011fed478e9266d6a4019ee7c3f355e3a19402104560e2db27d34402914ae47e17a94204031b0726891ed7cef3f4204636f6c6430003a00');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 1, '\x2205636f6465782801320c089ca2e4d90610f0fffb9b0282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 2, '\x2205636f6465782801320c089ca2e4d90610ffce92a502727e0a1f63616c6c5f3355325342544d33533351504956465851344a3532374749465112057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 3, '\x2205636f6465782801320c089ca2e4d90610ddc3a1a6027a7e0a1f63616c6c5f3355325342544d33533351504956465851344a3532374749465112057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 4, '\x2205636f6465782801320c089ca2e4d90610b28291ae02fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 5, '\x2205636f6465782801320c089ca2e4d906109ab2b7c102a20181030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643637352d376163312d396630632d6535623164666266363235336012360a2430316132643665612d643766622d376632632d386562312d633831666437326261316537120c089ca2e4d90610f0db99c00218051a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', 12, '\x2204666c6f772803320c089da2e4d906108c9ab89c029a018a030a1966697273742076657273696f6e2c20666f7220757365722d31122a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10051ad00112980110011801222437313135383164352d386334392d343864622d626133382d3732666232336161316334322a6c0a2430316132643665612d646239392d373031302d616530642d36613833383566306638663712403032373032363735326431386338623363376663346265616238343162653232313565643666383331336566643237363831623531363462363132356137376118a2f6031a3309666666666666014011fca9f1d24dfe6740211f85eb51b84e614029a69bc420b0720b403146b6f3fdd47801404204636f6c643a0042430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a100542270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d6ea-dbcb-7468-8c78-13bf1e30bb22', 0, '\x2206636c61756465320c089da2e4d90610aab9e7ba02aa01020801');


--
-- Data for Name: feed; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (62, 62, 'session.updated', 'cloned', NULL, 'user-1', 'prepared', '2027-01-02 15:00:45.693207+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (63, 63, 'session.updated', 'claude', NULL, 'user-1', 'claude', '2027-01-02 15:00:45.693232+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (64, 64, 'session.updated', 'parked', NULL, 'user-1', 'parked', '2027-01-02 15:00:45.693242+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (65, 65, 'session.updated', 'claude-fork', NULL, 'user-1', 'claude', '2027-01-02 15:00:45.69325+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (66, 66, 'session.updated', 'codex', NULL, 'user-1', 'codex', '2027-01-02 15:00:45.693258+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (67, 67, 'session.updated', 'claude-unfinished', NULL, 'user-1', 'claude', '2027-01-02 15:00:45.693268+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (68, 68, 'session.updated', 'codex-fork', NULL, 'user-1', 'codex', '2027-01-02 15:00:45.693273+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (69, 69, 'session.updated', 'codex-unfinished', NULL, 'user-1', 'codex', '2027-01-02 15:00:45.693278+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (70, 70, 'session.updated', 'imported', NULL, 'user-1', 'claude', '2027-01-02 15:00:45.693283+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (71, 71, 'session.updated', 'previewed', NULL, 'user-1', 'shown', '2027-01-02 15:00:45.693288+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (72, 72, 'session.updated', 'queued', NULL, 'user-1', 'claude', '2027-01-02 15:00:45.693293+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (73, 73, 'session.updated', 'flow', NULL, 'user-1', 'flow', '2027-01-02 15:00:45.693297+00');


--
-- Data for Name: feed_head; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed_head VALUES (73, true);


--
-- Data for Name: forks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.forks VALUES ('941d3210-fa19-4f9e-8379-182ac41f56af', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', '01a2d6ea-cc8a-7134-9952-e138467cf262');
INSERT INTO turnstead.forks VALUES ('9c0ae4dd-e4aa-4de8-8059-7318f24b1daf', '999c138c-7764-411c-a1ea-6ed5804c2824', '01a2d6ea-d321-723d-a063-08ce2c40d82a');


--
-- Data for Name: installation; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.installation VALUES ('3421f252-677a-4be7-984d-9dbe9b929f51', true);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.messages VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 1, 'IPWLLX3XN34P5XTGWN6A6GFUCP', '\x53656e74206265666f7265207468652072756e206661696c65642e', 6);
INSERT INTO turnstead.messages VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 1, '2ZCT25Z7HHXDVNZSXZKSXKKHAD', '\x53656e74206265666f7265207468652072756e206661696c65642e', 4);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.migrations VALUES (1, '2022-01-02 15:00:39.81127+00');
INSERT INTO turnstead.migrations VALUES (2, '2022-01-02 15:00:39.81127+00');
INSERT INTO turnstead.migrations VALUES (3, '2022-01-02 15:00:39.81127+00');
INSERT INTO turnstead.migrations VALUES (4, '2022-01-02 15:00:39.81127+00');


--
-- Data for Name: model_usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.model_usage VALUES ('6ef5a278-fff4-41ad-90bb-9ace854b794e', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('47d9be3c-4573-4f41-8ad2-0a0a81a2b030', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('b04dfd54-b001-48aa-92a3-d0c524db8553', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('0e7eb55f-1ec0-4a51-9ad3-576f52f7c5a0', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('c63c28ec-141a-4640-9523-3a14690f6f3f', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('1db0937f-22b0-43b7-8fb4-8692d29b329f', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('dc9def84-389a-4211-83f4-cf0f7761ede9', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('2284e02a-7eb5-4fdb-b26d-55dafb7c3237', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('6b59f086-a2b6-4f60-948d-5ff073ffc1ce', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('369f3684-cc17-46ff-b33f-7ae10fec3ef1', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('711581d5-8c49-48db-ba38-72fb23aa1c42', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);


--
-- Data for Name: node_servers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.node_servers VALUES ('ccc14c27776ad1f8', '127.0.0.1:44727', '2022-01-02 15:00:45.60016+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.nodes VALUES ('ccc14c27776ad1f8', 'docker', 'vm', 128, false);


--
-- Data for Name: packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (1, 'packs/4614f9ac-aef5-45e6-abae-ecb374ed862d/92ab7a65-15e5-4184-b707-e9a32ecd73ca.pack', '4614f9ac-aef5-45e6-abae-ecb374ed862d', '01a2d6ea-c763-7d53-ba11-e4d72cf5d015', 18287, 50, '2022-01-02 15:00:40.420257+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (2, 'packs/4614f9ac-aef5-45e6-abae-ecb374ed862d/089f3003-ff4d-46d4-8da7-d838c289e219.pack', '4614f9ac-aef5-45e6-abae-ecb374ed862d', '01a2d6ea-c851-7bc4-8e4f-4e13c2a75025', 11500, 8, '2022-01-02 15:00:40.658091+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (3, 'packs/4614f9ac-aef5-45e6-abae-ecb374ed862d/2e88b3ac-b88c-43f5-8e63-ebeb2379c792.pack', '4614f9ac-aef5-45e6-abae-ecb374ed862d', '01a2d6ea-c9d2-767e-a236-7c90e517286b', 3734, 20, '2022-01-02 15:00:41.042741+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (4, 'packs/cd2efd9d-c78f-4adc-bb0c-8cc45b698770/bf37d0a5-42a5-4d0b-a609-240d23ccbb56.pack', 'cd2efd9d-c78f-4adc-bb0c-8cc45b698770', '01a2d6ea-cad2-707e-9392-bbb2c17b2e34', 11272, 8, '2022-01-02 15:00:41.298432+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (5, 'packs/d5e5070d-5371-48a6-8841-c9e9f5b8aea0/5703c9ae-a617-441b-b5a0-d015145e6fda.pack', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', '01a2d6ea-cc8a-7134-9952-e138467cf262', 11403, 8, '2022-01-02 15:00:41.738246+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (6, 'packs/d5e5070d-5371-48a6-8841-c9e9f5b8aea0/15ea753f-5029-4e4f-a9fb-b94870460fa6.pack', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', '01a2d6ea-ce89-7b42-8ad6-4a5f4955cc83', 13108, 8, '2022-01-02 15:00:42.250057+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (7, 'packs/d5e5070d-5371-48a6-8841-c9e9f5b8aea0/1576833b-2a44-4b32-8a86-a675201985cd.pack', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', '01a2d6ea-d01b-741d-9e11-58383bcd9aff', 12293, 8, '2022-01-02 15:00:42.651414+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (8, 'packs/d1f3f1d7-025b-4036-9e8b-8bfbf418bb29/cf1b7820-8c74-437c-8f48-254883e9e73a.pack', 'd1f3f1d7-025b-4036-9e8b-8bfbf418bb29', '01a2d6ea-d19a-7465-94c1-b2336cfc2b96', 12092, 8, '2022-01-02 15:00:43.034504+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (9, 'packs/999c138c-7764-411c-a1ea-6ed5804c2824/6c3eb924-e57f-4ffb-9ed0-9988e6710d5a.pack', '999c138c-7764-411c-a1ea-6ed5804c2824', '01a2d6ea-d321-723d-a063-08ce2c40d82a', 17996, 10, '2022-01-02 15:00:43.425515+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (10, 'packs/999c138c-7764-411c-a1ea-6ed5804c2824/5b9b4f4a-f296-4e90-9018-1f6c7845844f.pack', '999c138c-7764-411c-a1ea-6ed5804c2824', '01a2d6ea-d4bf-7d62-bb37-f4dacb6031de', 18650, 10, '2022-01-02 15:00:43.840082+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (11, 'packs/999c138c-7764-411c-a1ea-6ed5804c2824/d89c3577-bd56-4e1a-b192-c9285130b317.pack', '999c138c-7764-411c-a1ea-6ed5804c2824', '01a2d6ea-d663-7706-99db-80fff41b54b3', 18727, 10, '2022-01-02 15:00:44.259639+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (12, 'packs/e349cad2-a96d-4120-8bdb-21d3a86fb2b9/2a47a287-2d38-44f2-b552-d431434b07e2.pack', 'e349cad2-a96d-4120-8bdb-21d3a86fb2b9', '01a2d6ea-d7fb-7f2c-8eb1-c81fd72ba1e7', 17842, 10, '2022-01-02 15:00:44.668206+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (13, 'packs/1b43fcda-d520-41ca-9709-6490f648a4c0/7e579a50-4273-4924-bbfc-dc982c8b30dc.pack', '1b43fcda-d520-41ca-9709-6490f648a4c0', '01a2d6ea-d837-7801-99dc-a02fc63b18da', 3754, 37, '2022-01-02 15:00:44.727754+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (14, 'packs/0c94e9de-910b-45d3-b43a-a68ffcf0bcce/082e0c4e-60ea-4a49-80b0-bfc41331bfec.pack', '0c94e9de-910b-45d3-b43a-a68ffcf0bcce', '01a2d6ea-d93f-7a0a-b4c1-a45044a2541c', 368, 4, '2022-01-02 15:00:44.991728+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (15, 'packs/6c1ffb36-6661-4062-b336-987b02eab3f8/3e41861e-6ff6-4d9b-89b3-eaa44e3b53d0.pack', '6c1ffb36-6661-4062-b336-987b02eab3f8', '01a2d6ea-db86-7c0c-8683-f88daf9aa6a1', 17111, 9, '2022-01-02 15:00:45.575008+00', NULL, NULL, false);


--
-- Data for Name: previews; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.previews VALUES ('ce6123c9-2a57-467d-8120-5ffc281930c0', '0c94e9de-910b-45d3-b43a-a68ffcf0bcce', 'user-1', 'web', NULL, '\x620e0a056167656e74120573686f776e', 0, 0, '2022-01-02 15:00:44.999277+00', '2022-01-02 15:10:45.004586+00', '2022-01-02 15:00:45.004586+00', 1, 1, '2022-01-02 15:00:45.599361+00', 1, '\x3acf030a06646f636b657212177475726e73746561642d73616e64626f783a6c6f63616c1a046e6f6e6521000000000000004028808080801c30800838808080800c40808080800248808080800250808080800488018080808001a201f3020a0377656212eb020adc027065726c202d4d494f3a3a536f636b65743a3a494e4554202d65202724736572766572203d20494f3a3a536f636b65743a3a494e45542d3e6e6577284c6f63616c506f7274203d3e2024454e567b504f52547d2c204c697374656e203d3e2031362c20526575736541646472203d3e2031293b20245349477b504950457d203d202249474e4f5245223b207768696c65202824636c69656e74203d20247365727665722d3e61636365707429207b2028247061746829203d203c24636c69656e743e203d7e206d7b202f285c532a297d3b2031207768696c65203c24636c69656e743e203d7e202f5c532f3b207072696e742024636c69656e742022485454502f312e3020323030204f4b5c725c6e5c725c6e222c206f70656e2846494c452c20223c222c202470617468207c7c2022696e6465782e68746d6c2229203f203c46494c453e203a2028293b20636c6f73652024636c69656e74207d2710c03e210000000000005e40', '01a2d6ea-d93f-7a0a-b4c1-a45044a2541c', '\x0801', '2022-01-02 15:00:44.999398+00');


--
-- Data for Name: released_packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.runs VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 'd1f3f1d7-025b-4036-9e8b-8bfbf418bb29', 1, 'failed', 1, '\x0a494072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636c617564652d756e66696e69736865640a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a790a20746f6f6c755f35574b324337414859444545544f42434f4656543745485636571204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643032382d376632382d396633652d666363623130333838376332603a2a10011801222431646230393337662d323262302d343362372d386662342d3836393264323962333239664221095eba490c022b0540119eefa7c64be367402148e17a14ae3f65404204636f6c64', 8, 854, 0, '2022-01-02 15:00:42.66595+00', '2022-01-02 15:00:42.861121+00', '2022-01-02 15:00:43.040629+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 1, 'completed', 1, '\x0a4b407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636c617564652e7478740a40736179205772697474656e20627920636c617564652e620f0a056167656e741206636c61756465', '\x0a125772697474656e20627920636c617564652e12125772697474656e20627920636c617564652e1a6e0a20746f6f6c755f5251374e4656534758494c584b41464e4c464536324c444a59321204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222462303464666435342d623030312d343861612d393261332d6430633532346462383535332a6c0a2430316132643665612d636338612d373133342d393935322d65313338343637636632363212403334353833383330396538643138653064623361643330326234303736376135353339336633363832626531363232633636653562613539396131386235386518e3f301322462616331363566332d326236332d343861362d623162352d3234313235373539373663624233095839b4c8767e234011d578e92631f86a4021355eba490cf666402960e5d022db7917403177be9f1a2fdd06404204636f6c6472100a0e0a0a636c617564652e7478741001', 13, 1656, 0, '2022-01-02 15:00:41.322717+00', '2022-01-02 15:00:41.551054+00', '2022-01-02 15:00:41.744033+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', '999c138c-7764-411c-a1ea-6ed5804c2824', 3, 'completed', 1, '\x0a294072756e206563686f2074776f203e3e20636f6465782e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620e0a056167656e741205636f646578', '\x0a09457874656e6465642e1209457874656e6465642e1a730a1f63616c6c5f464632464f47423258564b334334464f4b4832534a44535a373412057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110031805222436623539663038362d613262362d346636302d393438642d3566663037336666633163652a6c0a2430316132643665612d643636332d373730362d393964622d38306666663431623534623312406537626439383961666632643939313234363538653732326365326635333636363666626339396234326636636432636638343433333735363865306538663818e3de04322430316132643665612d643262352d376262332d616536322d363336633265633231343230423c09508d976e12830d4011cff753e3a58b6a401983c0caa145b6f73f21a69bc420b0f6654029e5d022dbf9fe1a40313108ac1c5a6404404204636f6c64720f0a0d0a09636f6465782e7478741002', 8, 917, 0, '2022-01-02 15:00:43.859893+00', '2022-01-02 15:00:44.079298+00', '2022-01-02 15:00:44.265407+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 'e349cad2-a96d-4120-8bdb-21d3a86fb2b9', 1, 'failed', 1, '\x0a484072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636f6465782d756e66696e69736865640a4073746174757320343030620e0a056167656e741205636f646578', '\x1a7e0a1f63616c6c5f3355325342544d33533351504956465851344a3532374749465112057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643637352d376163312d396630632d653562316466626636323533603a2a10011801222433363966333638342d636331372d343666662d623333662d376165313066656333656631422109cdcccccccccc0640117b14ae47e176684021fed478e926ed66404204636f6c64', 6, 589, 0, '2022-01-02 15:00:44.280256+00', '2022-01-02 15:00:44.480443+00', '2022-01-02 15:00:44.674247+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', '1b43fcda-d520-41ca-9709-6490f648a4c0', 1, 'completed', 1, '\x0a990166696e64202e202d6d696e64657074682031202d6e616d65202e61676e6f202d7072756e65202d6f202d747970652064202d7072696e74662027255020256d5c6e27202d6f202d7072696e74662027255020257920256d20256e2025732025544020256c5c6e27202d747970652066202d6578656320636b73756d207b7d205c3b207c204c435f414c4c3d4320736f7274207c20636b73756d2a00620f0a056167656e741206636c61756465', '\x0a103338363039363138333920323637350a22003a990110011801222438643532663131352d363461622d343961642d393862632d3231646139386661663264332a6d0a2430316132643665612d643933622d373234642d393266362d30643731653230386236333212406636303033323233393634323934336565646136366535383162356231383930666132336335656365626438333762316461396134356636333539356664303518ea80c001423c09b29defa7c64b064011fed478e9266d6a4019ee7c3f355e3a19402104560e2db27d34402914ae47e17a94204031b0726891ed7cef3f4204636f6c6468007200', 3, 117, 0, '2022-01-02 15:00:44.736757+00', '2022-01-02 15:00:44.958278+00', '2022-01-02 15:00:44.989324+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', '6c1ffb36-6661-4062-b336-987b02eab3f8', 1, 'completed', 1, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222435386663356430372d373132312d346439622d626162632d326165343263643864623463223a0a0668656c70657212300a06757365722d311001222462633439636232642d333039362d343735322d393338642d3431386139656236303932352a0032120a100a05776869636812071a056669727374', '\x0a1966697273742076657273696f6e2c20666f7220757365722d31121966697273742076657273696f6e2c20666f7220757365722d31222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10053a980110011801222437313135383164352d386334392d343864622d626133382d3732666232336161316334322a6c0a2430316132643665612d646239392d373031302d616530642d36613833383566306638663712403032373032363735326431386338623363376663346265616238343162653232313565643666383331336566643237363831623531363462363132356137376118a2f603423309666666666666014011fca9f1d24dfe6740211f85eb51b84e614029a69bc420b0720b403146b6f3fdd47801404204636f6c6472007a430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10057a270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200', 13, 580, 0, '2022-01-02 15:00:45.244027+00', '2022-01-02 15:00:45.441559+00', '2022-01-02 15:00:45.596689+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-dbcb-7468-8c78-13bf1e30bb22', '16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 1, 'cancelled', 0, '\x0a1040736179204e6576657220736169642e620f0a056167656e741206636c61756465', '\x3001', 1, 0, 0, '2022-01-02 15:00:45.65622+00', NULL, '2022-01-02 15:00:45.661297+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-dbe0-79fb-a398-41407961ff5c', '16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 2, 'pending', 0, '\x0a214072756e20636174202e61676e6f2f75706c6f6164732f2a2f6e6f74652e7478741a5a0a086e6f74652e747874120a746578742f706c61696e20172a4065623632353263643430303333386165616266643762356433326237383734623164376431656430626536363534666666383337643535316664386332353635620f0a056167656e741206636c61756465800107', NULL, 0, 0, 0, '2022-01-02 15:00:45.667043+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d6ea-dbe8-7226-9986-6538f0d3fd52', '6c1ffb36-6661-4062-b336-987b02eab3f8', 2, 'pending', 0, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222435386663356430372d373132312d346439622d626162632d326165343263643864623463223a0a0668656c70657212300a06757365722d311001222462633439636232642d333039362d343735322d393338642d3431386139656236303932352a0032120a100a05776869636812071a056669727374', NULL, 0, 0, 0, '2022-01-02 15:00:45.672612+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '999c138c-7764-411c-a1ea-6ed5804c2824', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620e0a056167656e741205636f646578', '\x1a720a1f63616c6c5f37594c4b5a5055504c353742555a483448514b544e543357524912057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d643332642d373839612d626430322d656263623234623365623762603a5010021803222432323834653032612d376562352d346664622d623236642d3535646166623763333233373a2430316132643665612d643161332d373332322d393939362d326638643135323437343432422a09f6285c8fc2f51c4011e04f8d976e066940193f355eba490c004021b6f3fdd4783d67404204636f6c64', 5, 565, 0, '2022-01-02 15:00:43.439464+00', '2022-01-02 15:00:43.649994+00', '2022-01-02 15:00:43.845961+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 'cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 1, 'completed', 1, '\x0a284072756e206563686f206b657074203e207061726b65642e7478740a40736179205061726b65642e620f0a056167656e7412067061726b6564', '\x0a075061726b65642e12075061726b65642e1a6f0a20746f6f6c755f50344a323735414a5a4a364334474337445552594e4b36355a411204426173681a247b22636f6d6d616e64223a226563686f206b657074203e207061726b65642e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222434376439626533632d343537332d346634312d386164322d3061306138316132623033302a6c0a2430316132643665612d636164322d373037652d393339322d62626232633137623265333412403762393562343138353335643031646462363132363632333931343561663037616334616434643338303638666533623464376239383363313832316666356318cbe901322466343136653635342d653437332d346134652d383634662d31333337633764323434396142340979e92631086c204011a245b6f3fd14254021cff753e3a54b694029c520b0726891264031ac1c5a643bdf10404205737061726572100a0e0a0a7061726b65642e7478741001', 11, 1430, 0, '2022-01-02 15:00:41.069742+00', '2022-01-02 15:00:41.090795+00', '2022-01-02 15:00:41.311633+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 3, 'completed', 1, '\x0a2a4072756e206563686f2074776f203e3e20636c617564652e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620f0a056167656e741206636c61756465', '\x0a09457874656e6465642e1209457874656e6465642e1a6f0a20746f6f6c755f5646575842544848434a49344f535441484951524d55323337521204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110031805222463363363323865632d313431612d343634302d393532332d3361313436393066366633662a6c0a2430316132643665612d643031622d373431642d396531312d353833383362636439616666124039383535666632663232373661346630656166313065396131653430376238643535653634376133373863333830396532633131646331316361613765616562189baf02322462616331363566332d326236332d343861362d623162352d323431323537353937366362423c0960e5d022db39214011b7f3fdd478016a4019e17a14ae47e1f63f2152b81e85eb296440292db29defa746164031000000000000f63f4204636f6c6472100a0e0a0a636c617564652e7478741002', 11, 1432, 0, '2022-01-02 15:00:42.267364+00', '2022-01-02 15:00:42.486568+00', '2022-01-02 15:00:42.655474+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a6d0a20746f6f6c755f484146473649444c4e54534f5859374c4945504a35344a5732441204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643665612d636339332d373031322d383737342d613931346435303239363431603a5010021803222430653765623535662d316563302d346135312d396164332d3537366635326637633561303a2430316132643665612d636165312d376335662d396633622d343861613134663230343363422a0937894160e550154011cff753e3a59f6b401923dbf97e6abcf63f21ba490c022b6f70404204636f6c64', 7, 830, 0, '2022-01-02 15:00:41.749446+00', '2022-01-02 15:00:41.982112+00', '2022-01-02 15:00:42.25859+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 1, 'completed', 1, '\x0a244072756e206563686f2074776f203e3e2066696c650a4073617920457874656e6465642e62110a056167656e74120870726570617265648a01300a1e687474703a2f2f3132372e302e302e313a33343535372f6170702e6769741a0367697422066465706c6f792a012e', '\x0a09457874656e6465642e1209457874656e6465642e1a690a20746f6f6c755f35434d4946494c56515746364a4255333353454d4c554c4e57591204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222436656635613237382d666666342d343161642d393062622d3961636538353462373934652a6c0a2430316132643665612d633835312d376263342d386534662d346531336332613735303235124030303938363835333937383565343234303666343633333437373636333835316163646230626437366237363866343837343064646236646665393165373862188bb203322437663061623362622d383862322d343730642d396566322d346562316536616430353364423c095839b4c876be1f40118a4160e5d096724021e7fba9f1d2bd6b4029941804560e2d2d4031105839b4c8761040398295438b6c175f404204636f6c64720a0a080a0466696c651002', 13, 1749, 0, '2022-01-02 15:00:39.984767+00', '2022-01-02 15:00:40.296317+00', '2022-01-02 15:00:40.666014+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', '999c138c-7764-411c-a1ea-6ed5804c2824', 1, 'completed', 1, '\x0a49407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636f6465782e7478740a40736179205772697474656e20627920636f6465782e620e0a056167656e741205636f646578', '\x0a115772697474656e20627920636f6465782e12115772697474656e20627920636f6465782e1a720a1f63616c6c5f365432444d58334b44494c41564149484f5a513351543548504c12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110011801222464633964656638342d333839612d343231312d383366342d6366306637373631656465392a6c0a2430316132643665612d643332312d373233642d613036332d303863653263343064383261124036343833626366323435636138303935633139646236323762643461356233393939616331393435316133643264383762343431663838623537646131616436188b9704322430316132643665612d643262352d376262332d616536322d3633366332656332313432304233091b2fdd240681104011a245b6f3fdbc68402137894160e5a0654029c74b378941e01b403100000000000007404204636f6c64720f0a0d0a09636f6465782e7478741001', 10, 1140, 0, '2022-01-02 15:00:43.045588+00', '2022-01-02 15:00:43.248723+00', '2022-01-02 15:00:43.432347+00');
INSERT INTO turnstead.runs VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 2, 'completed', 1, '\x0a0e507573682061206272616e63682e2a0062110a056167656e741208707265706172656492010d0a036669781206457874656e64', '\x0a286366336532636237353332316431653436366638653938613264326335653133353433343935626312286366336532636237353332316431653436366638653938613264326335653133353433343935626322003abe0110021803222435646165393336352d366232352d343331352d613430332d3862386630326234313861622a6c0a2430316132643665612d633964322d373637652d613233362d37633930653531373238366212403337353139366133373061653461333233363135626562353462386331386662616133613330663562353630356361316265623036623333636232626430363018b2b603322437663061623362622d383862322d343730642d396566322d346562316536616430353364423c09d7a3703d0a97234011dd24068195bf6b401937894160e5d0074021894160e5d0f25e4029fca9f1d24da2204031273108ac1cda10404204636f6c644a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374720082014f0a1e687474703a2f2f3132372e302e302e313a33343535372f6170702e67697412036669781a2863663365326362373533323164316534363666386539386132643263356531333534333439356263', 5, 582, 0, '2022-01-02 15:00:40.676508+00', '2022-01-02 15:00:40.913718+00', '2022-01-02 15:00:41.051226+00');


--
-- Data for Name: saved_turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: savepoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.savepoints VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', '01a2d6ea-ce89-7b42-8ad6-4a5f4955cc83', '01a2d6ea-cc93-7012-8774-a914d5029641', '0e7eb55f-1ec0-4a51-9ad3-576f52f7c5a0', 6, '\x080110013001', '2022-01-02 15:00:42.253918+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', '01a2d6ea-d19a-7465-94c1-b2336cfc2b96', '01a2d6ea-d028-7f28-9f3e-fccb103887c2', '1db0937f-22b0-43b7-8fb4-8692d29b329f', 7, '\x080110013001', '2022-01-02 15:00:43.038044+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '01a2d6ea-d4bf-7d62-bb37-f4dacb6031de', '01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '2284e02a-7eb5-4fdb-b26d-55dafb7c3237', 4, '\x080110013001', '2022-01-02 15:00:43.84343+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', '01a2d6ea-d7fb-7f2c-8eb1-c81fd72ba1e7', '01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', '369f3684-cc17-46ff-b33f-7ae10fec3ef1', 5, '\x0801100118013001', '2022-01-02 15:00:44.67151+00');


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schedules VALUES ('e996fa04-0d1e-486c-9ddf-02da00f65d2b', 'user-1', '\x0a53221033302039202a202a206d6f6e2d6672692a0d4575726f70652f4265726c696e3204736b69704206636c61756465522240736179205363686564756c6564206265666f72652074686520757067726164652e120c0a06757365722d3118012a00', NULL, '2022-01-02 15:00:41.060573+00', NULL, '', NULL, '2022-01-02 15:00:41.063119+00');


--
-- Data for Name: schema_version; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schema_version VALUES (13, true);


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.secrets VALUES ('user-1', 'git', '{http://127.0.0.1:34557}', '\xa89fa184e327af8d', '\x9e6e5079dcc2cf04abdce81520232612541d4d43e165d83bca1139b00588d3047cddf424c8e3f719f0', NULL, '2022-01-02 15:00:39.972177+00', '2022-01-02 15:00:39.972177+00');


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.sessions VALUES ('140b57d7-544e-44c7-9e5e-d7ac007da83f', 'setup-cache-140b57d7-544e-44c7-9e5e-d7ac007da83f', 'setup', '(setup)', 'user-1', '', NULL, 0, '2022-01-02 15:00:40.428971+00', '2022-01-02 15:00:40.428971+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('4614f9ac-aef5-45e6-abae-ecb374ed862d', 'cloned', 'agent', 'prepared', 'user-1', '@run echo two >> file @say Extended.', NULL, 2, '2022-01-02 15:00:39.980738+00', '2022-01-02 15:00:40.676508+00', '\x0a610a1e687474703a2f2f3132372e302e302e313a33343535372f6170702e6769741a0367697422066465706c6f792a012e4a283739623163356662363661663465306632656461383336656361396134303366663565383636373752057472756e6b1001', 'idle', '01a2d6ea-c860-72f7-82a5-a49695957a53', 'completed', 0.00028000000000000003, '{}');
INSERT INTO turnstead.sessions VALUES ('d5e5070d-5371-48a6-8841-c9e9f5b8aea0', 'claude', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 3, '2022-01-02 15:00:41.315647+00', '2022-01-02 15:00:42.659993+00', NULL, 'idle', '01a2d6ea-ce97-7001-ac77-8b85efd042d6', 'completed', 0.0007000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 'parked', 'agent', 'parked', 'user-1', '@run echo kept > parked.txt @say Parked.', NULL, 1, '2022-01-02 15:00:41.066454+00', '2022-01-02 15:00:41.069742+00', NULL, 'idle', '01a2d6ea-c9e7-7f00-82e8-806a3421749e', 'completed', 0.00028000000000000003, '{}');
INSERT INTO turnstead.sessions VALUES ('941d3210-fa19-4f9e-8379-182ac41f56af', 'claude-fork', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 0, '2022-01-02 15:00:42.660956+00', '2022-01-02 15:00:42.663574+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('999c138c-7764-411c-a1ea-6ed5804c2824', 'codex', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 3, '2022-01-02 15:00:43.044297+00', '2022-01-02 15:00:44.269301+00', NULL, 'idle', '01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('d1f3f1d7-025b-4036-9e8b-8bfbf418bb29', 'claude-unfinished', 'agent', 'claude', 'user-1', '@run echo saved on the way > work.txt @hold claude-unfinished @status 400', NULL, 1, '2022-01-02 15:00:42.665625+00', '2022-01-02 15:00:42.66595+00', NULL, 'idle', '01a2d6ea-d028-7f28-9f3e-fccb103887c2', 'failed', 0.00014000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('9c0ae4dd-e4aa-4de8-8059-7318f24b1daf', 'codex-fork', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 0, '2022-01-02 15:00:44.270629+00', '2022-01-02 15:00:44.276692+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('e349cad2-a96d-4120-8bdb-21d3a86fb2b9', 'codex-unfinished', 'agent', 'codex', 'user-1', '@run echo saved on the way > work.txt @hold codex-unfinished @status 400', NULL, 1, '2022-01-02 15:00:44.279768+00', '2022-01-02 15:00:44.280256+00', NULL, 'idle', '01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 'failed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('1b43fcda-d520-41ca-9709-6490f648a4c0', 'imported', 'agent', 'claude', 'user-1', 'find . -mindepth 1 -name .agno -prune -o -type d -printf ''%P %m\n'' -o -printf ''%P %y %m %n %s %T@ %l', NULL, 1, '2022-01-02 15:00:44.730546+00', '2022-01-02 15:00:44.736757+00', NULL, 'idle', '01a2d6ea-d83f-765f-bdd3-6bb79875ae64', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('0c94e9de-910b-45d3-b43a-a68ffcf0bcce', 'previewed', 'agent', 'shown', 'user-1', '', NULL, 0, '2022-01-02 15:00:44.993962+00', '2022-01-02 15:00:44.996575+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 'queued', 'agent', 'claude', 'user-1', '@say Never said.', NULL, 2, '2022-01-02 15:00:45.652818+00', '2022-01-02 15:00:45.667043+00', NULL, 'pending', '01a2d6ea-dbe0-79fb-a398-41407961ff5c', 'pending', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('6c1ffb36-6661-4062-b336-987b02eab3f8', 'flow', 'workflow', 'flow', 'user-1', 'Go.', NULL, 2, '2022-01-02 15:00:45.24351+00', '2022-01-02 15:00:45.672612+00', NULL, 'pending', '01a2d6ea-dbe8-7226-9986-6538f0d3fd52', 'pending', 0, '{}');


--
-- Data for Name: setup_caches; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.setup_caches VALUES ('140b57d7-544e-44c7-9e5e-d7ac007da83f', 'user-1', '\x8be16bb9e48ad9b7610bdbdc13cf1ca7db299d10070c8004aadc8a3370e8c403', '\x0a08707265706172656412177475726e73746561642d73616e64626f783a6c6f63616c1a477368613235363a6365383233333935343835353234626633353366623365333564656239633137616439366136356666613861323262643136313238343932303232303238316622300a1e687474703a2f2f3132372e302e302e313a33343535372f6170702e6769741a0367697422066465706c6f792a012e2a20e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 0, '2022-01-02 15:00:40.427871+00', '2022-01-02 15:00:40.427871+00');


--
-- Data for Name: spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: store; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.store VALUES ('4ed28861-f3c2-5c51-8b87-b0fe709ddb88', true);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.tickets VALUES ('01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'UJIU7MRHWOIAX6NIQALUDDSKI2', '2022-01-02 15:00:39.978294+00', '2022-01-02 15:00:39.986514+00', '2022-01-02 15:00:39.984767+00', '2022-01-02 15:00:40.666191+00', '2022-01-02 15:00:40.666191+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-c860-72f7-82a5-a49695957a53', '4614f9ac-aef5-45e6-abae-ecb374ed862d', 2, 'user-1', 'completed', false, 1, 1, 0, 0, 'KTKOCK7NKFYAW673LZQ7LGV4PF', '2022-01-02 15:00:40.67241+00', '2022-01-02 15:00:40.681237+00', '2022-01-02 15:00:40.676508+00', '2022-01-02 15:00:41.051317+00', '2022-01-02 15:00:41.051317+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-c9e7-7f00-82e8-806a3421749e', 'cd2efd9d-c78f-4adc-bb0c-8cc45b698770', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'NC3LS2ZAQEDCSSQ3I2NOKCF6LE', '2022-01-02 15:00:41.064212+00', '2022-01-02 15:00:41.071397+00', '2022-01-02 15:00:41.069742+00', '2022-01-02 15:00:41.31172+00', '2022-01-02 15:00:41.31172+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'V3HQ364TKF7DUVBZJQMFYWN52O', '2022-01-02 15:00:41.313968+00', '2022-01-02 15:00:41.325668+00', '2022-01-02 15:00:41.322717+00', '2022-01-02 15:00:41.744069+00', '2022-01-02 15:00:41.744069+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-cc93-7012-8774-a914d5029641', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'RLXFVFC2XMDZPRS4LFMBSWOLSB', '2022-01-02 15:00:41.747589+00', '2022-01-02 15:00:41.750347+00', '2022-01-02 15:00:41.749446+00', '2022-01-02 15:00:42.258779+00', '2022-01-02 15:00:42.258779+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-ce97-7001-ac77-8b85efd042d6', 'd5e5070d-5371-48a6-8841-c9e9f5b8aea0', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-claude', '2022-01-02 15:00:42.263092+00', '2022-01-02 15:00:42.269525+00', '2022-01-02 15:00:42.267364+00', '2022-01-02 15:00:42.655505+00', '2022-01-02 15:00:42.655505+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d028-7f28-9f3e-fccb103887c2', 'd1f3f1d7-025b-4036-9e8b-8bfbf418bb29', 1, 'user-1', 'failed', false, 1, 1, 0, 0, 'ALVNQQG6ZRJTR4IOMSGPAYWRQ7', '2022-01-02 15:00:42.665241+00', '2022-01-02 15:00:42.666564+00', '2022-01-02 15:00:42.66595+00', '2022-01-02 15:00:43.040718+00', '2022-01-02 15:00:43.040718+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d1a3-7322-9996-2f8d15247442', '999c138c-7764-411c-a1ea-6ed5804c2824', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'P2JSYMMOPYI7NFXA7Y3VCQCDOX', '2022-01-02 15:00:43.043605+00', '2022-01-02 15:00:43.046756+00', '2022-01-02 15:00:43.045588+00', '2022-01-02 15:00:43.432427+00', '2022-01-02 15:00:43.432427+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', '999c138c-7764-411c-a1ea-6ed5804c2824', 2, 'user-1', 'failed', false, 1, 1, 0, 0, '34UIYVNQFSNUYMKEGYRSEXRNZJ', '2022-01-02 15:00:43.437738+00', '2022-01-02 15:00:43.440505+00', '2022-01-02 15:00:43.439464+00', '2022-01-02 15:00:43.845996+00', '2022-01-02 15:00:43.845996+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d4c8-797c-b689-06d1f0def1d2', '999c138c-7764-411c-a1ea-6ed5804c2824', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-codex', '2022-01-02 15:00:43.849453+00', '2022-01-02 15:00:43.861154+00', '2022-01-02 15:00:43.859893+00', '2022-01-02 15:00:44.265459+00', '2022-01-02 15:00:44.265459+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 'e349cad2-a96d-4120-8bdb-21d3a86fb2b9', 1, 'user-1', 'failed', false, 1, 1, 0, 0, 'V326C4C5I5NEHD23653NMRT6XP', '2022-01-02 15:00:44.279217+00', '2022-01-02 15:00:44.280938+00', '2022-01-02 15:00:44.280256+00', '2022-01-02 15:00:44.674326+00', '2022-01-02 15:00:44.674326+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-d83f-765f-bdd3-6bb79875ae64', '1b43fcda-d520-41ca-9709-6490f648a4c0', 1, 'user-1', 'completed', false, 1, 1, 0, 0, '5OTZZF3O355CMCSG7BIEKYNN5E', '2022-01-02 15:00:44.735606+00', '2022-01-02 15:00:44.737418+00', '2022-01-02 15:00:44.736757+00', '2022-01-02 15:00:44.989358+00', '2022-01-02 15:00:44.989358+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-da3a-7c58-be69-dca0317a7279', '6c1ffb36-6661-4062-b336-987b02eab3f8', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'HXIW2M7HMLM5TLPM3WUBFXEM7W', '2022-01-02 15:00:45.242973+00', '2022-01-02 15:00:45.244647+00', '2022-01-02 15:00:45.244027+00', '2022-01-02 15:00:45.596727+00', '2022-01-02 15:00:45.596727+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-dbcb-7468-8c78-13bf1e30bb22', '16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 1, 'user-1', 'cancelled', false, 1, 1, 0, 0, 'W2QBLINX4SZ2YE7WF5L22MTUXC', '2022-01-02 15:00:45.645854+00', NULL, '2022-01-02 15:00:45.65622+00', '2022-01-02 15:00:45.661409+00', '2022-01-02 15:00:45.661409+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-dbe0-79fb-a398-41407961ff5c', '16db07cb-0ac1-4a9f-85c7-d9c4f89795a7', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'YR7N2DF4CZLXTCJ3GDX5NKMVMS', '2022-01-02 15:00:45.664766+00', NULL, '2022-01-02 15:00:45.667043+00', '2022-01-02 15:00:45.667076+00', NULL, 7, '');
INSERT INTO turnstead.tickets VALUES ('01a2d6ea-dbe8-7226-9986-6538f0d3fd52', '6c1ffb36-6661-4062-b336-987b02eab3f8', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'V47YIZIUEPVGKFSG44A5DAG5VT', '2022-01-02 15:00:45.672294+00', NULL, '2022-01-02 15:00:45.672612+00', '2022-01-02 15:00:45.67264+00', NULL, 0, '');


--
-- Data for Name: token_key; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.token_key VALUES ('\xf5aa0001a0cf4ac3b225442d0a7fe99d57c5e4ffb6e74603a590bc621c6c98d0', true);


--
-- Data for Name: turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: untidy_sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.usage VALUES ('6ef5a278-fff4-41ad-90bb-9ace854b794e', '01a2d6ea-c5a7-7c33-87a8-02ac6dcac102', 'user-1', 'prepared', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 15:00:40.661352+00', 'cloned');
INSERT INTO turnstead.usage VALUES ('47d9be3c-4573-4f41-8ad2-0a0a81a2b030', '01a2d6ea-c9e7-7f00-82e8-806a3421749e', 'user-1', 'parked', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 15:00:41.307078+00', 'parked');
INSERT INTO turnstead.usage VALUES ('b04dfd54-b001-48aa-92a3-d0c524db8553', '01a2d6ea-cae1-7c5f-9f3b-48aa14f2043c', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 15:00:41.741022+00', 'claude');
INSERT INTO turnstead.usage VALUES ('0e7eb55f-1ec0-4a51-9ad3-576f52f7c5a0', '01a2d6ea-cc93-7012-8774-a914d5029641', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 15:00:42.25529+00', 'claude');
INSERT INTO turnstead.usage VALUES ('c63c28ec-141a-4640-9523-3a14690f6f3f', '01a2d6ea-ce97-7001-ac77-8b85efd042d6', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 15:00:42.653938+00', 'claude');
INSERT INTO turnstead.usage VALUES ('1db0937f-22b0-43b7-8fb4-8692d29b329f', '01a2d6ea-d028-7f28-9f3e-fccb103887c2', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 15:00:43.03881+00', 'claude-unfinished');
INSERT INTO turnstead.usage VALUES ('dc9def84-389a-4211-83f4-cf0f7761ede9', '01a2d6ea-d1a3-7322-9996-2f8d15247442', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 15:00:43.429174+00', 'codex');
INSERT INTO turnstead.usage VALUES ('2284e02a-7eb5-4fdb-b26d-55dafb7c3237', '01a2d6ea-d32d-789a-bd02-ebcb24b3eb7b', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 15:00:43.843955+00', 'codex');
INSERT INTO turnstead.usage VALUES ('6b59f086-a2b6-4f60-948d-5ff073ffc1ce', '01a2d6ea-d4c8-797c-b689-06d1f0def1d2', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 15:00:44.262664+00', 'codex');
INSERT INTO turnstead.usage VALUES ('369f3684-cc17-46ff-b33f-7ae10fec3ef1', '01a2d6ea-d675-7ac1-9f0c-e5b1dfbf6253', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 15:00:44.672482+00', 'codex-unfinished');
INSERT INTO turnstead.usage VALUES ('711581d5-8c49-48db-ba38-72fb23aa1c42', '01a2d6ea-da3a-7c58-be69-dca0317a7279', 'user-1', 'flow', 10, 5, 0, 0, 0, 0, '2022-01-02 15:00:45.594358+00', 'flow');


--
-- Data for Name: user_spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.webhooks VALUES ('792d30f0-b3d6-44f6-8707-e2207edae582', 'user-1', 'http://127.0.0.1:9/hook', '{run.failed}', '\x1b9c9ef8059579930d2cebb7c991bcaa0f1a4ca4ab95d0e2e16099d6a7e13397', NULL, NULL, true, '2022-01-02 15:00:41.057256+00');


--
-- Name: feed_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.feed_id_seq', 73, true);


--
-- Name: packs_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.packs_id_seq', 15, true);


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
-- Name: disks disks_pkey; Type: CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.disks
    ADD CONSTRAINT disks_pkey PRIMARY KEY (name);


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
-- Name: computers_by_disk; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX computers_by_disk ON turnstead.computers USING btree (disk) WHERE (disk IS NOT NULL);


--
-- Name: computers_by_node; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX computers_by_node ON turnstead.computers USING btree (node_id);


--
-- Name: computers_current; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE UNIQUE INDEX computers_current ON turnstead.computers USING btree (session_uid) WHERE (retired_at IS NULL);


--
-- Name: computers_spare; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX computers_spare ON turnstead.computers USING btree (settings) WHERE (spare AND (retired_at IS NULL));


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
-- Name: disks_by_base; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX disks_by_base ON turnstead.disks USING btree (base) WHERE (base IS NOT NULL);


--
-- Name: disks_by_session; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX disks_by_session ON turnstead.disks USING btree (session_uid);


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
-- Name: disks disks_base_fkey; Type: FK CONSTRAINT; Schema: turnstead; Owner: -
--

ALTER TABLE ONLY turnstead.disks
    ADD CONSTRAINT disks_base_fkey FOREIGN KEY (base) REFERENCES turnstead.disks(name);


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


