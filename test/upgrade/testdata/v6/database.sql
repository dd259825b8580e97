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
-- Name: release_packs(); Type: FUNCTION; Schema: turnstead; Owner: -
--

CREATE FUNCTION turnstead.release_packs() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO "turnstead".released_packs (pack_id) SELECT DISTINCT unnest(pack_ids) FROM deleted;
    RETURN NULL;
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
    preparation bytea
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
-- Data for Name: attachments; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.attachments VALUES ('01a2d51c-d6d1-7644-bc62-e87d884f8d2c', 0, '\x73656e74206265666f7265207468652075706772616465');


--
-- Data for Name: bindings; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.bindings VALUES ('5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 4, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 2, '01a2d51b-f440-750a-9a9f-8495f8b577b5', '\x0a300a087072657061726564122466333266633065662d356532322d343566642d393532662d303666376630386464643131', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('fb117d40-9e39-4b28-a21c-730220bb5e41', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d51c-a59f-7590-807c-25833e208772', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('383359ff-141a-4a8b-9fee-74ae0fc8b54d', 6, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 3, '01a2d51c-2f30-7396-baa5-77804f843f86', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('e3a442ce-fb6a-4c34-8e11-a1267804d282', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d51c-2f76-7c35-b68b-ada4edabb57b', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('d555108b-8de1-431d-8575-927a7d28e6d8', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d51c-c1a2-79d8-a2a8-af9b0f6207ff', '\x', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('c52c662c-df47-42e5-8883-e6b3da27947e', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('41ee521f-2b59-4233-a3c8-9f444bba81d9', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, '01a2d51c-a5ba-7793-84c5-bfc557a65097', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('68cd30a8-bd8e-4003-8f2e-d0031cc54740', 2, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 1, '01a2d51c-d654-7015-9914-25daf5469f68', '\x0a2e0a0668656c706572122430316132643531632d636361632d373831312d616238382d663334333363353238376230', NULL, NULL, NULL);
INSERT INTO turnstead.bindings VALUES ('63361dd3-484d-41fe-a6ea-71d1f388a870', 0, NULL, NULL, 'idle', NULL, NULL, NULL, 0, false, 0, NULL, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: checkpoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.checkpoints VALUES ('01a2d51b-e119-73fb-ac8c-bcc99125f50e', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 'import', NULL, NULL, '01a2d51b-e119-73fb-ac8c-bcc99125f50e', '\x186e5f3f2ceebbed9c5de426a132993c28eab2b3c9a27a05196f91ee821bbb02', '\x', '{1}', 25436, 18180, '2022-01-02 06:35:03.840456+00', '2022-01-02 06:35:03.844732+00', false);
INSERT INTO turnstead.checkpoints VALUES ('2d72f469-4723-4d9f-8aa1-f4acf3bd91a7', 'fb117d40-9e39-4b28-a21c-730220bb5e41', 'fork', NULL, NULL, NULL, '\x186e5f3f2ceebbed9c5de426a132993c28eab2b3c9a27a05196f91ee821bbb02', '\x', '{1}', 25436, 0, '2022-01-02 06:35:03.865748+00', '2022-01-02 06:35:03.865748+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51b-eb07-77f2-b9a8-f961cf6bf003', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 'run', '01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', '01a2d51b-e119-73fb-ac8c-bcc99125f50e', '01a2d51b-e119-73fb-ac8c-bcc99125f50e', '\x02d5e8afaf7df916a954f8f4e2672d80f97a63592a5370dd49d2748c7d97e89b', '\x0a300a087072657061726564122466333266633065662d356532322d343566642d393532662d303666376630386464643131', '{1,2}', 55540, 11480, '2022-01-02 06:35:06.391628+00', '2022-01-02 06:35:06.395865+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51b-f440-750a-9a9f-8495f8b577b5', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 'run', '01a2d51b-eb37-7df3-880b-da0b08b5047c', '01a2d51b-eb07-77f2-b9a8-f961cf6bf003', '01a2d51b-e119-73fb-ac8c-bcc99125f50e', '\xecb6a655dbfc2896905922bd8e7fdba23570d3c18cb0657446ea264256a0f660', '\x0a300a087072657061726564122466333266633065662d356532322d343566642d393532662d303666376630386464643131', '{1,2,3}', 56216, 4026, '2022-01-02 06:35:08.746704+00', '2022-01-02 06:35:08.751479+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-07e9-70f9-a5fe-2e52256b55b3', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 'run', '01a2d51b-f45e-7d54-9d04-15232b1613d0', NULL, NULL, '\xdaf299db4d7c7b3bbfa3b5273fde4cbab6ec10b20f7230930a1847a0ad9af824', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', '{4}', 31204, 11398, '2022-01-02 06:35:13.778013+00', '2022-01-02 06:35:13.780857+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-1b58-70b3-89b5-360b08e65c3a', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 'run', '01a2d51c-0809-7845-89e6-a163f118a35f', '01a2d51c-07e9-70f9-a5fe-2e52256b55b3', NULL, '\x32c151df659b29432c36c4c0bb760902ea6234b92e604c005234a88cb8ad68ea', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', '{4,5}', 60596, 13087, '2022-01-02 06:35:18.749429+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-2f76-7c35-b68b-ada4edabb57b', 'e3a442ce-fb6a-4c34-8e11-a1267804d282', 'fork', NULL, NULL, NULL, '\xdaf299db4d7c7b3bbfa3b5273fde4cbab6ec10b20f7230930a1847a0ad9af824', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', '{4}', 31204, 0, '2022-01-02 06:35:23.896047+00', '2022-01-02 06:35:23.882421+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-4923-7e43-b2b0-3028ef707c5d', 'c52c662c-df47-42e5-8883-e6b3da27947e', 'run', '01a2d51c-2f7d-7cca-9978-46cedfc15b2b', NULL, NULL, '\x7473f78c2386de66e59aa0e7db5561997dafb87473325ab4080467552f528f82', '\x0a2e0a06636c61756465122463646439643433612d333034322d343533662d626161302d386165646265656636343135', '{7}', 52055, 12113, '2022-01-02 06:35:30.473056+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-63b5-7cf9-8fad-2ff6cd490155', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 'run', '01a2d51c-4940-727e-8b17-97ab1157ce29', NULL, NULL, '\xb8b6a6dfc7b6ff0eca6b7bc8194930f03e2afd357168e73030b441560da7172f', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', '{8}', 68494, 18101, '2022-01-02 06:35:37.2794+00', '2022-01-02 06:35:37.28263+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-7d56-7444-b55d-3b084c885894', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 'run', '01a2d51c-63d6-7ae4-9469-83843d9cd555', '01a2d51c-63b5-7cf9-8fad-2ff6cd490155', NULL, '\x9136436559441847e654f4d049d59b27db7a62909ae7072815700cc7c43481f2', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', '{8,9}', 75145, 18781, '2022-01-02 06:35:43.840624+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-a5ba-7793-84c5-bfc557a65097', '41ee521f-2b59-4233-a3c8-9f444bba81d9', 'fork', NULL, NULL, NULL, '\xb8b6a6dfc7b6ff0eca6b7bc8194930f03e2afd357168e73030b441560da7172f', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', '{8}', 68494, 0, '2022-01-02 06:35:54.172427+00', '2022-01-02 06:35:54.166931+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-bc77-7eb9-85d4-a9db8ee9c21a', '88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', 'run', '01a2d51c-a5cb-7314-98ef-d13bc9f7e076', NULL, NULL, '\x1c97733c34db3ca22ba139e1ad6a97b649ce593ca3f5ea2c3260f88d864503a0', '\x0a2d0a05636f646578122430316132643531632d623230622d373930322d616136622d643437313234333763333535', '{11}', 65180, 17696, '2022-01-02 06:36:00.004394+00', NULL, true);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-bd0b-7a0a-85be-964877c21dfe', 'd555108b-8de1-431d-8575-927a7d28e6d8', 'import', NULL, NULL, '01a2d51c-bd0b-7a0a-85be-964877c21dfe', '\xaa52906d8e5ff9413a72b2d3537e6de01dbe924aca8634b9091c15e1744d8c5e', '\x', '{12}', 3145834, 3754, '2022-01-02 06:36:00.142689+00', '2022-01-02 06:36:00.142689+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-2f30-7396-baa5-77804f843f86', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 'run', '01a2d51c-1b71-7121-8073-e497ab8f8cca', '01a2d51c-07e9-70f9-a5fe-2e52256b55b3', NULL, '\x2345f6bfe2057b5e4117968d3cde5ae04a0431dc6a4f7ab93ce669b7b2f7884a', '\x0a2e0a06636c61756465122439366564666335352d326138362d343232662d396265662d653136626338346436376161', '{6}', 38812, 12275, '2022-01-02 06:35:23.832979+00', '2022-01-02 06:35:23.84082+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-a59f-7590-807c-25833e208772', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 'run', '01a2d51c-7d82-70c0-bb1e-be94e4e02a63', '01a2d51c-63b5-7cf9-8fad-2ff6cd490155', NULL, '\xfc9ed3baaf66167cea44559097fef653be4d3e00e1648eb6038688df23688ae4', '\x0a2d0a05636f646578122430316132643531632d353638302d376437302d623464362d356461363036343866646333', '{10}', 77674, 18865, '2022-01-02 06:35:54.148445+00', '2022-01-02 06:35:54.151202+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-c1a2-79d8-a2a8-af9b0f6207ff', 'd555108b-8de1-431d-8575-927a7d28e6d8', 'run', '01a2d51c-bd22-70da-b428-b55cb7635502', '01a2d51c-bd0b-7a0a-85be-964877c21dfe', '01a2d51c-bd0b-7a0a-85be-964877c21dfe', '\xaa52906d8e5ff9413a72b2d3537e6de01dbe924aca8634b9091c15e1744d8c5e', '\x', '{12}', 3145834, 0, '2022-01-02 06:36:01.325376+00', '2022-01-02 06:36:01.332581+00', false);
INSERT INTO turnstead.checkpoints VALUES ('01a2d51c-d654-7015-9914-25daf5469f68', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 'run', '01a2d51c-c200-7429-915d-cbdc35f603d4', NULL, NULL, '\x931a32862d2a9e469481684d129849aeb99583cd7ec02580df56ddbf521257d2', '\x0a2e0a0668656c706572122430316132643531632d636361632d373831312d616238382d663334333363353238376230', '{13}', 64295, 0, '2022-01-02 06:36:06.612357+00', '2022-01-02 06:36:06.613702+00', false);


--
-- Data for Name: component_versions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.component_versions VALUES ('f20f9018-7bdb-42be-bc16-fcf50cfefa78', 1, true, '\x0a120a076861726e65737312071a05636f646578', '\x0a0668656c706572120668656c7065722205636f64657832056167656e74', 'first', '', '2022-01-02 06:36:01.363469+00', '2022-01-02 06:36:01.363469+00');
INSERT INTO turnstead.component_versions VALUES ('fc9e1683-3c32-43f3-9634-30d363bd4742', 1, true, '\x0a330a07666163746f727912282a260a240a0c696e7075745f736368656d6112142a120a100a047479706512081a066f626a6563740ab7010a05737465707312ad0132aa010a422a400a110a056167656e7412081a0668656c7065720a2b0a0670726f6d707412211a1f4073617920247b7b20696e7075742e7768696368207d7d2076657273696f6e0a642a620a280a07636f6d6d616e64121d1a1b7072696e7466202725732c20666f722025732720222431222024320a360a0461726773122e322c0a181a16247b7b2070726576696f75732e6f7574707574207d7d0a101a0e247b7b20757365725f6964207d7d', '\x0a04666c6f771204666c6f773208776f726b666c6f77480152117b2274797065223a226f626a656374227d6a06737465705f316a06737465705f32', 'first', '', '2022-01-02 06:36:01.386426+00', '2022-01-02 06:36:01.386426+00');
INSERT INTO turnstead.component_versions VALUES ('fc9e1683-3c32-43f3-9634-30d363bd4742', 2, true, '\x0a310a057374657073122832260a242a220a200a07636f6d6d616e6412151a136563686f207365636f6e642076657273696f6e', '\x0a04666c6f771204666c6f773208776f726b666c6f776a06737465705f31', '', '', '2022-01-02 06:36:01.39662+00', '2022-01-02 06:36:01.39662+00');


--
-- Data for Name: components; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.components VALUES ('user-1', 'helper', 'f20f9018-7bdb-42be-bc16-fcf50cfefa78', 'agent', 'helper', '', NULL, 1, 1, '2022-01-02 06:36:01.359755+00', '2022-01-02 06:36:01.367+00', NULL);
INSERT INTO turnstead.components VALUES ('user-1', 'flow', 'fc9e1683-3c32-43f3-9634-30d363bd4742', 'workflow', 'flow', '', NULL, 2, 2, '2022-01-02 06:36:01.373792+00', '2022-01-02 06:36:01.397658+00', NULL);


--
-- Data for Name: computers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.computers VALUES ('ts-test-655dp2qlae-68cd30a8bd8e40038f2ed0031cc54740-1', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 'flow', 1, 'docker', 'ccc14c27776ad1f8', '', '\x2ee0798c2d95e83d88228fb43a8261a1052f5f5f72173eaca3e9f4b00b828a33', '\x5256535241323741525833574e464b4659594d5355494d584632', 'LZZRBLVEXOAWJRVN6RT44E3AQC', '2022-01-02 06:41:06.620989+00', '2022-01-02 06:36:01.428704+00', NULL);


--
-- Data for Name: ended_logs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.ended_logs VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', '2022-01-02 06:35:06.395865+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', '2022-01-02 06:35:08.751479+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', '2022-01-02 06:35:13.780857+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', '2022-01-02 06:35:18.757834+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', '2022-01-02 06:35:23.84082+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', '2022-01-02 06:35:30.482622+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', '2022-01-02 06:35:37.28263+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', '2022-01-02 06:35:43.851894+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', '2022-01-02 06:35:54.151202+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', '2022-01-02 06:36:00.016288+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', '2022-01-02 06:36:01.332581+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', '2022-01-02 06:36:06.613702+00');
INSERT INTO turnstead.ended_logs VALUES ('01a2d51c-d6a8-7205-9659-52b8426037c9', '2022-01-02 06:36:06.730377+00');


--
-- Data for Name: events; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 0, '\x22087072657061726564320c0896b5e2d90610fc8c87d60152020801');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 1, '\x22087072657061726564320c0896b5e2d90610e5d1e9d1028a02310a05636c6f6e6512284665746368696e6720687474703a2f2f3132372e302e302e313a33393331312f6170702e6769740a');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 2, '\x22087072657061726564320c0897b5e2d90610d5fca5b1028a02520a05636c6f6e651249436865636b6564206f7574207472756e6b203938353563343163313430643138653964306637306663613535646230616535303865643430366120696e202f776f726b73706163650a');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 3, '\x220870726570617265642801320c0899b5e2d90610ebd3ebb30182012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 4, '\x220870726570617265642801320c0899b5e2d90610c5b582bc0172480a20746f6f6c755f33324e3758504247444f434c504b35554b34513552524b48524e1204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 5, '\x220870726570617265642801320c0899b5e2d9061081b583ec0182012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 6, '\x220870726570617265642801320c0899b5e2d90610cd96a38202820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 7, '\x220870726570617265642801320b089ab5e2d90610d0bfb83c7a690a20746f6f6c755f33324e3758504247444f434c504b35554b34513552524b48524e1204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 8, '\x220870726570617265642801320b089ab5e2d90610bc92ae628201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 9, '\x220870726570617265642801320b089ab5e2d9061082ceae625a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 10, '\x220870726570617265642801320b089ab5e2d90610face956e8201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 11, '\x220870726570617265642801320c089ab5e2d90610fdc4d090018201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 12, '\x220870726570617265642801320c089ab5e2d90610c2d5f1c2019a01d5020a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af90112be0110011801222464386563373732642d393838342d346633612d396465622d3263363562653665623765372a6c0a2430316132643531622d656230372d373766322d623961382d66393631636636626630303312403032643565386166616637646639313661393534663866346532363732643830663937613633353932613533373064643439643237343863376439376538396218f4b103322466333266633065662d356532322d343566642d393532662d3036663766303864646431311a36093bdf4f8d976e2e4011f4fdd47869ff9d4021560e2db21d25a34029b0726891ed445f403152b81e85eb512940393108ac1cdafd94403a0a0a080a0466696c651002');
INSERT INTO turnstead.events VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', 0, '\x220870726570617265642801320c089bb5e2d90610b5daa5ad0152020801');
INSERT INTO turnstead.events VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', 1, '\x220870726570617265642801320c089bb5e2d906108ca49ef402c201250a21436f6d6d697474656420746865206368616e67657320746f20322066696c65730a1001');
INSERT INTO turnstead.events VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', 2, '\x220870726570617265642801320b089cb5e2d90610e4cce962c2015e0a5a50757368696e67206635323865343261633563343635613739373530333131356464613366333362646533373265613320746f20666978206f6620687474703a2f2f3132372e302e302e313a33393331312f6170702e6769740a1001');
INSERT INTO turnstead.events VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', 3, '\x220870726570617265642801320c089cb5e2d90610b7e1c2e9029a01fb020a286635323865343261633563343635613739373530333131356464613366333362646533373265613312001af90112be0110021803222439656638376461312d323562322d346465312d383633332d3835326530333034663361642a6c0a2430316132643531622d663434302d373530612d396139662d3834393566386235373762351240656362366136353564626663323839363930353932326264386537666462613233353730643363313863623036353734343665613236343235366130663636301898b703322466333266633065662d356532322d343566642d393532662d3036663766303864646431311a3609105839b4c8b62140115c8fc2f528848a4019105839b4c8b65040219eefa7c64bed944029736891ed7c0f474031068195438b6c1b403a004a4f0a1e687474703a2f2f3132372e302e302e313a33393331312f6170702e67697412036669781a2866353238653432616335633436356137393735303331313564646133663333626465333732656133');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 0, '\x2206636c617564652801320c089db5e2d90610f1e78bc70252020801');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 1, '\x2206636c617564652801320c089fb5e2d90610e5bf90aa0182012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 2, '\x2206636c617564652801320c089fb5e2d90610c281cdba0162080a06412066696c65');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 3, '\x2206636c617564652801320c089fb5e2d90610989fd0d201620d0a0b2069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 4, '\x2206636c617564652801320c089fb5e2d90610968dc48e02724d0a20746f6f6c755f4a534537324459533256474e534547454a513443465a454345351204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 5, '\x2206636c617564652801320c089fb5e2d90610f6a3afe60282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 6, '\x2206636c617564652801320c089fb5e2d90610cdc3838603820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 7, '\x2206636c617564652801320c08a0b5e2d906109db1f683037a6e0a20746f6f6c755f4a534537324459533256474e534547454a513443465a454345351204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 8, '\x2206636c617564652801320b08a1b5e2d90610b8a4e07f8201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 9, '\x2206636c617564652801320b08a1b5e2d90610b3d4e07f5a140a125772697474656e20627920636c617564652e');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 10, '\x2206636c617564652801320c08a1b5e2d90610e5a7b4c1018201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 11, '\x2206636c617564652801320c08a1b5e2d90610c1869895028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', 12, '\x2206636c617564652801320c08a1b5e2d9061088ada5f8029a01db020a125772697474656e20627920636c617564652e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1af00112be0110011801222436373965393730642d336164312d343139392d396331372d3761633230316438666330652a6c0a2430316132643531632d303765392d373066392d613566652d32653532323536623535623312406461663239396462346437633762336262666133623532373366646534636261623665633130623230663732333039333061313834376130616439616638323418e4f301322439366564666335352d326138362d343232662d396265662d6531366263383464363761611a2d092fdd24068155234011dd24068195088c4021cba145b6f33faf4029ec51b81e850b574031448b6ce7fba920403a100a0e0a0a636c617564652e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 0, '\x2206636c617564652801320c08a2b5e2d90610919696d60352020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 1, '\x2206636c617564652801320b08a5b5e2d906109f859a2f82012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 2, '\x2206636c617564652801320b08a5b5e2d90610a2969e3a724c0a20746f6f6c755f3237484737575343484455413252484d4e56524c4437534232411204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 3, '\x2206636c617564652801320b08a5b5e2d90610b1dce95582012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 4, '\x2206636c617564652801320c08a5b5e2d90610a299a1a801820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 5, '\x2206636c617564652801320c08a5b5e2d90610c88389b6037a6d0a20746f6f6c755f3237484737575343484455413252484d4e56524c4437534232411204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', 6, '\x2206636c617564652801320c08a6b5e2d9061091b1b8ec02a20197030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d303830392d373834352d383965362d6131363366313138613335666012360a2430316132643531632d316235382d373062332d383962352d333630623038653635633361120c08a6b5e2d90610e0e2d8e70218061a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 0, '\x2206636c617564652801320c08a7b5e2d90610dfb3bacc0352020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 1, '\x2206636c617564652801320c08aab5e2d906108ce7b3d00282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 2, '\x2206636c617564652801320c08aab5e2d90610c89eb4d002724e0a20746f6f6c755f37504d364f424a555a354f5a49483759415534434949324a56581204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 3, '\x2206636c617564652801320c08aab5e2d90610c7b2b6b50382012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 4, '\x2206636c617564652801320c08aab5e2d90610b5ffa3c803820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 5, '\x2206636c617564652801320c08abb5e2d9061095f6a7af017a6f0a20746f6f6c755f37504d364f424a555a354f5a49483759415534434949324a56581204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 6, '\x2206636c617564652801320c08abb5e2d90610cd9595ef018201400814100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 7, '\x2206636c617564652801320c08abb5e2d90610b7c695ef015a0b0a09457874656e6465642e');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 8, '\x2206636c617564652801320c08abb5e2d90610d8eaac90028201400814100a31d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 9, '\x2206636c617564652801320c08abb5e2d90610ebe380b1028201400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f');
INSERT INTO turnstead.events VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', 10, '\x2206636c617564652801320c08abb5e2d90610fc8dfe9e039a0188030a09457874656e6465642e12400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f1aa6020a2b0a140a0474616773120c320a0a031a01610a031a01620a130a067469636b65741209110000000000001c4012be0110031805222466396339353330642d396437362d346632652d393966352d3966626531386663643263342a6c0a2430316132643531632d326633302d373339362d626161352d373738303466383433663836124032333435663662666532303537623565343131373936386433636465356165303461303433316463366134663761623933636536363962376232663738383461189caf02322439366564666335352d326138362d343232662d396265662d6531366263383464363761611a3609be9f1a2fdd241c40119999999999099240192fdd240681d52c402166666666260cad40299eefa7c64b7b6340318716d9cef7733d403a100a0e0a0a636c617564652e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 0, '\x2206636c617564652801320c08adb5e2d90610dff2dea50152020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 0, '\x2205636f6465782801320c08b3b5e2d90610cb94e4cd0252020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 1, '\x2206636c617564652801320c08b0b5e2d90610b48fcdb50282012a080a3a0f636c617564652d6f7075732d352d3642150a0f636c617564652d6f7075732d352d361202080a');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 2, '\x2206636c617564652801320c08b0b5e2d90610cfc0cdb50272580a20746f6f6c755f523550434c4550365544483353444b494c354b4f4447525941431204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 3, '\x2206636c617564652801320c08b0b5e2d90610ecac8cc10282012e080a10053a0f636c617564652d6f7075732d352d3642170a0f636c617564652d6f7075732d352d361204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 4, '\x2206636c617564652801320c08b0b5e2d90610bac8eaf202820140080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 5, '\x2206636c617564652801320c08b1b5e2d90610f6caa3df027a790a20746f6f6c755f523550434c4550365544483353444b494c354b4f4447525941431204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f757470757429');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 6, '\x2206636c617564652801320c08b1b5e2d90610d5d9c99503fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 4, '\x2205636f6465782801320c08b8b5e2d9061099ffb98c0272720a1f63616c6c5f4a485333464a4346424546485253354c5a4f463759424c33474412057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 5, '\x2205636f6465782801320c08b8b5e2d90610b0afa296027a720a1f63616c6c5f4a485333464a4346424546485253354c5a4f463759424c33474412057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 6, '\x2205636f6465782801320c08b8b5e2d90610b0dbc1bb035a130a115772697474656e20627920636f6465782e');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 7, '\x2205636f6465782801320b08b9b5e2d90610cc88ed1e82012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 8, '\x2205636f6465782801320c08b9b5e2d90610cab6d289019a01c3020a115772697474656e20627920636f6465782e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1af00112be0110011801222435303532326263622d303338652d346666352d623031372d3362613730633532333730342a6c0a2430316132643531632d363362352d376366392d386661642d326666366364343930313535124062386236613664666337623666663065636136623762633831393439333066303365326166643335373136386537333033306234343135363064613731373266188e9704322430316132643531632d353638302d376437302d623464362d3564613630363438666463331a2d090000000000001540116ce7fba9f19e924021508d976e928cb540293bdf4f8d97ee4f4031f853e3a59b4418403a0f0a0d0a09636f6465782e7478741001');
INSERT INTO turnstead.events VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 7, '\x2206636c617564652801320c08b2b5e2d90610989793e801a20197030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d326637642d376363612d393937382d3436636564666331356232626012360a2430316132643531632d343932332d376534332d623262302d333032386566373037633564120c08b2b5e2d90610b0ddf1e40118071a40080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f');
INSERT INTO turnstead.events VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 2, '\x2205636f6465782801320c08beb5e2d90610cde7d1fa0172720a1f63616c6c5f464d513556375a5533514b4a4e4f555834334d4649484e42354a12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 3, '\x2205636f6465782801320c08beb5e2d90610d183a69e027a720a1f63616c6c5f464d513556375a5533514b4a4e4f555834334d4649484e42354a12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 4, '\x2205636f6465782801320c08bfb5e2d90610ae9d929a03a20181030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d363364362d376165342d393436392d3833383433643963643535356012360a2430316132643531632d376435362d373434342d623535642d336230383463383835383934120c08bfb5e2d90610c0a0b0940318041a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 1, '\x2205636f6465782801320b08b8b5e2d90610d3bef32e82012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 2, '\x2205636f6465782801320b08b8b5e2d90610d8e9b74762080a06412066696c65');
INSERT INTO turnstead.events VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 3, '\x2205636f6465782801320b08b8b5e2d90610f7b2a94a620d0a0b2069732077616e7465642e');
INSERT INTO turnstead.events VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 0, '\x2205636f6465782801320c08bab5e2d9061093f3a0d00252020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 1, '\x2205636f6465782801320b08beb5e2d906108cc9800182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 0, '\x2205636f6465782801320c08c2b5e2d90610adb2a1ab0152020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 1, '\x2205636f6465782801320c08c8b5e2d90610a6cc88ae0182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 2, '\x2205636f6465782801320c08c8b5e2d9061087a6b7b60372730a1f63616c6c5f364f4a4452414b47444637324e344b5036464b4b5441555a345a12057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 3, '\x2205636f6465782801320c08c8b5e2d90610eabff7ce037a730a1f63616c6c5f364f4a4452414b47444637324e344b5036464b4b5441555a345a12057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 4, '\x2205636f6465782801320c08c9b5e2d90610b1ea81f7015a050a03457874');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 5, '\x2205636f6465782801320c08c9b5e2d90610bdf2c4fd015a050a03656e64');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 6, '\x2205636f6465782801320c08c9b5e2d90610c5a8c5fd015a050a0365642e');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 7, '\x2205636f6465782801320c08c9b5e2d90610af98b98f0382012a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a');
INSERT INTO turnstead.events VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 8, '\x2205636f6465782801320b08cab5e2d906108fcd9e4b9a01f1020a09457874656e6465642e122a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a1aa6020a2b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a016212be0110031805222433383762653435662d373962622d343263632d386464612d3664336163323135386230362a6c0a2430316132643531632d613539662d373539302d383037632d32353833336532303837373212406663396564336261616636363136376365613434353539303937666566363533626534643365303065313634386562363033383638386466323336383861653418eade04322430316132643531632d353638302d376437302d623464362d3564613630363438666463331a3609a01a2fdd24c6204011fdd478e9a683a240193bdf4f8d977e5640217d3f355eda3dbe40293bdf4f8d973e48403148e17a14ae471a403a0f0a0d0a09636f6465782e7478741002');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 0, '\x2205636f6465782801320b08ccb5e2d9061086b9a05352020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 1, '\x2205636f6465782801320b08ceb5e2d90610dff5b65a82012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 2, '\x2205636f6465782801320c08ceb5e2d906108ada91c103727e0a1f63616c6c5f4c3543375641444948434735574c4132484a414e325a57374c4e12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 3, '\x2205636f6465782801320c08ceb5e2d90610eb8785cc037a7e0a1f63616c6c5f4c3543375641444948434735574c4132484a414e325a57374c4e12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 4, '\x2205636f6465782801320c08cfb5e2d9061092e3aead01fa011d0a1b53656e74206265666f7265207468652072756e206661696c65642e');
INSERT INTO turnstead.events VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 5, '\x2205636f6465782801320b08d0b5e2d90610a580f609a20180030a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d613563622d373331342d393865662d6431336263396637653037366012350a2430316132643531632d626337372d376562392d383564342d613964623865653963323161120b08d0b5e2d90610e8f3c70618051a2a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', 0, '\x2206636c617564652801320b08d1b5e2d90610a196fc3452020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', 1, '\x2206636c617564652801320b08d1b5e2d906109aab9873c201120a103338363039363138333920323637350a');
INSERT INTO turnstead.events VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', 2, '\x2206636c617564652801320c08d1b5e2d906108cfbe7a2019a01ef010a103338363039363138333920323637350a12001ad40112990110011801222439626338343832302d373331342d346466382d383730372d6133373333616136396336662a6d0a2430316132643531632d633161322d373964382d613261382d61663962306636323037666612406161353239303664386535666639343133613732623264333533376536646530316462653932346163613836333462393039316331356531373434643863356518ea80c0011a36090c022b8716d91e4011c3f5285c8fd48b40193bdf4f8d97de424021355eba490cbe60402983c0caa1457e5540310ad7a3703dca214030003a00');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 0, '\x2204666c6f772801320c08d2b5e2d90610b4ea9def0252020801');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 1, '\x220668656c7065722801320c08d2b5e2d90610a2ae99f0023a06737465705f31ca0100');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 2, '\x220668656c7065722801320c08d5b5e2d906109180edaf023a06737465705f315a0c0a0a66697273742076657273');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 3, '\x220668656c7065722801320c08d5b5e2d906108c97b9b7023a06737465705f315a050a03696f6e');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 4, '\x220668656c7065722801320c08d5b5e2d906109bbfa1da033a06737465705f3182012a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 5, '\x220668656c7065722801320c08d6b5e2d90610f5818cc4013a06737465705f31d2010f0a0d66697273742076657273696f6e');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 6, '\x220668656c7065722801320c08d6b5e2d90610c79bb3c4013a06737465705f31da01430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a1005');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 7, '\x2204666c6f772802320c08d6b5e2d906109afedec4013a06737465705f32ca0100');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 8, '\x2204666c6f772802320c08d6b5e2d906109ec5e7f1013a06737465705f32c2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 9, '\x2204666c6f772802320c08d6b5e2d90610a7fce68c023a06737465705f32d2011b0a1966697273742076657273696f6e2c20666f7220757365722d31');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 10, '\x2204666c6f772802320c08d6b5e2d90610d6d5828d023a06737465705f32da01270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', 11, '\x2204666c6f772803320c08d6b5e2d9061088e7b6aa029a0184030a1966697273742076657273696f6e2c20666f7220757365722d31122a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10051aca0112980110011801222461616333653164312d303630632d343664622d393861312d6465323266656537663436662a6c0a2430316132643531632d643635342d373031352d393931342d32356461663534363966363812403933316133323836326432613965343639343831363834643132393834396165623939353833636437656330323538306466353664646266353231323537643218a7f6031a2d09a8c64b3789012240110ad7a3703dc3944021d122dbf9fea9ac4029cdcccccccc6c48403146b6f3fdd4f827403a0042430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a100542270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200');
INSERT INTO turnstead.events VALUES ('01a2d51c-d6a8-7205-9659-52b8426037c9', 0, '\x2206636c61756465320c08d6b5e2d90610abf1bddd02aa01020801');


--
-- Data for Name: installation; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.installation VALUES ('ede0fa4b-6d37-4f9b-bdea-9f46bfe73494', true);


--
-- Data for Name: messages; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.messages VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 1, '7J6E2QTOJX6PBB7YETTHIU3M4Q', '\x53656e74206265666f7265207468652072756e206661696c65642e', 6);
INSERT INTO turnstead.messages VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 1, 'ECBUKO5MX6QTLNFRB7IWS6KZIL', '\x53656e74206265666f7265207468652072756e206661696c65642e', 4);


--
-- Data for Name: migrations; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.migrations VALUES (1, '2022-01-02 06:35:00.156304+00');
INSERT INTO turnstead.migrations VALUES (2, '2022-01-02 06:35:00.156304+00');
INSERT INTO turnstead.migrations VALUES (3, '2022-01-02 06:35:00.156304+00');
INSERT INTO turnstead.migrations VALUES (4, '2022-01-02 06:35:00.156304+00');


--
-- Data for Name: model_usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.model_usage VALUES ('d8ec772d-9884-4f3a-9deb-2c65be6eb7e7', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('679e970d-3ad1-4199-9c17-7ac201d8fc0e', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('82c0a5a2-6b84-4aed-8bb4-8ad4787994ae', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('f9c9530d-9d76-4f2e-99f5-9fbe18fcd2c4', 'claude-opus-5-6', 20, 10, 0, 0, 0, 0.00028000000000000003);
INSERT INTO turnstead.model_usage VALUES ('dde07198-daea-43f1-8afb-22c98af5b77a', 'claude-opus-5-6', 10, 5, 0, 0, 0, 0.00014000000000000001);
INSERT INTO turnstead.model_usage VALUES ('50522bcb-038e-4ff5-b017-3ba70c523704', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('fbcdf38d-1aa0-4b2a-9958-e46cf58584f6', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('387be45f-79bb-42cc-8dda-6d3ac2158b06', 'gpt-6.3-astra', 20, 10, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('8466075b-b499-4ddc-84b6-dfecc1ae18fe', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);
INSERT INTO turnstead.model_usage VALUES ('aac3e1d1-060c-46db-98a1-de22fee7f46f', 'gpt-6.3-astra', 10, 5, 0, 0, 0, 0);


--
-- Data for Name: node_servers; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.node_servers VALUES ('ccc14c27776ad1f8', '127.0.0.1:36573', '2022-01-02 06:36:06.632691+00');


--
-- Data for Name: nodes; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.nodes VALUES ('ccc14c27776ad1f8', 'docker', 'vm', 128, false);


--
-- Data for Name: packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (1, 'packs/5f3b56fc-6cff-4842-b4ac-7af7eae94dd5/f8889dff-4b61-4a28-b70a-64900a38b6a2.pack', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', '01a2d51b-e119-73fb-ac8c-bcc99125f50e', 18180, 49, '2022-01-02 06:35:03.834483+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (2, 'packs/5f3b56fc-6cff-4842-b4ac-7af7eae94dd5/b5fc9d80-0a94-4ac1-9f8d-1ebc9132f351.pack', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', '01a2d51b-eb07-77f2-b9a8-f961cf6bf003', 11480, 8, '2022-01-02 06:35:06.376581+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (3, 'packs/5f3b56fc-6cff-4842-b4ac-7af7eae94dd5/cfb9fa21-4863-4c47-b228-24087dcd54f1.pack', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', '01a2d51b-f440-750a-9a9f-8495f8b577b5', 4026, 22, '2022-01-02 06:35:08.736907+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (4, 'packs/383359ff-141a-4a8b-9fee-74ae0fc8b54d/23fe9fc2-3e59-4969-ae79-373c4b1e72ce.pack', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', '01a2d51c-07e9-70f9-a5fe-2e52256b55b3', 11398, 8, '2022-01-02 06:35:13.770952+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (5, 'packs/383359ff-141a-4a8b-9fee-74ae0fc8b54d/4b7b1f64-f90f-4771-8484-b8b447e9c7e2.pack', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', '01a2d51c-1b58-70b3-89b5-360b08e65c3a', 13087, 8, '2022-01-02 06:35:18.746861+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (6, 'packs/383359ff-141a-4a8b-9fee-74ae0fc8b54d/29c69d7b-64a0-4d7f-8ddc-e4ad6fc9b2b4.pack', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', '01a2d51c-2f30-7396-baa5-77804f843f86', 12275, 8, '2022-01-02 06:35:23.826385+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (7, 'packs/c52c662c-df47-42e5-8883-e6b3da27947e/297945a1-ee26-45c9-9cc8-04d6b8bd54fe.pack', 'c52c662c-df47-42e5-8883-e6b3da27947e', '01a2d51c-4923-7e43-b2b0-3028ef707c5d', 12113, 8, '2022-01-02 06:35:30.470479+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (8, 'packs/f01c91bf-9423-4d73-b627-1f2fdc4a51d2/4053d1c0-245f-4c73-b15b-aa754565ae07.pack', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', '01a2d51c-63b5-7cf9-8fad-2ff6cd490155', 18101, 10, '2022-01-02 06:35:37.27024+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (9, 'packs/f01c91bf-9423-4d73-b627-1f2fdc4a51d2/d7507bf7-d123-4937-be58-bb463a078ce7.pack', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', '01a2d51c-7d56-7444-b55d-3b084c885894', 18781, 10, '2022-01-02 06:35:43.830946+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (10, 'packs/f01c91bf-9423-4d73-b627-1f2fdc4a51d2/983b293b-9ed3-4fdb-aac0-3a18cfcc4dbe.pack', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', '01a2d51c-a59f-7590-807c-25833e208772', 18865, 10, '2022-01-02 06:35:54.144923+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (11, 'packs/88071c9a-0dc0-45e8-9f0c-32fc6f76fc75/17ff3097-9e24-4525-b746-bcff2f8a4df5.pack', '88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', '01a2d51c-bc77-7eb9-85d4-a9db8ee9c21a', 17696, 10, '2022-01-02 06:35:59.992393+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (12, 'packs/d555108b-8de1-431d-8575-927a7d28e6d8/ea157029-5a80-422b-814e-80ce1092f439.pack', 'd555108b-8de1-431d-8575-927a7d28e6d8', '01a2d51c-bd0b-7a0a-85be-964877c21dfe', 3754, 37, '2022-01-02 06:36:00.140207+00', NULL, NULL, false);
INSERT INTO turnstead.packs OVERRIDING SYSTEM VALUE VALUES (13, 'packs/68cd30a8-bd8e-4003-8f2e-d0031cc54740/64be4add-8fb2-429c-9264-1eaec597a9ca.pack', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', '01a2d51c-d582-70d6-b395-a7a4d364bca3', 17167, 9, '2022-01-02 06:36:06.402467+00', NULL, NULL, false);


--
-- Data for Name: released_packs; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: runs; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.runs VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a6d0a20746f6f6c755f3237484737575343484455413252484d4e56524c4437534232411204426173681a227b22636f6d6d616e64223a226563686f206c6f7374203e206c6f73742e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d303830392d373834352d383965362d613136336631313861333566603a5010021803222438326330613561322d366238342d346165642d386262342d3861643437383739393461653a2430316132643531622d663435652d376435342d396430342d313532333262313631336430422409894160e5d0e22940116bbc749398039240198fc2f5285c0f1f40212fdd24064198ac40', 7, 830, 0, '2022-01-02 06:35:13.811143+00', '2022-01-02 06:35:14.985926+00', '2022-01-02 06:35:18.764787+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 3, 'completed', 1, '\x0a294072756e206563686f2074776f203e3e20636f6465782e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620e0a056167656e741205636f646578', '\x0a09457874656e6465642e1209457874656e6465642e1a730a1f63616c6c5f364f4a4452414b47444637324e344b5036464b4b5441555a345a12057368656c6c1a497b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f2074776f203e3e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110031805222433383762653435662d373962622d343263632d386464612d3664336163323135386230362a6c0a2430316132643531632d613539662d373539302d383037632d32353833336532303837373212406663396564336261616636363136376365613434353539303937666566363533626534643365303065313634386562363033383638386466323336383861653418eade04322430316132643531632d353638302d376437302d623464362d356461363036343866646333423609a01a2fdd24c6204011fdd478e9a683a240193bdf4f8d977e5640217d3f355eda3dbe40293bdf4f8d973e48403148e17a14ae471a40720f0a0d0a09636f6465782e7478741002', 9, 1017, 0, '2022-01-02 06:35:43.885127+00', '2022-01-02 06:35:46.359026+00', '2022-01-02 06:35:54.158544+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', '88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', 1, 'failed', 1, '\x0a484072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636f6465782d756e66696e69736865640a4073746174757320343030620e0a056167656e741205636f646578', '\x1a7e0a1f63616c6c5f4c3543375641444948434735574c4132484a414e325a57374c4e12057368656c6c1a547b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f207361766564206f6e2074686520776179203e20776f726b2e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d613563622d373331342d393865662d643133626339663765303736603a2a10011801222438343636303735622d623439392d346464632d383462362d646665636331616531386665421b0954e3a59bc420214011931804560e7f9e4021d7a3703d4a98ad40', 6, 589, 0, '2022-01-02 06:35:54.208347+00', '2022-01-02 06:35:56.173851+00', '2022-01-02 06:36:00.021201+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', 'd555108b-8de1-431d-8575-927a7d28e6d8', 1, 'completed', 1, '\x0a990166696e64202e202d6d696e64657074682031202d6e616d65202e61676e6f202d7072756e65202d6f202d747970652064202d7072696e74662027255020256d5c6e27202d6f202d7072696e74662027255020257920256d20256e2025732025544020256c5c6e27202d747970652066202d6578656320636b73756d207b7d205c3b207c204c435f414c4c3d4320736f7274207c20636b73756d2a00620f0a056167656e741206636c61756465', '\x0a103338363039363138333920323637350a22003a990110011801222439626338343832302d373331342d346466382d383730372d6133373333616136396336662a6d0a2430316132643531632d633161322d373964382d613261382d61663962306636323037666612406161353239303664386535666639343133613732623264333533376536646530316462653932346163613836333462393039316331356531373434643863356518ea80c0014236090c022b8716d91e4011c3f5285c8fd48b40193bdf4f8d97de424021355eba490cbe60402983c0caa1457e5540310ad7a3703dca214068007200', 3, 117, 0, '2022-01-02 06:36:00.165709+00', '2022-01-02 06:36:01.110986+00', '2022-01-02 06:36:01.346292+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 1, 'completed', 1, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222466633965313638332d336333322d343366332d393633342d333064333633626434373432223a0a0668656c70657212300a06757365722d311001222466323066393031382d376264622d343262652d626331362d6663663530636665666137382a0032120a100a05776869636812071a056669727374', '\x0a1966697273742076657273696f6e2c20666f7220757365722d31121966697273742076657273696f6e2c20666f7220757365722d31222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10053a980110011801222461616333653164312d303630632d343664622d393861312d6465323266656537663436662a6c0a2430316132643531632d643635342d373031352d393931342d32356461663534363966363812403933316133323836326432613965343639343831363834643132393834396165623939353833636437656330323538306466353664646266353231323537643218a7f603422d09a8c64b3789012240110ad7a3703dc3944021d122dbf9fea9ac4029cdcccccccc6c48403146b6f3fdd4f8274072007a430a06737465705f31220d66697273742076657273696f6e422a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10057a270a06737465705f32221966697273742076657273696f6e2c20666f7220757365722d3130004200', 12, 480, 0, '2022-01-02 06:36:01.412693+00', '2022-01-02 06:36:02.770045+00', '2022-01-02 06:36:06.626318+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-d6a8-7205-9659-52b8426037c9', '63361dd3-484d-41fe-a6ea-71d1f388a870', 1, 'cancelled', 0, '\x0a1040736179204e6576657220736169642e620f0a056167656e741206636c61756465', '\x3001', 1, 0, 0, '2022-01-02 06:36:06.727757+00', NULL, '2022-01-02 06:36:06.733884+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-d6d1-7644-bc62-e87d884f8d2c', '63361dd3-484d-41fe-a6ea-71d1f388a870', 2, 'pending', 0, '\x0a214072756e20636174202e61676e6f2f75706c6f6164732f2a2f6e6f74652e7478741a5a0a086e6f74652e747874120a746578742f706c61696e20172a4065623632353263643430303333386165616266643762356433326237383734623164376431656430626536363534666666383337643535316664386332353635620f0a056167656e741206636c61756465800107', NULL, 0, 0, 0, '2022-01-02 06:36:06.739174+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d51c-d6da-7e62-9574-d11a9d26fbc3', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 2, 'pending', 0, '\x0a03476f2e50015a120a100a05776869636812071a0566697273746294010a08776f726b666c6f771204666c6f771a300a06757365722d311001222466633965313638332d336333322d343366332d393633342d333064333633626434373432223a0a0668656c70657212300a06757365722d311001222466323066393031382d376264622d343262652d626331362d6663663530636665666137382a0032120a100a05776869636812071a056669727374', NULL, 0, 0, 0, '2022-01-02 06:36:06.753846+00', NULL, NULL);
INSERT INTO turnstead.runs VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 'c52c662c-df47-42e5-8883-e6b3da27947e', 1, 'failed', 1, '\x0a494072756e206563686f207361766564206f6e2074686520776179203e20776f726b2e7478740a40686f6c6420636c617564652d756e66696e69736865640a4073746174757320343030620f0a056167656e741206636c61756465', '\x1a790a20746f6f6c755f523550434c4550365544483353444b494c354b4f4447525941431204426173681a2e7b22636f6d6d616e64223a226563686f207361766564206f6e2074686520776179203e20776f726b2e747874227d221f284261736820636f6d706c657465642077697468206e6f206f7574707574292240080a100531d3fbc6d79e59223f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d080a100531d3fbc6d79e59223f2a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d326637642d376363612d393937382d343663656466633135623262603a2a10011801222464646530373139382d646165612d343366312d386166622d323263393861663562373761421b09e17a14ae476122401176be9f1a2f44964021c520b07248c2b340', 8, 854, 0, '2022-01-02 06:35:23.907431+00', '2022-01-02 06:35:25.347152+00', '2022-01-02 06:35:30.488321+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 2, 'failed', 1, '\x0a254072756e206563686f206c6f7374203e206c6f73742e7478740a4073746174757320343030620e0a056167656e741205636f646578', '\x1a720a1f63616c6c5f464d513556375a5533514b4a4e4f555834334d4649484e42354a12057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206c6f7374203e206c6f73742e74787427222c22637764223a222f776f726b7370616365227d222a080a10053a0d6770742d362e332d617374726142150a0d6770742d362e332d61737472611204080a10052a9a020a0b6d6f64656c5f6572726f72128a02746865206d6f64656c2063616c6c207761732072656675736564202848545450203430303a207363726970746564206661696c75726520343030293b20636f727265637420776861742074686174206e616d65732c20616e642073656e6420746865206d65737361676520616761696e2e205468652072756e277320776f726b20736f206661722069732073617665642c206275742061206e6577206d65737361676520776f756c6420737461727420776974686f75742069743a20746f206b6565702069742c20676f206f6e207769746820607475726e737465616420726573756d652030316132643531632d363364362d376165342d393436392d383338343364396364353535603a5010021803222466626364663338642d316161302d346232612d393935382d6534366366353835383466363a2430316132643531632d343934302d373237652d386231372d393761623131353763653239422409643bdf4f8dd72f4011ed7c3f35deb694401954e3a59bc4e04740212db29defa79bb340', 5, 565, 0, '2022-01-02 06:35:37.31009+00', '2022-01-02 06:35:38.704003+00', '2022-01-02 06:35:43.860345+00');
INSERT INTO turnstead.runs VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 1, 'completed', 1, '\x0a4b407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636c617564652e7478740a40736179205772697474656e20627920636c617564652e620f0a056167656e741206636c61756465', '\x0a125772697474656e20627920636c617564652e12125772697474656e20627920636c617564652e1a6e0a20746f6f6c755f4a534537324459533256474e534547454a513443465a454345351204426173681a237b22636f6d6d616e64223a226563686f206f6e65203e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222436373965393730642d336164312d343139392d396331372d3761633230316438666330652a6c0a2430316132643531632d303765392d373066392d613566652d32653532323536623535623312406461663239396462346437633762336262666133623532373366646534636261623665633130623230663732333039333061313834376130616439616638323418e4f301322439366564666335352d326138362d343232662d396265662d653136626338346436376161422d092fdd24068155234011dd24068195088c4021cba145b6f33faf4029ec51b81e850b574031448b6ce7fba9204072100a0e0a0a636c617564652e7478741001', 13, 1656, 0, '2022-01-02 06:35:08.773028+00', '2022-01-02 06:35:09.685505+00', '2022-01-02 06:35:13.790198+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 3, 'completed', 1, '\x0a2a4072756e206563686f2074776f203e3e20636c617564652e7478740a4073617920457874656e6465642e122b0a130a067469636b65741209110000000000001c400a140a0474616773120c320a0a031a01610a031a0162620f0a056167656e741206636c61756465', '\x0a09457874656e6465642e1209457874656e6465642e1a6f0a20746f6f6c755f37504d364f424a555a354f5a49483759415534434949324a56581204426173681a247b22636f6d6d616e64223a226563686f2074776f203e3e20636c617564652e747874227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110031805222466396339353330642d396437362d346632652d393966352d3966626531386663643263342a6c0a2430316132643531632d326633302d373339362d626161352d373738303466383433663836124032333435663662666532303537623565343131373936386433636465356165303461303433316463366134663761623933636536363962376232663738383461189caf02322439366564666335352d326138362d343232662d396265662d653136626338346436376161423609be9f1a2fdd241c40119999999999099240192fdd240681d52c402166666666260cad40299eefa7c64b7b6340318716d9cef7733d4072100a0e0a0a636c617564652e7478741002', 11, 1432, 0, '2022-01-02 06:35:18.784727+00', '2022-01-02 06:35:19.965568+00', '2022-01-02 06:35:23.872644+00');
INSERT INTO turnstead.runs VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 1, 'completed', 1, '\x0a244072756e206563686f2074776f203e3e2066696c650a4073617920457874656e6465642e62110a056167656e74120870726570617265648a01300a1e687474703a2f2f3132372e302e302e313a33393331312f6170702e6769741a0367697422066465706c6f792a012e', '\x0a09457874656e6465642e1209457874656e6465642e1a690a20746f6f6c755f33324e3758504247444f434c504b35554b34513552524b48524e1204426173681a1e7b22636f6d6d616e64223a226563686f2074776f203e3e2066696c65227d221f284261736820636f6d706c657465642077697468206e6f206f75747075742922400814100a31d3fbc6d79e59323f3a0f636c617564652d6f7075732d352d3642200a0f636c617564652d6f7075732d352d36120d0814100a31d3fbc6d79e59323f3abe0110011801222464386563373732642d393838342d346633612d396465622d3263363562653665623765372a6c0a2430316132643531622d656230372d373766322d623961382d66393631636636626630303312403032643565386166616637646639313661393534663866346532363732643830663937613633353932613533373064643439643237343863376439376538396218f4b103322466333266633065662d356532322d343566642d393532662d3036663766303864646431314236093bdf4f8d976e2e4011f4fdd47869ff9d4021560e2db21d25a34029b0726891ed445f403152b81e85eb512940393108ac1cdafd9440720a0a080a0466696c651002', 13, 1749, 0, '2022-01-02 06:35:00.505362+00', '2022-01-02 06:35:02.448625+00', '2022-01-02 06:35:06.410016+00');
INSERT INTO turnstead.runs VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 1, 'completed', 1, '\x0a49407468696e6b20412066696c652069732077616e7465642e0a4072756e206563686f206f6e65203e20636f6465782e7478740a40736179205772697474656e20627920636f6465782e620e0a056167656e741205636f646578', '\x0a115772697474656e20627920636f6465782e12115772697474656e20627920636f6465782e1a720a1f63616c6c5f4a485333464a4346424546485253354c5a4f463759424c33474412057368656c6c1a487b22636f6d6d616e64223a222f7573722f62696e2f62617368202d6320276563686f206f6e65203e20636f6465782e74787427222c22637764223a222f776f726b7370616365227d222a0814100a3a0d6770742d362e332d617374726142150a0d6770742d362e332d617374726112040814100a3abe0110011801222435303532326263622d303338652d346666352d623031372d3362613730633532333730342a6c0a2430316132643531632d363362352d376366392d386661642d326666366364343930313535124062386236613664666337623666663065636136623762633831393439333066303365326166643335373136386537333033306234343135363064613731373266188e9704322430316132643531632d353638302d376437302d623464362d356461363036343866646333422d090000000000001540116ce7fba9f19e924021508d976e928cb540293bdf4f8d97ee4f4031f853e3a59b441840720f0a0d0a09636f6465782e7478741001', 9, 1040, 0, '2022-01-02 06:35:30.500931+00', '2022-01-02 06:35:31.699907+00', '2022-01-02 06:35:37.288978+00');
INSERT INTO turnstead.runs VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 2, 'completed', 1, '\x0a0e507573682061206272616e63682e2a0062110a056167656e741208707265706172656492010d0a036669781206457874656e64', '\x0a286635323865343261633563343635613739373530333131356464613366333362646533373265613312286635323865343261633563343635613739373530333131356464613366333362646533373265613322003abe0110021803222439656638376461312d323562322d346465312d383633332d3835326530333034663361642a6c0a2430316132643531622d663434302d373530612d396139662d3834393566386235373762351240656362366136353564626663323839363930353932326264386537666462613233353730643363313863623036353734343665613236343235366130663636301898b703322466333266633065662d356532322d343566642d393532662d303666376630386464643131423609105839b4c8b62140115c8fc2f528848a4019105839b4c8b65040219eefa7c64bed944029736891ed7c0f474031068195438b6c1b40720082014f0a1e687474703a2f2f3132372e302e302e313a33393331312f6170702e67697412036669781a2866353238653432616335633436356137393735303331313564646133663333626465333732656133', 4, 329, 0, '2022-01-02 06:35:06.433974+00', '2022-01-02 06:35:07.363277+00', '2022-01-02 06:35:08.758345+00');


--
-- Data for Name: saved_turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: savepoints; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.savepoints VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', '01a2d51c-1b58-70b3-89b5-360b08e65c3a', '01a2d51c-0809-7845-89e6-a163f118a35f', '82c0a5a2-6b84-4aed-8bb4-8ad4787994ae', 6, '\x080110013001', '2022-01-02 06:35:18.754332+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', '01a2d51c-4923-7e43-b2b0-3028ef707c5d', '01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 'dde07198-daea-43f1-8afb-22c98af5b77a', 7, '\x080110013001', '2022-01-02 06:35:30.480014+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', '01a2d51c-7d56-7444-b55d-3b084c885894', '01a2d51c-63d6-7ae4-9469-83843d9cd555', 'fbcdf38d-1aa0-4b2a-9958-e46cf58584f6', 4, '\x080110013001', '2022-01-02 06:35:43.84804+00');
INSERT INTO turnstead.savepoints VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', '01a2d51c-bc77-7eb9-85d4-a9db8ee9c21a', '01a2d51c-a5cb-7314-98ef-d13bc9f7e076', '8466075b-b499-4ddc-84b6-dfecc1ae18fe', 5, '\x080110013001', '2022-01-02 06:36:00.013761+00');


--
-- Data for Name: schema_version; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.schema_version VALUES (9, true);


--
-- Data for Name: secrets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.secrets VALUES ('user-1', 'git', '{http://127.0.0.1:39311}', '\xa89fa184e327af8d', '\xc7fab6be3c04d017177715b236e3188cc874f25bfdeb6f2525bffcb16a5aec01901c26f2bc68a535d7', NULL, '2022-01-02 06:35:00.455451+00', '2022-01-02 06:35:00.455451+00');


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.sessions VALUES ('fb117d40-9e39-4b28-a21c-730220bb5e41', 'setup-cache-fb117d40-9e39-4b28-a21c-730220bb5e41', 'setup', '(setup)', 'user-1', '', NULL, 0, '2022-01-02 06:35:03.867152+00', '2022-01-02 06:35:03.867152+00', NULL);
INSERT INTO turnstead.sessions VALUES ('5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 'cloned', 'agent', 'prepared', 'user-1', '@run echo two >> file @say Extended.', NULL, 2, '2022-01-02 06:35:00.487432+00', '2022-01-02 06:35:06.433974+00', '\x0a610a1e687474703a2f2f3132372e302e302e313a33393331312f6170702e6769741a0367697422066465706c6f792a012e4a283938353563343163313430643138653964306637306663613535646230616535303865643430366152057472756e6b1001');
INSERT INTO turnstead.sessions VALUES ('383359ff-141a-4a8b-9fee-74ae0fc8b54d', 'claude', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 3, '2022-01-02 06:35:08.771878+00', '2022-01-02 06:35:23.891712+00', NULL);
INSERT INTO turnstead.sessions VALUES ('e3a442ce-fb6a-4c34-8e11-a1267804d282', 'claude-fork', 'agent', 'claude', 'user-1', '@think A file is wanted. @run echo one > claude.txt @say Written by claude.', NULL, 0, '2022-01-02 06:35:23.894202+00', '2022-01-02 06:35:23.897555+00', NULL);
INSERT INTO turnstead.sessions VALUES ('c52c662c-df47-42e5-8883-e6b3da27947e', 'claude-unfinished', 'agent', 'claude', 'user-1', '@run echo saved on the way > work.txt @hold claude-unfinished @status 400', NULL, 1, '2022-01-02 06:35:23.906215+00', '2022-01-02 06:35:23.907431+00', NULL);
INSERT INTO turnstead.sessions VALUES ('f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 'codex', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 3, '2022-01-02 06:35:30.500047+00', '2022-01-02 06:35:54.169173+00', NULL);
INSERT INTO turnstead.sessions VALUES ('41ee521f-2b59-4233-a3c8-9f444bba81d9', 'codex-fork', 'agent', 'codex', 'user-1', '@think A file is wanted. @run echo one > codex.txt @say Written by codex.', NULL, 0, '2022-01-02 06:35:54.17032+00', '2022-01-02 06:35:54.172927+00', NULL);
INSERT INTO turnstead.sessions VALUES ('88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', 'codex-unfinished', 'agent', 'codex', 'user-1', '@run echo saved on the way > work.txt @hold codex-unfinished @status 400', NULL, 1, '2022-01-02 06:35:54.206554+00', '2022-01-02 06:35:54.208347+00', NULL);
INSERT INTO turnstead.sessions VALUES ('d555108b-8de1-431d-8575-927a7d28e6d8', 'imported', 'agent', 'claude', 'user-1', 'find . -mindepth 1 -name .agno -prune -o -type d -printf ''%P %m\n'' -o -printf ''%P %y %m %n %s %T@ %l', NULL, 1, '2022-01-02 06:36:00.143201+00', '2022-01-02 06:36:00.165709+00', NULL);
INSERT INTO turnstead.sessions VALUES ('63361dd3-484d-41fe-a6ea-71d1f388a870', 'queued', 'agent', 'claude', 'user-1', '@say Never said.', NULL, 2, '2022-01-02 06:36:06.72274+00', '2022-01-02 06:36:06.739174+00', NULL);
INSERT INTO turnstead.sessions VALUES ('68cd30a8-bd8e-4003-8f2e-d0031cc54740', 'flow', 'workflow', 'flow', 'user-1', 'Go.', NULL, 2, '2022-01-02 06:36:01.411889+00', '2022-01-02 06:36:06.753846+00', NULL);


--
-- Data for Name: setup_caches; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.setup_caches VALUES ('fb117d40-9e39-4b28-a21c-730220bb5e41', 'user-1', '\xb95162900a475c29bd638c6533293a3aed77e87918098e3b45441c84017dfc5f', '\x0a08707265706172656412177475726e73746561642d73616e64626f783a7265706f731a477368613235363a3237366463303665353239643138346334383334623065393062386137393164656336393639316662663033636633326537653531303737646334363464366422300a1e687474703a2f2f3132372e302e302e313a33393331312f6170702e6769741a0367697422066465706c6f792a012e2a20e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855', 0, '2022-01-02 06:35:03.865748+00', '2022-01-02 06:35:03.865748+00');


--
-- Data for Name: spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: store; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.store VALUES ('223fa8ed-d7e9-5d2a-b0c1-b96edc194a1b', true);


--
-- Data for Name: tickets; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.tickets VALUES ('01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'JU6Z4SLFNBJSBHUDEEPBGD622O', '2022-01-02 06:35:00.473037+00', '2022-01-02 06:35:00.508521+00', '2022-01-02 06:35:00.505362+00', '2022-01-02 06:35:06.410193+00', '2022-01-02 06:35:06.410193+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51b-eb37-7df3-880b-da0b08b5047c', '5f3b56fc-6cff-4842-b4ac-7af7eae94dd5', 2, 'user-1', 'completed', false, 1, 1, 0, 0, '2WXCKK7X3MN2ONCTFBLDMCEJXO', '2022-01-02 06:35:06.425816+00', '2022-01-02 06:35:06.436096+00', '2022-01-02 06:35:06.433974+00', '2022-01-02 06:35:08.758401+00', '2022-01-02 06:35:08.758401+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51b-f45e-7d54-9d04-15232b1613d0', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'IP77KJLKRY2C4NRTGF2L6AGLAF', '2022-01-02 06:35:08.769918+00', '2022-01-02 06:35:08.775186+00', '2022-01-02 06:35:08.773028+00', '2022-01-02 06:35:13.790304+00', '2022-01-02 06:35:13.790304+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-0809-7845-89e6-a163f118a35f', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'LUILN3MPRNEHWGMEO7XOLV5D7G', '2022-01-02 06:35:13.802684+00', '2022-01-02 06:35:13.813455+00', '2022-01-02 06:35:13.811143+00', '2022-01-02 06:35:18.764847+00', '2022-01-02 06:35:18.764847+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-1b71-7121-8073-e497ab8f8cca', '383359ff-141a-4a8b-9fee-74ae0fc8b54d', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-claude', '2022-01-02 06:35:18.769211+00', '2022-01-02 06:35:18.786069+00', '2022-01-02 06:35:18.784727+00', '2022-01-02 06:35:23.872769+00', '2022-01-02 06:35:23.872769+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 'c52c662c-df47-42e5-8883-e6b3da27947e', 1, 'user-1', 'failed', false, 1, 1, 0, 0, '3WNMHXIMTPN3W2GCBR7JEPFJLQ', '2022-01-02 06:35:23.902099+00', '2022-01-02 06:35:23.908691+00', '2022-01-02 06:35:23.907431+00', '2022-01-02 06:35:30.488464+00', '2022-01-02 06:35:30.488464+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-4940-727e-8b17-97ab1157ce29', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 1, 'user-1', 'completed', false, 1, 1, 0, 0, '5CQ2RVCIP2DE6EAH5AAKXY5VIV', '2022-01-02 06:35:30.49701+00', '2022-01-02 06:35:30.501929+00', '2022-01-02 06:35:30.500931+00', '2022-01-02 06:35:37.289023+00', '2022-01-02 06:35:37.289023+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-63d6-7ae4-9469-83843d9cd555', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 2, 'user-1', 'failed', false, 1, 1, 0, 0, 'UGIVGZEK5NICYUDRGL2U3ZC3RL', '2022-01-02 06:35:37.303111+00', '2022-01-02 06:35:37.320161+00', '2022-01-02 06:35:37.31009+00', '2022-01-02 06:35:43.860405+00', '2022-01-02 06:35:43.860405+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 'f01c91bf-9423-4d73-b627-1f2fdc4a51d2', 3, 'user-1', 'completed', false, 1, 1, 0, 0, 'key-codex', '2022-01-02 06:35:43.874929+00', '2022-01-02 06:35:43.887205+00', '2022-01-02 06:35:43.885127+00', '2022-01-02 06:35:54.158683+00', '2022-01-02 06:35:54.158683+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-a5cb-7314-98ef-d13bc9f7e076', '88071c9a-0dc0-45e8-9f0c-32fc6f76fc75', 1, 'user-1', 'failed', false, 1, 1, 0, 0, '2OFVVWPWZGDPP54JKUTZHC3UON', '2022-01-02 06:35:54.191129+00', '2022-01-02 06:35:54.210796+00', '2022-01-02 06:35:54.208347+00', '2022-01-02 06:36:00.02129+00', '2022-01-02 06:36:00.02129+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-bd22-70da-b428-b55cb7635502', 'd555108b-8de1-431d-8575-927a7d28e6d8', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'M5LEECOQBXW63Z3KTWPAKGQOOP', '2022-01-02 06:36:00.163222+00', '2022-01-02 06:36:00.167733+00', '2022-01-02 06:36:00.165709+00', '2022-01-02 06:36:01.346413+00', '2022-01-02 06:36:01.346413+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-c200-7429-915d-cbdc35f603d4', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 1, 'user-1', 'completed', false, 1, 1, 0, 0, 'C3N2YSVB6Q6ZXLR37G4V4QH4DH', '2022-01-02 06:36:01.410712+00', '2022-01-02 06:36:01.414184+00', '2022-01-02 06:36:01.412693+00', '2022-01-02 06:36:06.626374+00', '2022-01-02 06:36:06.626374+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-d6a8-7205-9659-52b8426037c9', '63361dd3-484d-41fe-a6ea-71d1f388a870', 1, 'user-1', 'cancelled', false, 1, 1, 0, 0, '7TGLLXHU7WFAILSEZE5UUCTMMC', '2022-01-02 06:36:06.713954+00', NULL, '2022-01-02 06:36:06.727757+00', '2022-01-02 06:36:06.734136+00', '2022-01-02 06:36:06.734136+00', 0, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-d6d1-7644-bc62-e87d884f8d2c', '63361dd3-484d-41fe-a6ea-71d1f388a870', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'KRUWOCTT7SDLYUDRKKME4RTJQK', '2022-01-02 06:36:06.737858+00', NULL, '2022-01-02 06:36:06.739174+00', '2022-01-02 06:36:06.739214+00', NULL, 7, '');
INSERT INTO turnstead.tickets VALUES ('01a2d51c-d6da-7e62-9574-d11a9d26fbc3', '68cd30a8-bd8e-4003-8f2e-d0031cc54740', 2, 'user-1', 'pending', true, 1, 1, 0, 0, 'IR7Y7TJQDZJACATMQIQYYCYWSH', '2022-01-02 06:36:06.74763+00', NULL, '2022-01-02 06:36:06.753846+00', '2022-01-02 06:36:06.753916+00', NULL, 0, '');


--
-- Data for Name: turns; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: untidy_sessions; Type: TABLE DATA; Schema: turnstead; Owner: -
--



--
-- Data for Name: usage; Type: TABLE DATA; Schema: turnstead; Owner: -
--

INSERT INTO turnstead.usage VALUES ('d8ec772d-9884-4f3a-9deb-2c65be6eb7e7', '01a2d51b-d3f4-7192-933f-0b3e81bbcbc3', 'user-1', 'prepared', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 06:35:06.395865+00', 'cloned');
INSERT INTO turnstead.usage VALUES ('679e970d-3ad1-4199-9c17-7ac201d8fc0e', '01a2d51b-f45e-7d54-9d04-15232b1613d0', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 06:35:13.780857+00', 'claude');
INSERT INTO turnstead.usage VALUES ('82c0a5a2-6b84-4aed-8bb4-8ad4787994ae', '01a2d51c-0809-7845-89e6-a163f118a35f', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 06:35:18.757834+00', 'claude');
INSERT INTO turnstead.usage VALUES ('f9c9530d-9d76-4f2e-99f5-9fbe18fcd2c4', '01a2d51c-1b71-7121-8073-e497ab8f8cca', 'user-1', 'claude', 20, 10, 0, 0, 0, 0.00028000000000000003, '2022-01-02 06:35:23.84082+00', 'claude');
INSERT INTO turnstead.usage VALUES ('dde07198-daea-43f1-8afb-22c98af5b77a', '01a2d51c-2f7d-7cca-9978-46cedfc15b2b', 'user-1', 'claude', 10, 5, 0, 0, 0, 0.00014000000000000001, '2022-01-02 06:35:30.482622+00', 'claude-unfinished');
INSERT INTO turnstead.usage VALUES ('50522bcb-038e-4ff5-b017-3ba70c523704', '01a2d51c-4940-727e-8b17-97ab1157ce29', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 06:35:37.28263+00', 'codex');
INSERT INTO turnstead.usage VALUES ('fbcdf38d-1aa0-4b2a-9958-e46cf58584f6', '01a2d51c-63d6-7ae4-9469-83843d9cd555', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 06:35:43.851894+00', 'codex');
INSERT INTO turnstead.usage VALUES ('387be45f-79bb-42cc-8dda-6d3ac2158b06', '01a2d51c-7d82-70c0-bb1e-be94e4e02a63', 'user-1', 'codex', 20, 10, 0, 0, 0, 0, '2022-01-02 06:35:54.151202+00', 'codex');
INSERT INTO turnstead.usage VALUES ('8466075b-b499-4ddc-84b6-dfecc1ae18fe', '01a2d51c-a5cb-7314-98ef-d13bc9f7e076', 'user-1', 'codex', 10, 5, 0, 0, 0, 0, '2022-01-02 06:36:00.016288+00', 'codex-unfinished');
INSERT INTO turnstead.usage VALUES ('aac3e1d1-060c-46db-98a1-de22fee7f46f', '01a2d51c-c200-7429-915d-cbdc35f603d4', 'user-1', 'flow', 10, 5, 0, 0, 0, 0, '2022-01-02 06:36:06.613702+00', 'flow');


--
-- Data for Name: user_spending; Type: TABLE DATA; Schema: turnstead; Owner: -
--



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
-- Name: ended_logs_by_age; Type: INDEX; Schema: turnstead; Owner: -
--

CREATE INDEX ended_logs_by_age ON turnstead.ended_logs USING btree (ended_at);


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
-- Name: bindings note_untidy; Type: TRIGGER; Schema: turnstead; Owner: -
--

CREATE TRIGGER note_untidy AFTER UPDATE OF checkpoint_id ON turnstead.bindings FOR EACH ROW WHEN ((new.checkpoint_id IS DISTINCT FROM old.checkpoint_id)) EXECUTE FUNCTION turnstead.note_untidy();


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


