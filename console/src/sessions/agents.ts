import type { JsonObject } from "@bufbuild/protobuf";
import { api } from "turnstead";

import { useAccess } from "../lib/access";
import { usePages } from "../lib/client";
import { parseJson } from "../lib/format";

/** The agents, teams and workflows that can be run. It has no data for a token that may not read them. */
export function useAgents() {
  const { canOn, caller } = useAccess();
  return usePages(api.AgentService.method.listAgents, { pageSize: 1000 }, (page) => page.agents, { enabled: canOn("read") && !caller.sessionId });
}

export function parseFactoryInput(text = ""): JsonObject | undefined {
  if (text.trim() === "") {
    return undefined;
  }
  const input = parseJson(text);
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new Error('the factory\'s input must be a JSON object, such as {"name": "value"}');
  }
  return input as JsonObject;
}
