export { Turnstead } from "./client.js";
export { Content } from "./content.js";
export { RunError, TurnsteadError } from "./errors.js";
export * as api from "./gen/api.js";
export type * from "./gen/settings.js";
export type { Handlers, Verdict } from "./handlers.js";
export { Run } from "./run.js";
export { Session, type RunOptions, type SessionOptions } from "./session.js";
export type { CallOptions, ClientOptions } from "./transport.js";
