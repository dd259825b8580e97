import { hasReason } from "./errors.js";

const firstPauseMs = 50;
const maxPauseMs = 2000;

/** Paces one series of failed calls. */
export class Retrier {
  #pauseMs = firstPauseMs;
  #since?: number;

  constructor(
    private readonly patienceMs: () => number,
    private readonly signal?: AbortSignal,
  ) {}

  /** Starts a new series. */
  reset(): void {
    this.#pauseMs = firstPauseMs;
    this.#since = undefined;
  }

  /** Waits if the call should be made again, and otherwise throws its error. */
  async waitOrThrow(error: unknown): Promise<void> {
    this.#since ??= Date.now();
    if (!hasReason(error, "unavailable", "overloaded") || Date.now() - this.#since >= this.patienceMs()) {
      throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, (this.#pauseMs * (1 + Math.random())) / 2));
    this.#pauseMs = Math.min(2 * this.#pauseMs, maxPauseMs);
    this.signal?.throwIfAborted();
  }
}
