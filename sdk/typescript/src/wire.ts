import { create, type DescMessage, type DescMethod, type JsonObject, type MessageInitShape, toJson } from "@bufbuild/protobuf";

import { TurnsteadError } from "./errors.js";
import { routes } from "./gen/routes.js";

/** A call in its REST form. */
export interface Request {
  verb: string;
  /** The path with its query. */
  target: string;
  body?: BodyInit;
  /** Whether sending it twice does no more than sending it once. */
  canRepeat: boolean;
}

/** These change something, but nothing more when they are repeated. */
const idempotent = ["CancelRun", "InterruptRun", "ContinueRun", "PutSecret", "StartPreview", "DeleteTerminal"];

export function randomId(): string {
  // crypto.randomUUID is missing on a page without TLS.
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Puts each field where the method's route has it. A request that takes an idempotency key gets one. */
export function encode(method: DescMethod, init: MessageInitShape<DescMessage>): Request {
  const route = routes[method.name];
  if (!route) {
    throw new TypeError(`${method.name} is no method of Turnstead's API`);
  }
  const [verb, template, bodyField] = route;
  const fields = toJson(method.input, create(method.input, init), { useProtoFieldName: true }) as JsonObject;
  const hasKey = "idempotencyKey" in method.input.field;
  if (hasKey) {
    fields.idempotency_key ??= randomId();
  }
  const isNumberedWrite = method.name === "WriteTerminal" && (fields.offset !== undefined || fields.data === undefined);
  const canRepeat = verb === "GET" || hasKey || isNumberedWrite || idempotent.includes(method.name);
  const path = template.replace(/\{([\w.]+)\}/g, (_, name: string) => takeSegment(fields, name));
  if (bodyField === "*") {
    return { verb, target: path, body: JSON.stringify(fields), canRepeat };
  }
  const { [bodyField]: body, ...rest } = fields;
  // The route for a diff has the fields of its comparison at the top.
  const query = toQuery(method.name === "DiffWorkspace" ? ((rest.comparison as JsonObject | undefined) ?? {}) : rest);
  return { verb, target: query ? `${path}?${query}` : path, body: bodyField ? JSON.stringify(body ?? {}) : undefined, canRepeat };
}

/** Removes a field such as `session.id`, and returns it as a part of a path. */
function takeSegment(fields: JsonObject, name: string): string {
  const [first = "", inner] = name.split(".");
  if (inner) {
    return takeSegment((fields[first] as JsonObject | undefined) ?? {}, inner);
  }
  const value = String((fields[first] as string | number | undefined) ?? "");
  delete fields[first];
  // Only a version may be left out: 0 is the current one.
  if (first === "version") {
    return value || "0";
  }
  if (["", ".", ".."].includes(value)) {
    throw new TurnsteadError(`${first} cannot be "${value}": give an id`, "invalid_argument", false);
  }
  return encodeURIComponent(value);
}

function toQuery(fields: JsonObject): string {
  const query = new URLSearchParams();
  const add = (name: string, value: unknown): void => {
    if (Array.isArray(value)) {
      value.forEach((item) => add(name, item));
    } else if (typeof value === "object" && value) {
      for (const [key, inner] of Object.entries(value)) {
        add(name === "metadata" ? `${name}[${key}]` : `${name}.${key}`, inner);
      }
    } else if (name === "update_mask") {
      // JSON has a mask's names in camel case, and a query has them as they are.
      query.append(name, String(value).replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
    } else {
      query.append(name, String(value));
    }
  };
  Object.entries(fields).forEach(([name, value]) => add(name, value));
  return query.toString();
}
