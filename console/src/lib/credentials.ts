import { Store } from "./store";

/** What the gateway tells the console of itself. */
export interface Settings {
  auth: "none" | "security_key" | "jwt";
  oidc?: Provider;
}

export interface Provider {
  issuer: string;
  clientId: string;
  scopes: string[];
  parameters: Record<string, string> | null;
}

export interface Credentials {
  token: string;
  /** Set for a provider's token that can be renewed. */
  renewal?: { provider: Provider; refreshToken: string; due: number };
}

const key = "turnstead.credentials";

/** Null while nobody is signed in. They last as long as the tab, unless the user has asked for more. */
export const credentials = new Store(JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null") as Credentials | null);

export function signIn(given: Credentials, storage: Storage = sessionStorage): void {
  storage.setItem(key, JSON.stringify(given));
  credentials.set(given);
}

export function signOut(): void {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
  credentials.set(null);
}

// Tabs that share a remembered token are signed out together.
addEventListener("storage", (event) => {
  if (event.key === key && event.newValue === null && event.oldValue === JSON.stringify(credentials.get())) {
    signOut();
  }
});

/** A refresh token may work only once, so all calls wait for one renewal. */
let renewing: Promise<void> | undefined;

export async function currentToken(): Promise<string> {
  const renewal = credentials.get()?.renewal;
  if (renewal && Date.now() > renewal.due) {
    // If this fails, the old token serves until the server refuses it.
    renewing ??= import("./oidc")
      .then((oidc) => oidc.renew(renewal.provider, renewal.refreshToken))
      .then((renewed) => {
        // The user may have signed out meanwhile.
        if (credentials.get()?.renewal === renewal) {
          signIn(renewed);
        }
      })
      .catch(() => undefined)
      .finally(() => (renewing = undefined));
    await renewing;
  }
  return credentials.get()?.token ?? "";
}
