import type { JsonValue } from "@bufbuild/protobuf";

import { errorFromResponse, errorFromStatus, type Status, TurnsteadError } from "./errors.js";

/** One HTTP request and its answer. A connection that fails, or stays silent, ends it with the reason `unavailable`. */
export class Exchange {
  readonly #abort = new AbortController();
  readonly #forwardAbort = () => this.#abort.abort();
  #reader?: ReadableStreamDefaultReader<Uint8Array>;

  constructor(
    private readonly url: string,
    /** How long the server may send nothing. */
    private readonly silenceMs: number | undefined,
    private readonly signal: AbortSignal | undefined,
  ) {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", this.#forwardAbort);
  }

  /** Throws the answer's error, if it is one. onAnswer is called once any server has answered. */
  async send(fetcher: typeof fetch, init: RequestInit, onAnswer: () => void): Promise<void> {
    const response = await this.#guard(fetcher(this.url, { ...init, signal: this.#abort.signal }));
    onAnswer();
    this.#reader = response.body?.getReader();
    if (!response.ok) {
      throw errorFromResponse(response, await this.text());
    }
  }

  close(): void {
    this.signal?.removeEventListener("abort", this.#forwardAbort);
    this.#abort.abort();
  }

  async *chunks(): AsyncGenerator<Uint8Array> {
    while (this.#reader) {
      const { done, value } = await this.#guard(this.#reader.read());
      if (done) {
        return;
      }
      yield value;
    }
  }

  async text(): Promise<string> {
    const decoder = new TextDecoder();
    let text = "";
    for await (const chunk of this.chunks()) {
      text += decoder.decode(chunk, { stream: true });
    }
    return text;
  }

  /** Yields the messages of a stream, which comes as server-sent events or as JSON lines. */
  async *messages(): AsyncGenerator<JsonValue> {
    let isError = false;
    for await (const line of this.#lines()) {
      if (line.startsWith("event: ")) {
        isError = line === "event: error";
      } else if (line.startsWith("data: ")) {
        const data = JSON.parse(line.slice("data: ".length)) as JsonValue;
        if (isError) {
          throw errorFromStatus(data as Status);
        }
        yield data;
      } else if (line.startsWith("{")) {
        const { result, error } = JSON.parse(line) as { result: JsonValue; error?: Status };
        if (error) {
          throw errorFromStatus(error);
        }
        yield result;
      }
    }
  }

  /** Drops a last line that has no end, since that was cut. */
  async *#lines(): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    let unfinished = "";
    for await (const chunk of this.chunks()) {
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  }

  async #guard<T>(step: Promise<T>): Promise<T> {
    const giveUp = () => this.#abort.abort(new Error("it has gone silent"));
    const timer = this.silenceMs === undefined ? undefined : setTimeout(giveUp, this.silenceMs);
    try {
      return await step;
    } catch (cause) {
      this.signal?.throwIfAborted();
      // Node puts the telling error inside its own.
      const detail = (((cause as Error).cause ?? cause) as Error).message;
      throw new TurnsteadError(`no gateway answers at ${new URL(this.url).origin} (${detail})`, "unavailable", true, { cause });
    } finally {
      clearTimeout(timer);
    }
  }
}
