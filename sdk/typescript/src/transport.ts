import {
  type DescMessage,
  type DescMethod,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  fromJson,
  fromJsonString,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";

import { TurnsteadError } from "./errors.js";
import { Exchange } from "./exchange.js";
import { Retrier } from "./retry.js";
import { encode, type Request } from "./wire.js";

export interface ClientOptions {
  /** The gateway's URL. By default $TURNSTEAD_SERVER, or else http://127.0.0.1:7777. */
  server?: string;
  /** The shared key or a token, by default $TURNSTEAD_KEY. A function is asked before each request, so that a long watch can outlive a token. */
  token?: string | (() => string | Promise<string>);
  /** How long to keep trying to reach a gateway. By default two minutes, or ten seconds if none has answered yet. */
  patienceMs?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Ends the call. A run goes on. */
  signal?: AbortSignal;
  /** Takes the connection for dead once the server has sent nothing for this long. */
  silenceMs?: number;
}

/** These come as server-sent events, which the gateway keeps alive every ten seconds. */
const watches = ["WatchRun", "WatchFeed", "WatchPreviewLog", "WatchTerminal"];

/** For a watch, and for a wait that the server ends sooner. */
export const silenceMs = 60_000;

/** A newer server may send fields and kinds that this client does not know. */
const lenient = { ignoreUnknownFields: true };

const environment = (globalThis as { process?: { env?: Record<string, string | undefined> } }).process?.env ?? {};

/** Makes any call of the API. */
export class Transport {
  readonly #server: string;
  readonly #options: ClientOptions;
  #hasReached = false;

  constructor(options: ClientOptions = {}) {
    const server = (options.server || environment.TURNSTEAD_SERVER || "127.0.0.1:7777").trim();
    this.#server = new URL(server.includes("://") ? server : `http://${server}`).href.replace(/\/+$/, "");
    this.#options = options;
  }

  /** Calls a method, such as `api.RunService.method.getRun`. One that is safe to repeat outlasts a gateway's restart. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    options: CallOptions = {},
  ): Promise<MessageShape<O>> {
    return this.#request(method, encode(method, request), options, async (answer) => fromJsonString(method.output, await answer.text(), lenient));
  }

  /** Yields each page of a list. */
  async *pages<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    request: MessageInitShape<I>,
    options?: CallOptions,
  ): AsyncGenerator<MessageShape<O>> {
    for (;;) {
      const page = await this.call(method, request, options);
      const pageToken = (page as { nextPageToken?: string }).nextPageToken;
      yield page;
      if (!pageToken) {
        return;
      }
      request = { ...request, pageToken };
    }
  }

  /** Yields the messages of a stream. It does not reconnect. */
  async *stream<I extends DescMessage, O extends DescMessage>(
    method: DescMethodServerStreaming<I, O>,
    request: MessageInitShape<I>,
    options: CallOptions = {},
  ): AsyncGenerator<MessageShape<O>> {
    const answer = await this.#open(method, encode(method, request), options);
    try {
      for await (const message of answer.messages()) {
        yield fromJson(method.output, message, lenient);
      }
    } finally {
      answer.close();
    }
  }

  /** Calls one of the methods that give bytes: ExportWorkspace, ReadFile or DiffWorkspace. */
  download<I extends DescMessage>(method: DescMethodServerStreaming<I>, request: MessageInitShape<I>, options: CallOptions = {}): Promise<Blob> {
    return this.#request(method, encode(method, request), options, async (answer) => {
      const parts: BlobPart[] = [];
      for await (const chunk of answer.chunks()) {
        parts.push(chunk as BlobPart);
      }
      return new Blob(parts);
    });
  }

  /** Calls the method that takes bytes, which is ImportWorkspace. */
  upload<I extends DescMessage, O extends DescMessage>(
    method: DescMethod & { input: I; output: O },
    request: MessageInitShape<I>,
    body: Blob | BufferSource,
    options: CallOptions = {},
  ): Promise<MessageShape<O>> {
    const output: O = method.output;
    return this.#request(method, { ...encode(method, request), body }, options, async (answer) => fromJsonString(output, await answer.text(), lenient));
  }

  /** Yields the messages of a stream that open resumes whenever it is cut. An end counts only if isOver says so. */
  protected async *follow<T>(open: () => AsyncIterable<T>, isOver: () => Promise<boolean>, options: CallOptions): AsyncGenerator<T> {
    const retrier = this.#retrier(options);
    for (;;) {
      const opened = Date.now();
      let failure: unknown = new TurnsteadError("the stream keeps ending early: check the proxies before the gateway", "unavailable", true);
      try {
        for await (const message of open()) {
          retrier.reset();
          yield message;
        }
        if (await isOver()) {
          return;
        }
      } catch (error) {
        failure = error;
      }
      // A stream that was open for longer than it may be silent was healthy, even if it had no message.
      if (Date.now() - opened > 1.5 * silenceMs) {
        retrier.reset();
      }
      await retrier.waitOrThrow(failure);
    }
  }

  #retrier(options: CallOptions): Retrier {
    return new Retrier(() => this.#options.patienceMs ?? (this.#hasReached ? 120_000 : 10_000), options.signal);
  }

  async #request<T>(method: DescMethod, request: Request, options: CallOptions, read: (answer: Exchange) => Promise<T>): Promise<T> {
    const retrier = this.#retrier(options);
    for (;;) {
      let answer: Exchange | undefined;
      try {
        answer = await this.#open(method, request, options);
        return await read(answer);
      } catch (error) {
        if (!request.canRepeat) {
          throw error;
        }
        await retrier.waitOrThrow(error);
      } finally {
        answer?.close();
      }
    }
  }

  async #open(method: DescMethod, request: Request, options: CallOptions): Promise<Exchange> {
    const isWatch = watches.includes(method.name);
    const headers = new Headers(isWatch ? { accept: "text/event-stream" } : {});
    const source = this.#options.token ?? environment.TURNSTEAD_KEY ?? "";
    const token = (typeof source === "string" ? source : await source()).trim();
    if (token) {
      headers.set("authorization", `Bearer ${token}`);
    }
    if (typeof request.body === "string") {
      headers.set("content-type", "application/json");
    }
    const exchange = new Exchange(this.#server + request.target, options.silenceMs ?? (isWatch ? silenceMs : undefined), options.signal);
    try {
      await exchange.send(this.#options.fetch ?? fetch, { method: request.verb, headers, body: request.body }, () => (this.#hasReached = true));
    } catch (error) {
      exchange.close();
      throw error;
    }
    return exchange;
  }
}
