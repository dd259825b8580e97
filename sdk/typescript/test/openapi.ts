// A client that openapi-typescript has made from /openapi3.json, with no help from this package.
import createClient from "openapi-fetch";

import type { components, paths } from "./openapi3.js";

declare const process: { env: Record<string, string> };

const client = createClient<paths>({ baseUrl: process.env.TURNSTEAD_SERVER, headers: { authorization: `Bearer ${process.env.TURNSTEAD_KEY}` } });

const created = await client.POST("/v1/runs", { body: { agent_id: "coder", message: "@say hello", metadata: { team: "web", nested: { depth: 2 } } } });
const path = { run_id: created.data?.id ?? "" };
const watched = await client.GET("/v1/runs/{run_id}:watch", { params: { path }, parseAs: "text" });
const events = (watched.data ?? "").trim().split("\n").map((line) => JSON.parse(line).result as components["schemas"]["RunEvent"]);
const listed = await client.GET("/v1/runs", { params: { query: { metadata: { team: "web" }, statuses: ["RUN_STATUS_COMPLETED"] } } });
const missing = await client.GET("/v1/sessions/{session_id}", { params: { path: { session_id: "missing" } } });

console.log(JSON.stringify([events.at(-1)?.completed?.content, listed.data?.runs?.map((run) => run.metadata?.custom?.nested), missing.error?.details?.[0]?.reason]));
