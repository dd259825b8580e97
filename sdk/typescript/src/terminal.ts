import type { Turnstead } from "./client.js";
import { hasReason } from "./errors.js";
import * as api from "./gen/api.js";
import type { CallOptions } from "./transport.js";

const previews = api.PreviewService.method;
const maxWrite = 32 << 10;

/** A shell on a copy of a session's files. It outlasts the restart of any service, and loses and repeats nothing. */
export class Terminal {
  readonly #names: { sessionId: string; terminalId: string };
  #written = 0n;
  /** Each write waits for the one before, so that keys stay in order though their caller does not wait. */
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly client: Turnstead,
    readonly info: api.Terminal,
  ) {
    this.#names = { sessionId: info.sessionId, terminalId: info.id };
  }

  /** Yields what the terminal shows, from its start. The last piece has the exit code. The shell ends a minute after this was last being read. */
  output(options?: CallOptions): AsyncGenerator<api.TerminalOutput> {
    return this.client.watchTerminal(this.info.sessionId, this.info.id, options);
  }

  /** Types keys, of which "\r" is Enter and "\x03" Ctrl-C. It waits for the shell to start. */
  write(keys: string | Uint8Array, options?: CallOptions): Promise<void> {
    const bytes = typeof keys === "string" ? new TextEncoder().encode(keys) : keys;
    const send = async () => {
      for (let at = 0; at < bytes.length; at += maxWrite) {
        const data = bytes.subarray(at, at + maxWrite);
        await this.client.call(previews.writeTerminal, { ...this.#names, data, offset: this.#written }, options);
        this.#written += BigInt(data.length);
      }
    };
    const done = this.#lastWrite.then(send, send);
    this.#lastWrite = done;
    return done;
  }

  async resize(columns: number, rows: number, options?: CallOptions): Promise<void> {
    await this.client.call(previews.writeTerminal, { ...this.#names, columns, rows }, options);
  }

  /** Ends the shell, and removes its computer. */
  async close(options?: CallOptions): Promise<void> {
    try {
      await this.client.call(previews.deleteTerminal, this.#names, options);
    } catch (error) {
      if (!hasReason(error, "preview_not_found")) {
        throw error;
      }
    }
  }
}
