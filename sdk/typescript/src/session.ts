import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";

import type { Turnstead } from "./client.js";
import * as api from "./gen/api.js";
import type { Handlers } from "./handlers.js";
import { Run } from "./run.js";
import { Terminal } from "./terminal.js";
import type { CallOptions } from "./transport.js";
import { randomId } from "./wire.js";

const runs = api.RunService.method;
const workspaces = api.WorkspaceService.method;

/** The fields of a request, but for those that the session sets. */
type Fields<Schema extends DescMessage> = Omit<MessageInitShape<Schema>, "$typeName" | "$unknown" | "sessionId">;

export interface SessionOptions extends Handlers {
  /** By default a new one. */
  id?: string;
  userId?: string;
  /** The repository that is cloned before the first turn, or just its URL. */
  source?: string | MessageInitShape<typeof api.SourceSchema>;
}

/** Further fields of a run, such as `attachments`, `outputSchema` or `model`. */
export type RunOptions = Omit<Fields<typeof api.CreateRunRequestSchema>, "agentId" | "message">;

/** A handle for one session: a workspace and a conversation, whose runs take turns. */
export class Session {
  readonly id: string;

  constructor(
    readonly client: Turnstead,
    readonly agentId: string,
    private readonly options: SessionOptions,
  ) {
    this.id = options.id || randomId();
  }

  /** Queues a run, and returns at once. */
  async submit(message: string, fields: RunOptions = {}, options?: CallOptions): Promise<Run> {
    const { source, userId } = this.options;
    const request = { userId, source: typeof source === "string" ? { gitUrl: source } : source, ...fields };
    const run = await this.client.call(runs.createRun, { ...request, agentId: this.agentId, sessionId: this.id, message }, options);
    return this.attach(run.id);
  }

  /** Queues a run, and returns it once it has completed. Otherwise it throws a RunError. */
  async run(message: string, fields?: RunOptions, options?: CallOptions): Promise<api.Run> {
    return (await this.submit(message, fields, options)).result(options);
  }

  /** Runs a shell command in the workspace. An exit code other than 0 is no error. */
  exec(script: string, options?: CallOptions): Promise<api.Run> {
    return this.run("", { command: { script } }, options);
  }

  /** Returns a handle, with this session's handlers, for one of its runs. */
  attach(runId: string): Run {
    return new Run(this.client, runId, this.options);
  }

  /** Returns the session as it is now, with its status, last run and cost. */
  get(options?: CallOptions): Promise<api.Session> {
    return this.client.call(api.SessionService.method.getSession, { sessionId: this.id }, options);
  }

  /** Returns a patch. By default it has all changes since the clone or the import. */
  async diff(comparison: MessageInitShape<typeof api.ComparisonSchema> = {}, options?: CallOptions): Promise<string> {
    return (await this.client.download(workspaces.diffWorkspace, { sessionId: this.id, comparison }, options)).text();
  }

  readFile(path: string, options?: CallOptions): Promise<Blob> {
    return this.client.download(workspaces.readFile, { sessionId: this.id, path }, options);
  }

  /** Makes a tar, tar.gz or zip archive the workspace. */
  importWorkspace(archive: Blob | BufferSource, fields: Fields<typeof api.ImportWorkspaceRequestSchema> = {}, options?: CallOptions): Promise<api.ImportWorkspaceResponse> {
    const request = { agentId: this.agentId, userId: this.options.userId, ...fields, sessionId: this.id };
    return this.client.upload(workspaces.importWorkspace, request, archive, options);
  }

  /** Returns the workspace as a tar. */
  exportWorkspace(fields: Fields<typeof api.ExportWorkspaceRequestSchema> = {}, options?: CallOptions): Promise<Blob> {
    return this.client.download(workspaces.exportWorkspace, { ...fields, sessionId: this.id }, options);
  }

  /** Commits and pushes the work, and may open a pull request. It returns once that is done. */
  async push(fields: Fields<typeof api.PushBranchRequestSchema>, options?: CallOptions): Promise<api.Pushed | undefined> {
    const run = await this.client.call(runs.pushBranch, { ...fields, sessionId: this.id }, options);
    return (await this.attach(run.id).result(options)).pushed;
  }

  /** Starts a new session from this one's files and conversation. It has the same handlers. */
  async fork(fields: Fields<typeof api.ForkSessionRequestSchema> = {}, options?: CallOptions): Promise<Session> {
    const fork = await this.client.call(workspaces.forkSession, { ...fields, sessionId: this.id }, options);
    return new Session(this.client, fork.agentId, { ...this.options, id: fork.id, source: undefined });
  }

  /** Starts one of the sandbox's previews on this session's files, or finds it. Its `url` can be opened at once. */
  preview(fields: Fields<typeof api.StartPreviewRequestSchema> = {}, options?: CallOptions): Promise<api.Preview> {
    return this.client.call(api.PreviewService.method.startPreview, { ...fields, sessionId: this.id }, options);
  }

  /** Starts a shell on a copy of this session's files. Its changes are not saved. */
  async openTerminal(fields: Fields<typeof api.CreateTerminalRequestSchema> = {}, options?: CallOptions): Promise<Terminal> {
    return new Terminal(this.client, await this.client.call(api.PreviewService.method.createTerminal, { ...fields, sessionId: this.id }, options));
  }

  /** Returns a short-lived token that allows only this session, which must exist, for a browser. */
  async createToken(fields: Fields<typeof api.CreateSessionTokenRequestSchema> = {}, options?: CallOptions): Promise<string> {
    return (await this.client.call(api.SessionService.method.createSessionToken, { ...fields, sessionId: this.id }, options)).token;
  }

  /** Stops the session's runs, and deletes it. */
  async delete(options?: CallOptions): Promise<void> {
    await this.client.call(api.SessionService.method.deleteSession, { sessionId: this.id }, options);
  }
}
