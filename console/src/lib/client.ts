import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { type InfiniteData, keepPreviousData, QueryClient, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Turnstead, TurnsteadError } from "turnstead";

import { currentToken, signOut } from "./credentials";
import { Store } from "./store";

/** False from a request that got no answer until the next that does. */
export const isConnected = new Store(true);

async function watchedFetch(...request: Parameters<typeof fetch>): Promise<Response> {
  try {
    const response = await fetch(...request);
    isConnected.set(response.status < 502 || response.status > 504);
    if (response.status === 401) {
      signOut();
    }
    return response;
  } catch (error) {
    if (!request[1]?.signal?.aborted) {
      isConnected.set(false);
    }
    throw error;
  }
}

const settings = { server: location.origin, token: currentToken, fetch: watchedFetch };

/** For what a person waits for. It outlasts a gateway's restart, and then gives up. */
export const client = new Turnstead({ ...settings, patienceMs: 20_000 });

/** For streams, which go on whenever the server is back. */
export const streams = new Turnstead({ ...settings, patienceMs: Infinity });

// The clients repeat what is worth repeating, and know by themselves whether the server can be reached.
export const queries = new QueryClient({ defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } } });

interface ReadOptions {
  enabled?: boolean;
  /** For what the feed does not tell of. */
  everyMs?: number;
  /** Another value makes it another query. */
  version?: number;
}

/** Reads from the API. The key of its query is the method's name and the request, by which the feed finds it. */
export function useCall<I extends DescMessage, O extends DescMessage>(method: DescMethodUnary<I, O>, request: MessageInitShape<I>, options: ReadOptions = {}) {
  return useQuery({
    queryKey: [method.name, request, options.version],
    queryFn: ({ signal }) => client.call(method, request, { signal }),
    enabled: options.enabled,
    refetchInterval: options.everyMs,
  });
}

/** Reads a list, a page at a time. While its filters change, the earlier items stay. */
export function usePages<I extends DescMessage, O extends DescMessage, Item>(
  method: DescMethodUnary<I, O>,
  request: MessageInitShape<I>,
  itemsOf: (page: MessageShape<O>) => Item[],
  options: ReadOptions = {},
) {
  return useInfiniteQuery({
    queryKey: [method.name, request, "pages"],
    queryFn: ({ signal, pageParam }) => client.call(method, { pageSize: 50, ...request, pageToken: pageParam }, { signal }),
    initialPageParam: "",
    getNextPageParam: (page) => (page as { nextPageToken?: string }).nextPageToken || undefined,
    select: (data: InfiniteData<MessageShape<O>>) => data.pages.flatMap(itemsOf),
    placeholderData: keepPreviousData,
    enabled: options.enabled,
    refetchInterval: options.everyMs,
  });
}

/** Makes changes: `act.mutate(() => client.call(...))`. All that is shown is read again afterwards. */
export function useAction() {
  return useMutation({ mutationFn: (change: () => Promise<unknown>) => change(), onSettled: () => void queries.invalidateQueries() });
}

export function reasonOf(error: unknown): string {
  return error instanceof TurnsteadError ? error.reason : "";
}

/** Has the browser save something that needs the token, and so cannot be a link. */
export function save(name: string, content: Blob): void {
  // Without a type of its own, the content can never be opened as a page of this origin.
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
