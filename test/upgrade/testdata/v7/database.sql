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


SET default_tablespace = '';

SET default_table_access_method = heap;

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

INSERT INTO turnstead.attachments VALUES ('01a2d5da-1ffe-7d6b-a6e2-87d85b64a7cb', 0, '\x73656e74206265666f7265207468652075706772616465');


--
-- Data for Name: bindings; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.bindings VALUES ('e425ca8b-661b-4390-82a5-707a3bb52259', 4, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 2, '01a2d5da-1063-71f1-8975-ab06eec5bc2d', '\x0a300a087072657061726564122435393339323933302d323331342d343636642d613434382d343664623462303939306632', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('89d57ec7-5479-4b51-8cae-dba40d3acd1a', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d5da-14ff-748c-a312-3695d945ea2f', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('a8ee7d16-cff5-401c-bc65-3659b32f6efb', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d5da-150f-7630-a4bb-dd62ee988b0a', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d5da-1b90-7d08-a86c-fb608f5dc0a8', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('c1ff3f75-abce-45d5-8357-38c5ba74a84e', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d5da-1b9b-7e68-bd31-f0f6361ead64', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('ef531dd5-2f1e-4adc-a957-d767f73b16ac', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('5dd73682-59a6-4825-976d-69914b63f630', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d5da-1e47-7a23-bae5-1d29ee9b15ff', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('52182aab-e526-4026-8f70-eaa51525b0f8', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d5da-1fbb-7ebd-8376-0299d6dfe4fb', '\x0a2e0a0668656c706572122430316132643564612d316636362d373266312d386534322d343338666233326138363934', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('0c49cf2d-b566-4332-bda3-ddd6251a8f88', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('410ad7ea-e646-4312-9b83-b52212966598', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-0e0b-7a46-b97e-30382b1fc816', 'e425ca8b-661b-4390-82a5-707a3bb52259', 'import', NULL, NULL, '01a2d5da-0e0b-7a46-b97e-30382b1fc816', '\x2a779a9889f417b38c65516957f97aa4e8da4399cd938e29f16a94875cd6caf5', '\x', '{1}', 25460, 18243, '2022-01-02 10:02:47.182026+00', '2022-01-02 10:02:47.183681+00', false);
INSERT INTO turnstead.checkpoints VALUES ('a522a7b2-a93e-4aae-9b5c-a72f0755478a', '89d57ec7-5479-4b51-8cae-dba40d3acd1a', 'fork', NULL, NULL, NULL, '\x2a779a9889f417b38c65516957f97aa4e8da4399cd938e29f16a94875cd6caf5', '\x', '{1}', 25460, 0, '2022-01-02 10:02:47.186186+00', '2022-01-02 10:02:47.186186+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-0ef5-7721-bc09-4d4c607eb555', 'e425ca8b-661b-4390-82a5-707a3bb52259', 'run', '01a2d5da-0cb3-7658-8458-461153e81dd1', '01a2d5da-0e0b-7a46-b97e-30382b1fc816', '01a2d5da-0e0b-7a46-b97e-30382b1fc816', '\xdfe0de4090ab17f4b6984130ce4f64eae0922c746c3a42aeb10323cd3414aeee', '\x0a300a087072657061726564122435393339323933302d323331342d343636642d613434382d343664623462303939306632', '{1,2}', 55564, 11489, '2022-01-02 10:02:47.415701+00', '2022-01-02 10:02:47.417228+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1063-71f1-8975-ab06eec5bc2d', 'e425ca8b-661b-4390-82a5-707a3bb52259', 'run', '01a2d5da-0f0c-7289-beb0-784eb1e0f85c', '01a2d5da-0ef5-7721-bc09-4d4c607eb555', '01a2d5da-0e0b-7a46-b97e-30382b1fc816', '\x4a1ad476894e4c143d62d1b9a662a1bf4c3612f33a0c2a84218f58f84169a467', '\x0a300a087072657061726564122435393339323933302d323331342d343636642d613434382d343664623462303939306632', '{1,2,3}', 56114, 3730, '2022-01-02 10:02:47.781266+00', '2022-01-02 10:02:47.782707+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-11f1-7ebe-bb14-b253c9545698', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 'run', '01a2d5da-1075-7e05-abc3-cadc6e52ca49', NULL, NULL, '\xbd244c9c8b2f17f2fca80fa8740d7ae9457bf2ac4121c39b367bc4353307f692', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', '{4}', 31203, 11387, '2022-01-02 10:02:48.1799+00', '2022-01-02 10:02:48.180734+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1396-7e6d-8242-8bc51795fb14', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 'run', '01a2d5da-11fa-7378-9054-7453def59749', '01a2d5da-11f1-7ebe-bb14-b253c9545698', NULL, '\x33515d8d6b1ec9eed07a95d91179a6660dddea57230287bddcdf3f8b003cae94', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', '{4,5}', 60595, 13064, '2022-01-02 10:02:48.600487+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-150f-7630-a4bb-dd62ee988b0a', 'a8ee7d16-cff5-401c-bc65-3659b32f6efb', 'fork', NULL, NULL, NULL, '\xbd244c9c8b2f17f2fca80fa8740d7ae9457bf2ac4121c39b367bc4353307f692', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', '{4}', 31203, 0, '2022-01-02 10:02:48.976475+00', '2022-01-02 10:02:48.967123+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-167a-7a14-a018-281bc22a5a6b', 'ef531dd5-2f1e-4adc-a957-d767f73b16ac', 'run', '01a2d5da-1514-733b-9657-6ce00e3dde8b', NULL, NULL, '\x7baca68978ab85a64ca6b2195d862873496bcd90a0186fbee3b38eab326adda9', '\x0a2e0a06636c61756465122430646233383265352d636462352d343962362d393161642d616434333235313035313034', '{7}', 52055, 12083, '2022-01-02 10:02:49.340552+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-186a-7361-b4ac-c75543ee2df5', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 'run', '01a2d5da-1686-761c-a695-84cbf6d72818', NULL, NULL, '\x29da45bdf9f6ff26f813ee05343bf30ff003204d19fafdb08bfab3f5efd30993', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', '{8}', 68491, 18001, '2022-01-02 10:02:49.836042+00', '2022-01-02 10:02:49.836633+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1a02-7c23-ac09-413ac70414f5', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 'run', '01a2d5da-1870-78bb-8481-c333fded376e', '01a2d5da-186a-7361-b4ac-c75543ee2df5', NULL, '\x3909c1787a60f6ec3b0ef54d69a04ebe5787aab63201974935aa267a34a0cd14', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', '{8,9}', 75135, 18699, '2022-01-02 10:02:50.244557+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1b9b-7e68-bd31-f0f6361ead64', 'c1ff3f75-abce-45d5-8357-38c5ba74a84e', 'fork', NULL, NULL, NULL, '\x29da45bdf9f6ff26f813ee05343bf30ff003204d19fafdb08bfab3f5efd30993', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', '{8}', 68491, 0, '2022-01-02 10:02:50.65262+00', '2022-01-02 10:02:50.648746+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1d2b-7301-acc4-3ae16bc13b13', '410ad7ea-e646-4312-9b83-b52212966598', 'run', '01a2d5da-1b9f-75e6-89aa-4d09cdf55626', NULL, NULL, '\x602d7ca965ecc4a0762186da479f477fe876ed08dba9691c29abde2da34a5d5f', '\x0a2d0a05636f646578122430316132643564612d316361392d373738332d386666332d626438663638653038316530', '{11}', 66448, 17828, '2022-01-02 10:02:51.052761+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1d5e-7329-bc08-478d0dd826af', '5dd73682-59a6-4825-976d-69914b63f630', 'import', NULL, NULL, '01a2d5da-1d5e-7329-bc08-478d0dd826af', '\x95ea1b98fb6cddbbfaecac9e84a085bc4afc8c361cf4d708f38dfe2451ddf3aa', '\x', '{12}', 3145834, 3754, '2022-01-02 10:02:51.104764+00', '2022-01-02 10:02:51.104764+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1e47-7a23-bae5-1d29ee9b15ff', '5dd73682-59a6-4825-976d-69914b63f630', 'run', '01a2d5da-1d65-732d-a844-c26e137be0c6', '01a2d5da-1d5e-7329-bc08-478d0dd826af', '01a2d5da-1d5e-7329-bc08-478d0dd826af', '\x95ea1b98fb6cddbbfaecac9e84a085bc4afc8c361cf4d708f38dfe2451ddf3aa', '\x', '{12}', 3145834, 0, '2022-01-02 10:02:51.336031+00', '2022-01-02 10:02:51.336743+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1fbb-7ebd-8376-0299d6dfe4fb', '52182aab-e526-4026-8f70-eaa51525b0f8', 'run', '01a2d5da-1e5f-7740-b298-c2af02eb5b33', NULL, NULL, '\xa66e0bb5a4a476c10ae0a6dec15d50cb62ba73c53ff62a1f3754a8a289106fbc', '\x0a2e0a0668656c706572122430316132643564612d316636362d373266312d386534322d343338666233326138363934', '{13}', 64288, 0, '2022-01-02 10:02:51.708437+00', '2022-01-02 10:02:51.709133+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-14ff-748c-a312-3695d945ea2f', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 'run', '01a2d5da-13a2-7557-bc01-d9a3446232ca', '01a2d5da-11f1-7ebe-bb14-b253c9545698', NULL, '\x57c46619e6a4e70788dec84d51ae4ba18594b0c202b09f79b0a29574a79f4eef', '\x0a2e0a06636c61756465122432333766636138362d633939662d343364312d613031372d333262386463656635333362', '{6}', 38811, 12263, '2022-01-02 10:02:48.961356+00', '2022-01-02 10:02:48.962146+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d5da-1b90-7d08-a86c-fb608f5dc0a8', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 'run', '01a2d5da-1a0c-78c1-aaa5-d10de453e02b', '01a2d5da-186a-7361-b4ac-c75543ee2df5', NULL, '\x34c4bec4b556b24adb8138503035d696496df8fc26bd7172cd9714fb03f29372', '\x0a2d0a05636f646578122430316132643564612d313765622d376166302d623666332d366634636433643535333662', '{10}', 77667, 18749, '2022-01-02 10:02:50.642928+00', '2022-01-02 10:02:50.643789+00', false);


--
-- Data for Name: component_versions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.component_versions VALUES ('1c9ceb65-d563-40e5-8815-e2027c45a34b', 1, true, '\x0a120a076861726e65737312071a05636f646578', '\x0a0668656c706572120668656c7065722205636f64657832056167656e74', 'first', '', '2022-01-02 10:02:51.347082+00', '2022-01-02 10:02:51.347082+00');
INSERT INTO turnstead.component_versions VALUES ('07ec14b8-387b-4cf8-be46-d3e990b2aca0', 1, true, '\x0a330a07666163746f727912282a260a240a0c696e7075745f736368656d6112142a120a100a047479706512081a066f626a6563740ab7010a05737465707312ad0132aa010a422a400a110a056167656e7412081a0668656c7065720a2b0a0670726f6d707412211a1f4073617920247b7b20696e7075742e7768696368207d7d2076657273696f6e0a642a620a280a07636f6d6d616e64121d1a1b7072696e7466202725732c20666f722025732720222431222024320a360a0461726773122e322c0a181a16247b7b2070726576696f75732e6f7574707574207d7d0a101a0e247b7b20757365725f6964207d7d', '\x0a04666c6f771204666c6f773208776f726b666c6f77480152117b2274797065223a226f626a656374227d6a06737465705f316a06737465705f32', 'first', '', '2022-01-02 10:02:51.354086+00', '2022-01-02 10:02:51.354086+00');
INSERT INTO turnstead.component_versions VALUES ('07ec14b8-387b-4cf8-be46-d3e990b2aca0', 2, true, '\x0a310a057374657073122832260a242a220a200a07636f6d6d616e6412151a136563686f207365636f6e642076657273696f6e', '\x0a04666c6f771204666c6f773208776f726b666c6f776a06737465705f31', '', '', '2022-01-02 10:02:51.35703+00', '2022-01-02 10:02:51.35703+00');


--
-- Data for Name: components; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.components VALUES ('user-1', 'helper', '1c9ceb65-d563-40e5-8815-e2027c45a34b', 'agent', 'helper', '', NULL, 1, 1, '2022-01-02 10:02:51.34385+00', '2022-01-02 10:02:51.347681+00', NULL);
INSERT INTO turnstead.components VALUES ('user-1', 'flow', '07ec14b8-387b-4cf8-be46-d3e990b2aca0', 'workflow', 'flow', '', NULL, 2, 2, '2022-01-02 10:02:51.349217+00', '2022-01-02 10:02:51.357258+00', NULL);


--
-- Data for Name: computers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.computers VALUES ('ts-test-hgnswtvbvj-52182aabe52640268f70eaa51525b0f8-1', '52182aab-e526-4026-8f70-eaa51525b0f8', 'flow', 1, 'docker', 'ccc14c27776ad1f8', '', '\x46a8568090a48a37cd6bc652a2b1d6ccd35c9c83c7919637e510661fe22f4fdf', '\x573252495a43524f5753534a52524d42484a4445414644345443', 'PGP3XCBO3V66XNXYNTB3CIHYLO', '2022-01-02 10:07:51.710327+00', '2022-01-02 10:02:51.364014+00', NULL);


--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.deliveries VALUES ('b454a44a-84da-49c3-bc2d-0cb686b05c3f', 'ccd07532-adbf-4613-a9ce-aed25a4b29a3', 'run.failed', '01a2d5da-11fa-7378-9054-7453def59749', 'claude', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 10:02:48.607031+00');
INSERT INTO turnstead.deliveries VALUES ('85874934-36aa-44e1-a242-25cf9035eb53', 'ccd07532-adbf-4613-a9ce-aed25a4b29a3', 'run.failed', '01a2d5da-1514-733b-9657-6ce00e3dde8b', 'claude-unfinished', 'user-1', 'claude', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 10:02:49.346763+00');
INSERT INTO turnstead.deliveries VALUES ('7634ce13-0d2b-41f1-9b55-05d60fc6ad0a', 'ccd07532-adbf-4613-a9ce-aed25a4b29a3', 'run.failed', '01a2d5da-1870-78bb-8481-c333fded376e', 'codex', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 10:02:50.249651+00');
INSERT INTO turnstead.deliveries VALUES ('41ac9225-960f-480e-9ff7-39fc06defcbc', 'ccd07532-adbf-4613-a9ce-aed25a4b29a3', 'run.failed', '01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 'codex-unfinished', 'user-1', 'codex', 'pending', 0, NULL, NULL, 0, '', '2022-01-02 10:02:51.056848+00');


--
-- Data for Name: ended_logs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', '2022-01-02 10:02:47.417228+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', '2022-01-02 10:02:47.782707+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', '2022-01-02 10:02:48.180734+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-11fa-7378-9054-7453def59749', '2022-01-02 10:02:48.603752+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', '2022-01-02 10:02:48.962146+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', '2022-01-02 10:02:49.34377+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', '2022-01-02 10:02:49.836633+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', '2022-01-02 10:02:50.247447+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', '2022-01-02 10:02:50.643789+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', '2022-01-02 10:02:51.054994+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', '2022-01-02 10:02:51.336743+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', '2022-01-02 10:02:51.709133+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d5da-1fec-7a3c-9073-6f1cb339443b', '2022-01-02 10:02:51.770028+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 0, '\x22087072657061726564320b08c796e3d90610c6c2da1c52020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 1, '\x22087072657061726564320b08c796e3d906108caab8218a02310a05636c6f6e6512284665746368696e6720687474703a2f2f3132372e302e302e313a34303037372f6170702e6769740a');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 2, '\x22087072657061726564320b08c796e3d90610cbfbb14d8a02520a05636c6f6e651249436865636b6564206f7574207472756e6b203238333366306265646163306137343032633932323538376337643561373938376530646537363520696e202f776f726b73706163650a');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 3, '\x220870726570617265642801320c08c796e3d90610feddb3970182012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 4, '\x220870726570617265642801320c08c796e3d906109ba38c980172480a20746f6f6c755f37344535494f48344c4a375054524f4153413254323247334b411204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 5, '\x220870726570617265642801320c08c796e3d90610c9e4ac9d0182012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 6, '\x220870726570617265642801320c08c796e3d90610a2d688a001820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 7, '\x220870726570617265642801320c08c796e3d90610a9eed5bd017a690a20746f6f6c755f37344535494f48344c4a375054524f4153413254323247334b411204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 8, '\x220870726570617265642801320c08c796e3d906108fd1c8c1018201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 9, '\x220870726570617265642801320c08c796e3d90610d9d1e7c1015a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 10, '\x220870726570617265642801320c08c796e3d90610dbc591c2018201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 11, '\x220870726570617265642801320c08c796e3d90610ab96bec3018201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 12, '\x220870726570617265642801320c08c796e3d90610f5e48bc9019a01d5020a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af90112be0110011801222465333261373166612d323830662d343361342d383434352d6530656664393164623936662a6c0a2430316132643564612d306566352d373732312d626330392d346434633630376562353535124064666530646534303930616231376634623639383431333063653466363465616530393232633734366333613432616562313033323363643334313461656565188cb203322435393339323933302d323331342d343636642d613434382d3436646234623039393066321a3609068195438bec174011d7a3703d0a1b6a4021f853e3a59b746b402954e3a59bc4602c403121b07268916d114039e5d022dbf9a65d403a0a0a080a0466696c651002');
INSERT INTO turnstead.events VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 0, '\x220870726570617265642801320c08c796e3d90610e4cbe7be0252020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 1, '\x220870726570617265642801320c08c796e3d90610baff85cb02c201350a31436f6d6d697474656420776861742077617320756e636f6d6d69747465642c2066696c6573206368616e6765643a20310a1001');
INSERT INTO turnstead.events VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 2, '\x220870726570617265642801320c08c796e3d90610aaf5c7ce028a0189010a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374');
INSERT INTO turnstead.events VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 3, '\x220870726570617265642801320c08c796e3d90610b0b8e6d402c2015e0a5a50757368696e67203334636138356135656265316236323330643163343566626532633966383433663134666132363420746f20666978206f6620687474703a2f2f3132372e302e302e313a34303037372f6170702e6769740a1001');
INSERT INTO turnstead.events VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 4, '\x220870726570617265642801320c08c796e3d906109984e9f6029a0184040a283334636138356135656265316236323330643163343566626532633966383433663134666132363412001a820312be0110021803222437353236376334662d376435362d343534342d616536642d3032613638313136353035362a6c0a2430316132643564612d313036332d373166312d383937352d61623036656563356263326412403461316164343736383934653463313433643632643162396136363261316266346333363132663333613063326138343231386635386638343136396134363718b2b603322435393339323933302d323331342d343636642d613434382d3436646234623039393066321a360962105839b4c82240117f6abc7493906a4019f4fdd478e926044021ee7c3f355e9a5a40293d0ad7a3703d1c4031986e1283c0ca0a4022860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c206067697420616464602069742066697273743a004a4f0a1e687474703a2f2f3132372e302e302e313a34303037372f6170702e67697412036669781a2833346361383561356562653162363233306431633435666265326339663834336631346661323634');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 0, '\x2206636c617564652801320c08c796e3d90610a69087dc0352020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 1, '\x2206636c617564652801320b08c896e3d9061087b2983b82012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 2, '\x2206636c617564652801320b08c896e3d906108dd9983b62130a11412066696c652069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 3, '\x2206636c617564652801320b08c896e3d906109c939e3c724d0a20746f6f6c755f4941584f524541484c4c4a5446355850534f45455541375932541204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 4, '\x2206636c617564652801320b08c896e3d90610dee0c84182012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 5, '\x2206636c617564652801320b08c896e3d90610f8dde646820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 6, '\x2206636c617564652801320b08c896e3d9061088dc964c7a6e0a20746f6f6c755f4941584f524541484c4c4a5446355850534f45455541375932541204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 7, '\x2206636c617564652801320b08c896e3d9061092b6f1508201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 8, '\x2206636c617564652801320b08c896e3d90610b9bda7515a140a125772697474656e20627920636c617564652e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 9, '\x2206636c617564652801320b08c896e3d90610b3b3e3518201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 10, '\x2206636c617564652801320b08c896e3d906109de9d5528201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', 11, '\x2206636c617564652801320b08c896e3d90610a5f6d4579a01db020a125772697474656e20627920636c617564652e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af00112be0110011801222461393630666166312d653932652d343134652d613564632d3538636165653365343635632a6c0a2430316132643564612d313166312d376562652d626231342d62323533633935343536393812406264323434633963386232663137663266636138306661383734306437616539343537626632616334313231633339623336376263343335333330376636393218e3f301322432333766636138362d633939662d343364312d613031372d3332623864636566353333621a2d091b2fdd240681064011b6f3fdd47861684021e3a59bc4200c6640298716d9cef7d31540317f6abc74931809403a100a0e0a0a636c617564652e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 0, '\x2206636c617564652801320c08c896e3d9061084b3eec60152020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 1, '\x2206636c617564652801320c08c896e3d906108afdc2fd0182012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 2, '\x2206636c617564652801320c08c896e3d90610a9f790fe01724c0a20746f6f6c755f57435755495a4c3751584e5354474f594e49434d52545042495a1204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 3, '\x2206636c617564652801320c08c896e3d90610d1c2bb810282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 4, '\x2206636c617564652801320c08c896e3d9061090b2ca8502820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 5, '\x2206636c617564652801320c08c896e3d90610fcc0e58b027a6d0a20746f6f6c755f57435755495a4c3751584e5354474f594e49434d52545042495a1204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d5da-11fa-7378-9054-7453def59749', 6, '\x2206636c617564652801320c08c896e3d90610df8f87a102a20197030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313166612d373337382d393035342d3734353364656635393734396012360a2430316132643564612d313339362d376536642d383234322d386263353137393566623134120c08c896e3d90610c8e4b89f0218061a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 0, '\x2206636c617564652801320c08c896e3d9061083eaf1fa0252020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 1, '\x2206636c617564652801320c08c896e3d9061094b6c6b20382012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 2, '\x2206636c617564652801320c08c896e3d90610b8f7a9b303724e0a20746f6f6c755f4f535a4256464f46374f434c48494d4543414a444d515a3454331204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 3, '\x2206636c617564652801320c08c896e3d90610ab9cd4b60382012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 4, '\x2206636c617564652801320c08c896e3d90610b18fd1b703820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 5, '\x2206636c617564652801320c08c896e3d90610b5b5b3c2037a6f0a20746f6f6c755f4f535a4256464f46374f434c48494d4543414a444d515a3454331204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 6, '\x2206636c617564652801320c08c896e3d90610b0d683c6038201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 7, '\x2206636c617564652801320c08c896e3d90610ec9ab3c6035a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 8, '\x2206636c617564652801320c08c896e3d906109690d8c6038201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 9, '\x2206636c617564652801320c08c896e3d906108aaacec7038201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 0, '\x2206636c617564652801320b08c996e3d90610baa59b5252020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 1, '\x2206636c617564652801320c08c996e3d90610cfd19c840182012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 2, '\x2206636c617564652801320c08c996e3d906108cd2cb840172580a20746f6f6c755f36324e35354e5a4746344356523356484d435549334535554c4f1204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', 10, '\x2206636c617564652801320c08c896e3d90610ab9eb8cb039a0188030a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1aa6020a2b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a016212be0110031805222462313235393564642d333132612d343030612d383336342d6265626530326566353339392a6c0a2430316132643564612d313466662d373438632d613331322d333639356439343565613266124035376334363631396536613465373037383864656338346435316165346261313835393462306332303262303966373962306132393537346137396634656566189baf02322432333766636138362d633939662d343364312d613031372d3332623864636566353333621a3609508d976e12031140112db29defa7ea654019931804560e2df23f21986e1283c0366440294c37894160e51540312b8716d9cef7f53f3a100a0e0a0a636c617564652e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 7, '\x2205636f6465782801320c08c996e3d906108de2c086035a080a06577269747465');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 8, '\x2205636f6465782801320c08c996e3d90610e0a4ea86035a080a066e2062792063');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 9, '\x2205636f6465782801320c08c996e3d90610ceb7ea86035a070a056f6465782e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 10, '\x2205636f6465782801320c08c996e3d9061097c6d6880382012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 11, '\x2205636f6465782801320c08c996e3d90610ed8dbd8f039a01c3020a115772697474656e20627920636f6465782e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1af00112be0110011801222464663233356161652d386164662d343461642d396165612d6233613163623634653531302a6c0a2430316132643564612d313836612d373336312d623461632d633735353433656532646635124032396461343562646639663666663236663831336565303533343362663330666630303332303464313966616664623038626661623366356566643330393933188b9704322430316132643564612d313765622d376166302d623666332d3666346364336435353336621a2d093d0ad7a3703d0b40110ad7a3703d826a402162105839b464704029ac1c5a643bdf1440311283c0caa145f23f3a0f0a0d0a09636f6465782e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', 1, '\x2206636c617564652801320c08cb96e3d90610fab09a9a01c201120a103338363039363138333920323637350a');
INSERT INTO turnstead.events VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', 2, '\x2206636c617564652801320c08cb96e3d90610adc68ca1019a01ef010a103338363039363138333920323637350a12001ad40112990110011801222433303230633634332d323162382d343135652d626138652d6466646266653265343635662a6d0a2430316132643564612d316534372d376132332d626165352d31643239656539623135666612403935656131623938666236636464626266616563616339653834613038356263346166633863333631636634643730386633386466653234353164646633616118ea80c0011a36097f6abc7493180b4011aaf1d24d6234674019f4fdd478e92614402191ed7c3f351e3740291904560e2d321d40319a9999999999f13f30003a00');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 0, '\x2204666c6f772801320c08cb96e3d9061096accb890252020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 1, '\x220668656c7065722801320c08cb96e3d90610c491d689023a06737465705f31ca0100');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 2, '\x220668656c7065722801320c08cb96e3d90610eef7e5bf023a06737465705f315a070a056669727374');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 3, '\x220668656c7065722801320c08cb96e3d90610eea79fc0023a06737465705f315a0a0a082076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 4, '\x220668656c7065722801320c08cb96e3d90610e59293c2023a06737465705f3182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 5, '\x220668656c7065722801320c08cb96e3d9061096b7eec9023a06737465705f31d2010f0a0d66697273742076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 6, '\x220668656c7065722801320c08cb96e3d90610a18cf9c9023a06737465705f31da01430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 7, '\x2204666c6f772802320c08cb96e3d9061094d7ffc9023a06737465705f32ca0100');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 8, '\x2204666c6f772802320c08cb96e3d90610abf7e8cc023a06737465705f32c2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 9, '\x2204666c6f772802320c08cb96e3d90610eab6a8d0023a06737465705f32d2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 10, '\x2204666c6f772802320c08cb96e3d906109bb5afd0023a06737465705f32da01270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 3, '\x2206636c617564652801320c08c996e3d90610d0fa89890182012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 4, '\x2206636c617564652801320c08c996e3d9061098a49e8d01820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 5, '\x2206636c617564652801320c08c996e3d9061098dbd991017a790a20746f6f6c755f36324e35354e5a4746344356523356484d435549334535554c4f1204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 6, '\x2206636c617564652801320c08c996e3d906108781ba9501fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', 0, '\x2205636f6465782801320b08ca96e3d90610cde49e1452020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', 1, '\x2205636f6465782801320b08ca96e3d9061081eca75182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', 2, '\x2205636f6465782801320b08ca96e3d90610c1efa45a72720a1f63616c6c5f4d354f4847434c4c413244434151563452474f33443536354a5712057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', 3, '\x2205636f6465782801320b08ca96e3d906108180ac5b7a720a1f63616c6c5f4d354f4847434c4c413244434151563452474f33443536354a5712057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', 4, '\x2205636f6465782801320b08ca96e3d90610b9b8e476a20180030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313837302d373862622d383438312d6333333366646564333736656012350a2430316132643564612d316130322d376332332d616330392d343133616337303431346635120b08ca96e3d90610e8fac57518041a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', 11, '\x2204666c6f772803320c08cb96e3d90610cbecf7d2029a0184030a1966697273742076657273696f6e2c20666f7220757365722d31122a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10051aca0112980110011801222430656433653065392d333738662d343139322d623630392d3533343332333437303464372a6c0a2430316132643564612d316662622d376562642d383337362d30323939643664666534666212406136366530626235613461343736633130616530613664656331356435306362363262613733633533666636326131663337353461386132383931303666626318a0f6031a2d09f4fdd478e9260340117f6abc7493e0674021e27a14ae47096140296abc749318040c4031643bdf4f8d97fa3f3a0042430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a100542270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 7, '\x2206636c617564652801320c08c996e3d90610a3cc8ba501a20197030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313531342d373333622d393635372d3663653030653364646538626012360a2430316132643564612d313637612d376131342d613031382d323831626332326135613662120c08c996e3d90610a08fbaa30118071a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 0, '\x2205636f6465782801320c08ca96e3d90610d3af89d80152020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 1, '\x2205636f6465782801320c08ca96e3d90610d5ae90970282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 2, '\x2205636f6465782801320c08ca96e3d90610ff9fa29f0272730a1f63616c6c5f364b574a5545444b574f5a5647505a3356524f53414a4b41585112057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 3, '\x2205636f6465782801320c08ca96e3d90610d4aa85a0027a730a1f63616c6c5f364b574a5545444b574f5a5647505a3356524f53414a4b41585112057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 4, '\x2205636f6465782801320c08ca96e3d90610f59feba9025a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 5, '\x2205636f6465782801320c08ca96e3d906109586faab0282012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 6, '\x2205636f6465782801320c08ca96e3d906108fd0d9b3029a01f1020a09457874656e6465642e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1aa6020a2b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a016212be0110031805222437616166376436652d353431392d343764322d616365332d6131623334323937336661642a6c0a2430316132643564612d316239302d376430382d613836632d66623630386635646330613812403334633462656334623535366232346164623831333835303330333564363936343936646638666332366264373137326364393731346662303366323933373218e3de04322430316132643564612d313765622d376166302d623666332d3666346364336435353336621a3609b4c876be9f1a0540111a2fdd240621684019e9263108ac1cfe3f21c74b378941fc664029fca9f1d24d62194031931804560e2df83f3a0f0a0d0a09636f6465782e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 0, '\x2205636f6465782801320c08ca96e3d90610c686e6950352020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 1, '\x2205636f6465782801320c08ca96e3d90610daeb9fcd0382012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 2, '\x2205636f6465782801320c08ca96e3d906109b8ca5d603727e0a1f63616c6c5f44544a58424a465a4e4e4e41554332373644523748324554564712057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 3, '\x2205636f6465782801320c08ca96e3d90610e78c8fd7037a7e0a1f63616c6c5f44544a58424a465a4e4e4e41554332373644523748324554564712057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 4, '\x2205636f6465782801320b08cb96e3d9061096fd8805fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', 0, '\x2206636c617564652801320c08cb96e3d906109182f3910152020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 0, '\x2205636f6465782801320c08c996e3d90610c1939c8f0252020801');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 1, '\x2205636f6465782801320c08c996e3d9061080c197f10282012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 2, '\x2205636f6465782801320c08c996e3d90610c5ada7f20262080a06412066696c65');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 3, '\x2205636f6465782801320c08c996e3d9061093efe2f20262080a06206973207761');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 4, '\x2205636f6465782801320c08c996e3d90610eddd8ef30262070a056e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 5, '\x2205636f6465782801320c08c996e3d90610dd95acfd0272720a1f63616c6c5f53504e3649535152504a4a4b423744495032485a4c575251425112057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', 6, '\x2205636f6465782801320c08c996e3d90610c98ee5fd027a720a1f63616c6c5f53504e3649535152504a4a4b423744495032485a4c575251425112057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 5, '\x2205636f6465782801320b08cb96e3d90610aa97ef1aa20180030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d316239662d373565362d383961612d3464303963646635353632366012350a2430316132643564612d316432622d373330312d616363342d336165313662633133623133120b08cb96e3d90610f083ea1918051a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d5da-1fec-7a3c-9073-6f1cb339443b', 0, '\x2206636c61756465320c08cb96e3d90610c3c586f002aa01020801');


--
-- Data for Name: feed; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (56, 56, 'session.updated', 'claude', NULL, 'user-1', 'claude', '2027-01-02 10:02:51.799622+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (57, 57, 'session.updated', 'claude-fork', NULL, 'user-1', 'claude', '2027-01-02 10:02:51.799648+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (58, 58, 'session.updated', 'cloned', NULL, 'user-1', 'prepared', '2027-01-02 10:02:51.799661+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (59, 59, 'session.updated', 'codex', NULL, 'user-1', 'codex', '2027-01-02 10:02:51.799671+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (60, 60, 'session.updated', 'codex-fork', NULL, 'user-1', 'codex', '2027-01-02 10:02:51.799679+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (61, 61, 'session.updated', 'claude-unfinished', NULL, 'user-1', 'claude', '2027-01-02 10:02:51.799688+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (62, 62, 'session.updated', 'codex-unfinished', NULL, 'user-1', 'codex', '2027-01-02 10:02:51.799693+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (63, 63, 'session.updated', 'queued', NULL, 'user-1', 'claude', '2027-01-02 10:02:51.799698+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (64, 64, 'session.updated', 'imported', NULL, 'user-1', 'claude', '2027-01-02 10:02:51.799703+00');
INSERT INTO turnstead.feed OVERRIDING SYSTEM VALUE VALUES (65, 65, 'session.updated', 'flow', NULL, 'user-1', 'flow', '2027-01-02 10:02:51.799707+00');


--
-- Data for Name: feed_head; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.feed_head VALUES (65, true);


--
-- Data for Name: installation; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.installation VALUES ('eda21596-2c5e-4c43-8f62-410acd8a2b56', true);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.messages VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 1, '2V3JFSBP5FBF4RK2VNPPGSEVLS', '\x53656e74206265666f7265207468652072756e206661696c65642e', 6);
INSERT INTO turnstead.messages VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 1, 'Q775RJ35IV44RMQIXEUNJ5GUVG', '\x53656e74206265666f7265207468652072756e206661696c65642e', 4);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.migrations VALUES (1, '2022-01-02 10:02:42.840214+00');
INSERT INTO turnstead.migrations VALUES (2, '2022-01-02 10:02:42.840214+00');
INSERT INTO turnstead.migrations VALUES (3, '2022-01-02 10:02:42.840214+00');
INSERT INTO turnstead.migrations VALUES (4, '2022-01-02 10:02:42.840214+00');


--
-- Data for Name: model_usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.model_usage VALUES ('e32a71fa-280f-43a4-8445-e0efd91db96f', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('a960faf1-e92e-414e-a5dc-58caee3e465c', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('52ccbf18-36e5-4e0c-8174-7e5518a752c3', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('b12595dd-312a-400a-8364-bebe02ef5399', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('a792fd2f-26b0-459f-9106-694dcc12d454', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('df235aae-8adf-44ad-9aea-b3a1cb64e510', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('4f54134d-aafe-4fec-9a65-494aa5d75b02', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('7aaf7d6e-5419-47d2-ace3-a1b342973fad', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('3c45e61c-e711-43fb-a423-61988c213e23', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('0ed3e0e9-378f-4192-b609-5343234704d7', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);


--
-- Data for Name: node_servers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.node_servers VALUES ('ccc14c27776ad1f8', '127.0.0.1:35203', '2022-01-02 10:02:51.713242+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.nodes VALUES ('ccc14c27776ad1f8', 'docker', 'vm', 128, false);


--
-- Data for Name: packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (1, 'packs/e425ca8b-661b-4390-82a5-707a3bb52259/90661480-8b6e-4970-b0ad-891c01bf6bc0.pack', 'e425ca8b-661b-4390-82a5-707a3bb52259', '01a2d5da-0e0b-7a46-b97e-30382b1fc816', 18243, 50, '2022-01-02 10:02:47.180092+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (2, 'packs/e425ca8b-661b-4390-82a5-707a3bb52259/471c7fc1-4575-4f6e-a857-54eb4ec553a3.pack', 'e425ca8b-661b-4390-82a5-707a3bb52259', '01a2d5da-0ef5-7721-bc09-4d4c607eb555', 11489, 8, '2022-01-02 10:02:47.413783+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (3, 'packs/e425ca8b-661b-4390-82a5-707a3bb52259/ff149985-7a68-48b7-b419-fe09dc385d82.pack', 'e425ca8b-661b-4390-82a5-707a3bb52259', '01a2d5da-1063-71f1-8975-ab06eec5bc2d', 3730, 20, '2022-01-02 10:02:47.779492+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (4, 'packs/4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e/3dc70a5e-1ac3-400f-b521-7d4f882a86db.pack', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', '01a2d5da-11f1-7ebe-bb14-b253c9545698', 11387, 8, '2022-01-02 10:02:48.178137+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (5, 'packs/4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e/aba1964c-0025-4e32-956a-858ceca6b38a.pack', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', '01a2d5da-1396-7e6d-8242-8bc51795fb14', 13064, 8, '2022-01-02 10:02:48.599205+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (6, 'packs/4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e/0ed21f42-8a91-4044-877b-125a142ce5dd.pack', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', '01a2d5da-14ff-748c-a312-3695d945ea2f', 12263, 8, '2022-01-02 10:02:48.959465+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (7, 'packs/ef531dd5-2f1e-4adc-a957-d767f73b16ac/108d9457-a171-44ef-a55c-ba388bc5f6f8.pack', 'ef531dd5-2f1e-4adc-a957-d767f73b16ac', '01a2d5da-167a-7a14-a018-281bc22a5a6b', 12083, 8, '2022-01-02 10:02:49.338942+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (8, 'packs/3653dade-37be-4bd6-a4bb-f4ac7a0f13dc/830c48c7-861f-407d-ab8a-0b451277cbf3.pack', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', '01a2d5da-186a-7361-b4ac-c75543ee2df5', 18001, 10, '2022-01-02 10:02:49.834598+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (9, 'packs/3653dade-37be-4bd6-a4bb-f4ac7a0f13dc/6fdd87c8-55a8-4459-85bf-573651e1433a.pack', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', '01a2d5da-1a02-7c23-ac09-413ac70414f5', 18699, 10, '2022-01-02 10:02:50.243083+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (10, 'packs/3653dade-37be-4bd6-a4bb-f4ac7a0f13dc/78cfb29d-3e03-4cff-93a3-79dcc849a85c.pack', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', '01a2d5da-1b90-7d08-a86c-fb608f5dc0a8', 18749, 10, '2022-01-02 10:02:50.641137+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (11, 'packs/410ad7ea-e646-4312-9b83-b52212966598/ee2193ed-2148-4ce1-bfd5-fa9f5406736d.pack', '410ad7ea-e646-4312-9b83-b52212966598', '01a2d5da-1d2b-7301-acc4-3ae16bc13b13', 17828, 10, '2022-01-02 10:02:51.051346+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (12, 'packs/5dd73682-59a6-4825-976d-69914b63f630/459740f0-67e0-40ff-aa35-30ccf4eb87a6.pack', '5dd73682-59a6-4825-976d-69914b63f630', '01a2d5da-1d5e-7329-bc08-478d0dd826af', 3754, 37, '2022-01-02 10:02:51.102421+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (13, 'packs/52182aab-e526-4026-8f70-eaa51525b0f8/68a5c5e1-a4b2-4fa0-aa56-17ff39b235b2.pack', '52182aab-e526-4026-8f70-eaa51525b0f8', '01a2d5da-1fa8-7b95-a55e-ea999e20d5d9', 17103, 9, '2022-01-02 10:02:51.689009+00', NULL, NULL, false);


--
-- Data for Name: released_packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.runs VALUES ('01a2d5da-11fa-7378-9054-7453def59749', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a6d0a20746f6f6c755f57435755495a4c3751584e5354474f594e49434d52545042495a1204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313166612d373337382d393035342d373435336465663539373439603a5010021803222435326363626631382d333665352d346530632d383137342d3765353531386137353263333a2430316132643564612d313037352d376530352d616263332d6361646336653532636134394224097d3f355eba8923401146b6f3fdd4946a401923dbf97e6abcf63f21fca9f1d24d2a6640', 7, 830, 0, '2022-01-02 10:02:48.191357+00', '2022-01-02 10:02:48.416977+00', '2022-01-02 10:02:48.606464+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 3, 'completed', 1, '\x0a294072756e206563686f2074776f203e3e20636f6465782e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620e0a056167656e741205636f646578', '\x0a09457874656e6465642e1209457874656e6465642e1a730a1f63616c6c5f364b574a5545444b574f5a5647505a3356524f53414a4b41585112057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110031805222437616166376436652d353431392d343764322d616365332d6131623334323937336661642a6c0a2430316132643564612d316239302d376430382d613836632d66623630386635646330613812403334633462656334623535366232346164623831333835303330333564363936343936646638666332366264373137326364393731346662303366323933373218e3de04322430316132643564612d313765622d376166302d623666332d366634636433643535333662423609b4c876be9f1a0540111a2fdd240621684019e9263108ac1cfe3f21c74b378941fc664029fca9f1d24d62194031931804560e2df83f720f0a0d0a09636f6465782e7478741002', 7, 817, 0, '2022-01-02 10:02:50.253871+00', '2022-01-02 10:02:50.45306+00', '2022-01-02 10:02:50.645456+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', '410ad7ea-e646-4312-9b83-b52212966598', 1, 'failed', 1, '\x0a484072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636f6465782d756e66696e69736865640a4073746174757320343030620e0a056167656e741205636f646578', '\x1a7e0a1f63616c6c5f44544a58424a465a4e4e4e41554332373644523748324554564712057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d316239662d373565362d383961612d346430396364663535363236603a2a10011801222433633435653631632d653731312d343366622d613432332d363139383863323133653233421b097b14ae47e17a044011c74b378941c467402117d9cef753936840', 6, 589, 0, '2022-01-02 10:02:50.656923+00', '2022-01-02 10:02:50.85083+00', '2022-01-02 10:02:51.056503+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', '5dd73682-59a6-4825-976d-69914b63f630', 1, 'completed', 1, '\x0a990166696e64202e202d6d696e64657074682031202d6e616d65202e61676e6f202d7072756e65202d6f202d747970652064202d7072696e74662027255020256d5c6e27202d6f202d7072696e74662027255020257920256d20256e2025732025544020256c5c6e27202d747970652066202d6578656320636b73756d207b7d205c3b207c204c435f414c4c3d4320736f7274207c20636b73756d2a00620f0a056167656e741206636c61756465', '\x0a103338363039363138333920323637350a22003a990110011801222433303230633634332d323162382d343135652d626138652d6466646266653265343635662a6d0a2430316132643564612d316534372d376132332d626165352d31643239656539623135666612403935656131623938666236636464626266616563616339653834613038356263346166633863333631636634643730386633386466653234353164646633616118ea80c0014236097f6abc7493180b4011aaf1d24d6234674019f4fdd478e92614402191ed7c3f351e3740291904560e2d321d40319a9999999999f13f68007200', 3, 117, 0, '2022-01-02 10:02:51.110519+00', '2022-01-02 10:02:51.30586+00', '2022-01-02 10:02:51.338049+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', '52182aab-e526-4026-8f70-eaa51525b0f8', 1, 'completed', 1, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222430376563313462382d333837622d346366382d626534362d643365393930623261636130223a0a0668656c70657212300a06757365722d311001222431633963656236352d643536332d343065352d383831352d6532303237633435613334622a0032120a100a05776869636812071a056669727374', '\x0a1966697273742076657273696f6e2c20666f7220757365722d31121966697273742076657273696f6e2c20666f7220757365722d31222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10053a980110011801222430656433653065392d333738662d343139322d623630392d3533343332333437303464372a6c0a2430316132643564612d316662622d376562642d383337362d30323939643664666534666212406136366530626235613461343736633130616530613664656331356435306362363262613733633533666636326131663337353461386132383931303666626318a0f603422d09f4fdd478e9260340117f6abc7493e0674021e27a14ae47096140296abc749318040c4031643bdf4f8d97fa3f72007a430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10057a270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200', 12, 480, 0, '2022-01-02 10:02:51.36045+00', '2022-01-02 10:02:51.556914+00', '2022-01-02 10:02:51.710989+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1fec-7a3c-9073-6f1cb339443b', '0c49cf2d-b566-4332-bda3-ddd6251a8f88', 1, 'cancelled', 0, '\x0a1040736179204e6576657220736169642e620f0a056167656e741206636c61756465', '\x3001', 1, 0, 0, '2022-01-02 10:02:51.768086+00', NULL, '2022-01-02 10:02:51.772221+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1ffe-7d6b-a6e2-87d85b64a7cb', '0c49cf2d-b566-4332-bda3-ddd6251a8f88', 2, 'pending', 0, '\x0a214072756e20636174202e61676e6f2f75706c6f6164732f2a2f6e6f74652e7478741a5a0a086e6f74652e747874120a746578742f706c61696e20172a4065623632353263643430303333386165616266643762356433326237383734623164376431656430626536363534666666383337643535316664386332353635620f0a056167656e741206636c61756465800107', NULL, 0, 0, 0, '2022-01-02 10:02:51.775356+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d5da-2002-7865-87b2-a29421691ed2', '52182aab-e526-4026-8f70-eaa51525b0f8', 2, 'pending', 0, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222430376563313462382d333837622d346366382d626534362d643365393930623261636130223a0a0668656c70657212300a06757365722d311001222431633963656236352d643536332d343065352d383831352d6532303237633435613334622a0032120a100a05776869636812071a056669727374', NULL, 0, 0, 0, '2022-01-02 10:02:51.779168+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 1, 'completed', 1, '\x0a49407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636f6465782e7478740a40736179205772697474656e20627920636f6465782e620e0a056167656e741205636f646578', '\x0a115772697474656e20627920636f6465782e12115772697474656e20627920636f6465782e1a720a1f63616c6c5f53504e3649535152504a4a4b423744495032485a4c575251425112057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110011801222464663233356161652d386164662d343461642d396165612d6233613163623634653531302a6c0a2430316132643564612d313836612d373336312d623461632d633735353433656532646635124032396461343562646639663666663236663831336565303533343362663330666630303332303464313966616664623038626661623366356566643330393933188b9704322430316132643564612d313765622d376166302d623666332d366634636433643535333662422d093d0ad7a3703d0b40110ad7a3703d826a402162105839b464704029ac1c5a643bdf1440311283c0caa145f23f720f0a0d0a09636f6465782e7478741001', 12, 1340, 0, '2022-01-02 10:02:49.352162+00', '2022-01-02 10:02:49.568733+00', '2022-01-02 10:02:49.837894+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620e0a056167656e741205636f646578', '\x1a720a1f63616c6c5f4d354f4847434c4c413244434151563452474f33443536354a5712057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313837302d373862622d383438312d633333336664656433373665603a5010021803222434663534313334642d616166652d346665632d396136352d3439346161356437356230323a2430316132643564612d313638362d373631632d613639352d38346362663664373238313842240908ac1c5a643b0d40115839b4c876366840194260e5d022dbf73f214e62105839886840', 5, 565, 0, '2022-01-02 10:02:49.842224+00', '2022-01-02 10:02:50.04237+00', '2022-01-02 10:02:50.249271+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 1, 'completed', 1, '\x0a4b407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636c617564652e7478740a40736179205772697474656e20627920636c617564652e620f0a056167656e741206636c61756465', '\x0a125772697474656e20627920636c617564652e12125772697474656e20627920636c617564652e1a6e0a20746f6f6c755f4941584f524541484c4c4a5446355850534f45455541375932541204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222461393630666166312d653932652d343134652d613564632d3538636165653365343635632a6c0a2430316132643564612d313166312d376562652d626231342d62323533633935343536393812406264323434633963386232663137663266636138306661383734306437616539343537626632616334313231633339623336376263343335333330376636393218e3f301322432333766636138362d633939662d343364312d613031372d333262386463656635333362422d091b2fdd240681064011b6f3fdd47861684021e3a59bc4200c6640298716d9cef7d31540317f6abc749318094072100a0e0a0a636c617564652e7478741001', 12, 1556, 0, '2022-01-02 10:02:47.798646+00', '2022-01-02 10:02:47.998297+00', '2022-01-02 10:02:48.184134+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 'ef531dd5-2f1e-4adc-a957-d767f73b16ac', 1, 'failed', 1, '\x0a494072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636c617564652d756e66696e69736865640a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a790a20746f6f6c755f36324e35354e5a4746344356523356484d435549334535554c4f1204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643564612d313531342d373333622d393635372d366365303065336464653862603a2a10011801222461373932666432662d323662302d343539662d393130362d363934646363313264343534421b09105839b4c8760d40116ce7fba9f1c66640214e62105839506440', 8, 854, 0, '2022-01-02 10:02:48.984997+00', '2022-01-02 10:02:49.172355+00', '2022-01-02 10:02:49.346343+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 'e425ca8b-661b-4390-82a5-707a3bb52259', 1, 'completed', 1, '\x0a244072756e206563686f2074776f203e3e2066696c650a4073617920457874656e6465642e62110a056167656e74120870726570617265648a01300a1e687474703a2f2f3132372e302e302e313a34303037372f6170702e6769741a0367697422066465706c6f792a012e', '\x0a09457874656e6465642e1209457874656e6465642e1a690a20746f6f6c755f37344535494f48344c4a375054524f4153413254323247334b411204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222465333261373166612d323830662d343361342d383434352d6530656664393164623936662a6c0a2430316132643564612d306566352d373732312d626330392d346434633630376562353535124064666530646534303930616231376634623639383431333063653466363465616530393232633734366333613432616562313033323363643334313461656565188cb203322435393339323933302d323331342d343636642d613434382d343664623462303939306632423609068195438bec174011d7a3703d0a1b6a4021f853e3a59b746b402954e3a59bc4602c403121b07268916d114039e5d022dbf9a65d40720a0a080a0466696c651002', 13, 1749, 0, '2022-01-02 10:02:46.841496+00', '2022-01-02 10:02:47.059957+00', '2022-01-02 10:02:47.422109+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 3, 'completed', 1, '\x0a2a4072756e206563686f2074776f203e3e20636c617564652e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620f0a056167656e741206636c61756465', '\x0a09457874656e6465642e1209457874656e6465642e1a6f0a20746f6f6c755f4f535a4256464f46374f434c48494d4543414a444d515a3454331204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110031805222462313235393564642d333132612d343030612d383336342d6265626530326566353339392a6c0a2430316132643564612d313466662d373438632d613331322d333639356439343565613266124035376334363631396536613465373037383864656338346435316165346261313835393462306332303262303966373962306132393537346137396634656566189baf02322432333766636138362d633939662d343364312d613031372d333262386463656635333362423609508d976e12031140112db29defa7ea654019931804560e2df23f21986e1283c0366440294c37894160e51540312b8716d9cef7f53f72100a0e0a0a636c617564652e7478741002', 11, 1432, 0, '2022-01-02 10:02:48.612318+00', '2022-01-02 10:02:48.794408+00', '2022-01-02 10:02:48.963679+00');
INSERT INTO turnstead.runs VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 'e425ca8b-661b-4390-82a5-707a3bb52259', 2, 'completed', 1, '\x0a0e507573682061206272616e63682e2a0062110a056167656e741208707265706172656492010d0a036669781206457874656e64', '\x0a283334636138356135656265316236323330643163343566626532633966383433663134666132363412283334636138356135656265316236323330643163343566626532633966383433663134666132363422003abe0110021803222437353236376334662d376435362d343534342d616536642d3032613638313136353035362a6c0a2430316132643564612d313036332d373166312d383937352d61623036656563356263326412403461316164343736383934653463313433643632643162396136363261316266346333363132663333613063326138343231386635386638343136396134363718b2b603322435393339323933302d323331342d343636642d613434382d34366462346230393930663242360962105839b4c82240117f6abc7493906a4019f4fdd478e926044021ee7c3f355e9a5a40293d0ad7a3703d1c4031986e1283c0ca0a404a860174686520736574757020686173206368616e676564203120706174687320746861742067697420646f6573206e6f742069676e6f72652c207375636820617320696e7374616c6c65642c20616e64207468657920617265206e6f7420636f6d6d69747465643a20746f2070757368206f6e652c20606769742061646460206974206669727374720082014f0a1e687474703a2f2f3132372e302e302e313a34303037372f6170702e67697412036669781a2833346361383561356562653162363233306431633435666265326339663834336631346661323634', 5, 582, 0, '2022-01-02 10:02:47.440331+00', '2022-01-02 10:02:47.668509+00', '2022-01-02 10:02:47.786409+00');


--
-- Data for Name: saved_turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: savepoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.savepoints VALUES ('01a2d5da-11fa-7378-9054-7453def59749', '01a2d5da-1396-7e6d-8242-8bc51795fb14', '01a2d5da-11fa-7378-9054-7453def59749', '52ccbf18-36e5-4e0c-8174-7e5518a752c3', 6, '\x080110013001', '2022-01-02 10:02:48.602813+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', '01a2d5da-167a-7a14-a018-281bc22a5a6b', '01a2d5da-1514-733b-9657-6ce00e3dde8b', 'a792fd2f-26b0-459f-9106-694dcc12d454', 7, '\x080110013001', '2022-01-02 10:02:49.342788+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', '01a2d5da-1a02-7c23-ac09-413ac70414f5', '01a2d5da-1870-78bb-8481-c333fded376e', '4f54134d-aafe-4fec-9a65-494aa5d75b02', 4, '\x080110013001', '2022-01-02 10:02:50.246513+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', '01a2d5da-1d2b-7301-acc4-3ae16bc13b13', '01a2d5da-1b9f-75e6-89aa-4d09cdf55626', '3c45e61c-e711-43fb-a423-61988c213e23', 5, '\x0801100118013001', '2022-01-02 10:02:51.054166+00');


--
-- Data for Name: schedules; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schedules VALUES ('13251373-f84e-46b8-b02e-0249d778ae07', 'user-1', '\x0a53221033302039202a202a206d6f6e2d6672692a0d4575726f70652f4265726c696e3204736b69704206636c61756465522240736179205363686564756c6564206265666f72652074686520757067726164652e120c0a06757365722d3118012a00', NULL, '2022-01-02 10:02:47.795163+00', NULL, '', NULL, '2022-01-02 10:02:47.796822+00');


--
-- Data for Name: schema_version; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schema_version VALUES (10, true);


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.secrets VALUES ('user-1', 'git', '{http://127.0.0.1:40077}', '\xa89fa184e327af8d', '\xce5570b8fa66f18b37cd82a4045b31301677cba6a940e714038c97bccd8c3d379b010cf4c0ce407aa1', NULL, '2022-01-02 10:02:46.83298+00', '2022-01-02 10:02:46.83298+00');


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.sessions VALUES ('89d57ec7-5479-4b51-8cae-dba40d3acd1a', 'setup-cache-89d57ec7-5479-4b51-8cae-dba40d3acd1a', 'setup', '(setup)', 'user-1', '', NULL, 0, '2022-01-02 10:02:47.187149+00', '2022-01-02 10:02:47.187149+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 'claude', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 3, '2022-01-02 10:02:47.798385+00', '2022-01-02 10:02:48.969373+00', NULL, 'idle', '01a2d5da-13a2-7557-bc01-d9a3446232ca', 'completed', 0.0007000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('a8ee7d16-cff5-401c-bc65-3659b32f6efb', 'claude-fork', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 0, '2022-01-02 10:02:48.975104+00', '2022-01-02 10:02:48.978436+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('e425ca8b-661b-4390-82a5-707a3bb52259', 'cloned', 'agent', 'prepared', 'user-1', '@run echo two >> file @say Extended.', NULL, 2, '2022-01-02 10:02:46.837938+00', '2022-01-02 10:02:47.440331+00', '\x0a610a1e687474703a2f2f3132372e302e302e313a34303037372f6170702e6769741a0367697422066465706c6f792a012e4a283238333366306265646163306137343032633932323538376337643561373938376530646537363552057472756e6b1001', 'idle', '01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 'completed', 0.00028000000000000003, '{}');
INSERT INTO turnstead.sessions VALUES ('3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 'codex', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 3, '2022-01-02 10:02:49.351572+00', '2022-01-02 10:02:50.65033+00', NULL, 'idle', '01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('c1ff3f75-abce-45d5-8357-38c5ba74a84e', 'codex-fork', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 0, '2022-01-02 10:02:50.651188+00', '2022-01-02 10:02:50.653074+00', NULL, 'idle', NULL, '', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('ef531dd5-2f1e-4adc-a957-d767f73b16ac', 'claude-unfinished', 'agent', 'claude', 'user-1', '@run echo saved on the way > work.txt @hold claude-unfinished @status 400', NULL, 1, '2022-01-02 10:02:48.981477+00', '2022-01-02 10:02:48.984997+00', NULL, 'idle', '01a2d5da-1514-733b-9657-6ce00e3dde8b', 'failed', 0.00014000000000000001, '{}');
INSERT INTO turnstead.sessions VALUES ('410ad7ea-e646-4312-9b83-b52212966598', 'codex-unfinished', 'agent', 'codex', 'user-1', '@run echo saved on the way > work.txt @hold codex-unfinished @status 400', NULL, 1, '2022-01-02 10:02:50.656333+00', '2022-01-02 10:02:50.656923+00', NULL, 'idle', '01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 'failed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('0c49cf2d-b566-4332-bda3-ddd6251a8f88', 'queued', 'agent', 'claude', 'user-1', '@say Never said.', NULL, 2, '2022-01-02 10:02:51.76538+00', '2022-01-02 10:02:51.775356+00', NULL, 'pending', '01a2d5da-1ffe-7d6b-a6e2-87d85b64a7cb', 'pending', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('5dd73682-59a6-4825-976d-69914b63f630', 'imported', 'agent', 'claude', 'user-1', 'find . -mindepth 1 -name .agno -prune -o -type d -printf ''%P %m\n'' -o -printf ''%P %y %m %n %s %T@ %l', NULL, 1, '2022-01-02 10:02:51.104995+00', '2022-01-02 10:02:51.110519+00', NULL, 'idle', '01a2d5da-1d65-732d-a844-c26e137be0c6', 'completed', 0, '{}');
INSERT INTO turnstead.sessions VALUES ('52182aab-e526-4026-8f70-eaa51525b0f8', 'flow', 'workflow', 'flow', 'user-1', 'Go.', NULL, 2, '2022-01-02 10:02:51.360084+00', '2022-01-02 10:02:51.779168+00', NULL, 'pending', '01a2d5da-2002-7865-87b2-a29421691ed2', 'pending', 0, '{}');


--
-- Data for Name: setup_caches; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.setup_caches VALUES ('89d57ec7-5479-4b51-8cae-dba40d3acd1a', 'user-1', '\x5246a6aef49bc7807a52b19370ab25e1859ec69b7d0e40aebf644f4e11e213cb', '\x0a08707265706172656412177475726e73746561642d73616e64626f783a6c6f63616c1a477368613235363a3832653866376365333636303765353562633930316366366635643864616136343135336563346538316634373336666432646430393262366232346661333422300a1e687474703a2f2f3132372e302e302e313a34303037372f6170702e6769741a0367697422066465706c6f792a012e2a20e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 0, '2022-01-02 10:02:47.186186+00', '2022-01-02 10:02:47.186186+00');


--
-- Data for Name: spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: store; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.store VALUES ('2a50ef26-4133-5ed3-ab36-7cfa5373e5f0', true);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.tickets VALUES ('01a2d5da-0cb3-7658-8458-461153e81dd1', 'e425ca8b-661b-4390-82a5-707a3bb52259', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'NAUOLNCPTJY5CDLZI4VYCAU4N3', '2022-01-02 10:02:46.836055+00', '2022-01-02 10:02:46.842582+00', '2022-01-02 10:02:46.841496+00', '2022-01-02 10:02:47.422268+00', '2022-01-02 10:02:47.422268+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-0f0c-7289-beb0-784eb1e0f85c', 'e425ca8b-661b-4390-82a5-707a3bb52259', 2, 'user-1', 'completed', false, 1, 1, 0, 0, 'DA7VSNXT3T7RP73GQNUMZQTLHA', '2022-01-02 10:02:47.437045+00', '2022-01-02 10:02:47.445507+00', '2022-01-02 10:02:47.440331+00', '2022-01-02 10:02:47.786499+00', '2022-01-02 10:02:47.786499+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1075-7e05-abc3-cadc6e52ca49', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'BYWPIFANW56RRCT3EV5STQ4IWR', '2022-01-02 10:02:47.798068+00', '2022-01-02 10:02:47.799153+00', '2022-01-02 10:02:47.798646+00', '2022-01-02 10:02:48.184213+00', '2022-01-02 10:02:48.184213+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-11fa-7378-9054-7453def59749', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'Q7NYWVO5MHJ4KVTIVWY2TC2B76', '2022-01-02 10:02:48.186374+00', '2022-01-02 10:02:48.193498+00', '2022-01-02 10:02:48.191357+00', '2022-01-02 10:02:48.60654+00', '2022-01-02 10:02:48.60654+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-13a2-7557-bc01-d9a3446232ca', '4cef3f6c-4b86-4a6c-bc6b-a3cb4460729e', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-claude', '2022-01-02 10:02:48.610453+00', '2022-01-02 10:02:48.613477+00', '2022-01-02 10:02:48.612318+00', '2022-01-02 10:02:48.963846+00', '2022-01-02 10:02:48.963846+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1514-733b-9657-6ce00e3dde8b', 'ef531dd5-2f1e-4adc-a957-d767f73b16ac', 1, 'user-1', 'failed', false, 1, 1, 0, 0, 'YVHG3J7RA2LZSECR75CKJJCWZL', '2022-01-02 10:02:48.980437+00', '2022-01-02 10:02:48.985852+00', '2022-01-02 10:02:48.984997+00', '2022-01-02 10:02:49.34643+00', '2022-01-02 10:02:49.34643+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1686-761c-a695-84cbf6d72818', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'GL4UATF3GK3Q2OKM3F6MREBKQI', '2022-01-02 10:02:49.350525+00', '2022-01-02 10:02:49.353526+00', '2022-01-02 10:02:49.352162+00', '2022-01-02 10:02:49.837956+00', '2022-01-02 10:02:49.837956+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1870-78bb-8481-c333fded376e', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'KNZ27TUBY4ZSPJSLCUF3ROQITD', '2022-01-02 10:02:49.841353+00', '2022-01-02 10:02:49.843327+00', '2022-01-02 10:02:49.842224+00', '2022-01-02 10:02:50.24931+00', '2022-01-02 10:02:50.24931+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1a0c-78c1-aaa5-d10de453e02b', '3653dade-37be-4bd6-a4bb-f4ac7a0f13dc', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-codex', '2022-01-02 10:02:50.252919+00', '2022-01-02 10:02:50.254579+00', '2022-01-02 10:02:50.253871+00', '2022-01-02 10:02:50.645489+00', '2022-01-02 10:02:50.645489+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1b9f-75e6-89aa-4d09cdf55626', '410ad7ea-e646-4312-9b83-b52212966598', 1, 'user-1', 'failed', false, 1, 1, 0, 0, 'XYCY2ZJ7HHQU2KMEOHHBD47STD', '2022-01-02 10:02:50.65554+00', '2022-01-02 10:02:50.657841+00', '2022-01-02 10:02:50.656923+00', '2022-01-02 10:02:51.056541+00', '2022-01-02 10:02:51.056541+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1d65-732d-a844-c26e137be0c6', '5dd73682-59a6-4825-976d-69914b63f630', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'YNUMV37LLNLE33LBP5XIPHUFS2', '2022-01-02 10:02:51.109348+00', '2022-01-02 10:02:51.111777+00', '2022-01-02 10:02:51.110519+00', '2022-01-02 10:02:51.338085+00', '2022-01-02 10:02:51.338085+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1e5f-7740-b298-c2af02eb5b33', '52182aab-e526-4026-8f70-eaa51525b0f8', 1, 'user-1', 'completed', false, 1, 1, 0, 0, '6F3RKVQLCSCKULI4HRFCFTZNLS', '2022-01-02 10:02:51.359637+00', '2022-01-02 10:02:51.361018+00', '2022-01-02 10:02:51.36045+00', '2022-01-02 10:02:51.711027+00', '2022-01-02 10:02:51.711027+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1fec-7a3c-9073-6f1cb339443b', '0c49cf2d-b566-4332-bda3-ddd6251a8f88', 1, 'user-1', 'cancelled', false, 1, 1, 0, 0, '3BK4I3C34FDECOIWP4VX4ZXNF5', '2022-01-02 10:02:51.76278+00', NULL, '2022-01-02 10:02:51.768086+00', '2022-01-02 10:02:51.772332+00', '2022-01-02 10:02:51.772332+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-1ffe-7d6b-a6e2-87d85b64a7cb', '0c49cf2d-b566-4332-bda3-ddd6251a8f88', 2, 'user-1', 'pending', true, 1, 1, 0, 0, '6BXIJD7NVB7K7UGLAXRCPO6SBD', '2022-01-02 10:02:51.775036+00', NULL, '2022-01-02 10:02:51.775356+00', '2022-01-02 10:02:51.775382+00', NULL, 7, '');
INSERT INTO turnstead.tickets VALUES ('01a2d5da-2002-7865-87b2-a29421691ed2', '52182aab-e526-4026-8f70-eaa51525b0f8', 2, 'user-1', 'pending', true, 1, 1, 0, 0, '7AZ2TVUVPYRZSYTB2AYU7KVEOM', '2022-01-02 10:02:51.778699+00', NULL, '2022-01-02 10:02:51.779168+00', '2022-01-02 10:02:51.779201+00', NULL, 0, '');


--
-- Data for Name: token_key; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.token_key VALUES ('\x55b6f7804012481ea2392784b1afd8041f9fc0ee3de847358fb3857908999570', true);


--
-- Data for Name: turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: untidy_sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.usage VALUES ('e32a71fa-280f-43a4-8445-e0efd91db96f', '01a2d5da-0cb3-7658-8458-461153e81dd1', 'user-1', 'prepared', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 10:02:47.417228+00', 'cloned');
INSERT INTO turnstead.usage VALUES ('a960faf1-e92e-414e-a5dc-58caee3e465c', '01a2d5da-1075-7e05-abc3-cadc6e52ca49', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 10:02:48.180734+00', 'claude');
INSERT INTO turnstead.usage VALUES ('52ccbf18-36e5-4e0c-8174-7e5518a752c3', '01a2d5da-11fa-7378-9054-7453def59749', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 10:02:48.603752+00', 'claude');
INSERT INTO turnstead.usage VALUES ('b12595dd-312a-400a-8364-bebe02ef5399', '01a2d5da-13a2-7557-bc01-d9a3446232ca', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 10:02:48.962146+00', 'claude');
INSERT INTO turnstead.usage VALUES ('a792fd2f-26b0-459f-9106-694dcc12d454', '01a2d5da-1514-733b-9657-6ce00e3dde8b', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 10:02:49.34377+00', 'claude-unfinished');
INSERT INTO turnstead.usage VALUES ('df235aae-8adf-44ad-9aea-b3a1cb64e510', '01a2d5da-1686-761c-a695-84cbf6d72818', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 10:02:49.836633+00', 'codex');
INSERT INTO turnstead.usage VALUES ('4f54134d-aafe-4fec-9a65-494aa5d75b02', '01a2d5da-1870-78bb-8481-c333fded376e', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 10:02:50.247447+00', 'codex');
INSERT INTO turnstead.usage VALUES ('7aaf7d6e-5419-47d2-ace3-a1b342973fad', '01a2d5da-1a0c-78c1-aaa5-d10de453e02b', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 10:02:50.643789+00', 'codex');
INSERT INTO turnstead.usage VALUES ('3c45e61c-e711-43fb-a423-61988c213e23', '01a2d5da-1b9f-75e6-89aa-4d09cdf55626', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 10:02:51.054994+00', 'codex-unfinished');
INSERT INTO turnstead.usage VALUES ('0ed3e0e9-378f-4192-b609-5343234704d7', '01a2d5da-1e5f-7740-b298-c2af02eb5b33', 'user-1', 'flow', 10, 5, 0, 0, 0, 0, '2022-01-02 10:02:51.709133+00', 'flow');


--
-- Data for Name: user_spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: webhooks; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.webhooks VALUES ('ccd07532-adbf-4613-a9ce-aed25a4b29a3', 'user-1', 'http://127.0.0.1:9/hook', '{run.failed}', '\x9b30baeaeb657b37d48be019cc1ff420e136ed26942d1a244c3d4ac59367d577', NULL, NULL, true, '2022-01-02 10:02:47.791153+00');


--
-- Name: feed_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.feed_id_seq', 65, true);


--
-- Name: packs_id_seq; Type: SEQUENCE SET; Schema: turnstead; Owner: -
--

SELECT pg_catalog.setval('turnstead.packs_id_seq', 13, true);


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


