import { type Run, RunStatus } from "./gen/turnstead/v1/run_pb.js";

/** A call that the server has refused, or that has not reached it. */
export class TurnsteadError extends Error {
  override name = "TurnsteadError";

  constructor(
    message: string,
    /** A stable name, such as `queue_full`. It is `unavailable` if no gateway has answered. */
    readonly reason: string,
    /** Whether the same request may succeed later. */
    readonly retryable: boolean,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A run that has not completed. The reason is that of its failure, or `cancelled`, or `paused`. */
export class RunError extends TurnsteadError {
  override name = "RunError";

  constructor(readonly run: Run) {
    const { message, reason, retryable } = causeOf(run);
    super(`run ${run.id}: ${message}`, reason, retryable);
  }
}

function causeOf(run: Run): { message: string; reason: string; retryable: boolean } {
  if (run.status !== RunStatus.PAUSED) {
    return run.failure ?? { message: "it was cancelled", reason: "cancelled", retryable: false };
  }
  const names = run.awaitingApproval.map((call) => call.name).join(", ");
  return { message: `it is paused for ${names}: give it a handler for that, or call decide`, reason: "paused", retryable: false };
}

/** The JSON of the API's errors. */
export interface Status {
  code?: number;
  message?: string;
  details?: { reason?: string; metadata?: { retryable?: string } }[];
}

/** gRPC's codes for a call that a stopping service has cut: cancelled, unknown, internal and unavailable. */
const cutCodes = [1, 2, 13, 14];

export function errorFromStatus(status: Status): TurnsteadError {
  const info = status.details?.find((detail) => detail.reason);
  const message = status.message ?? "the server gave no cause";
  if (info?.reason) {
    return new TurnsteadError(message, info.reason, info.metadata?.retryable === "true");
  }
  const wasCut = cutCodes.includes(status.code ?? 0);
  return new TurnsteadError(message, wasCut ? "unavailable" : "unknown", wasCut);
}

/** Reads an answer that is not a success. A proxy's is not in the API's form. */
export function errorFromResponse(response: Response, body: string): TurnsteadError {
  try {
    const status = JSON.parse(body) as Status;
    if (typeof status.code === "number") {
      return errorFromStatus(status);
    }
  } catch {
    // It is not JSON.
  }
  const isDown = response.status >= 502 && response.status <= 504;
  const message = `${response.url} answered ${response.status}, and not as a Turnstead gateway does: ${body.slice(0, 200)}`;
  return new TurnsteadError(message, isDown ? "unavailable" : "unknown", isDown);
}

export function hasReason(error: unknown, ...reasons: string[]): error is TurnsteadError {
  return error instanceof TurnsteadError && reasons.includes(error.reason);
}
