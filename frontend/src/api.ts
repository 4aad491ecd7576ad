/** The server's API, typed from its own description, and the session that calls are made in. */
import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import { author } from "./preferences";
import type { components, paths } from "./schema";
import { texts } from "./texts";

export type Schemas = components["schemas"];

const t = texts({ unreachable: "The server cannot be reached." }, { unreachable: "Немає зв’язку із сервером." });

/** Undefined until the server has answered; null while a login is needed. */
export const session = signal<Schemas["Session"] | null | undefined>(undefined);

/** A lapsed session keeps its role, so that the page under the login stays as it is. */
const lastRole = signal<Schemas["Session"]["role"]>("viewer");
session.subscribe((current) => {
  if (current) lastRole.value = current.role;
});

export function may(role: "editor" | "admin"): boolean {
  return lastRole.value === "admin" || lastRole.value === role;
}

/** For every request that changes something. */
export function credentials(): Record<string, string> {
  const name = author.peek().trim();
  return { "X-CSRF-Token": session.peek()?.csrf ?? "", ...(name && { "X-Efir-Author": encodeURIComponent(name) }) };
}

export class ApiError extends Error {
  /** The status is 0 if no answer came. */
  constructor(
    readonly status: number,
    detail?: string,
  ) {
    super(detail ?? t.unreachable);
  }
}

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    if (request.method === "GET") return;
    for (const [name, value] of Object.entries(credentials())) request.headers.set(name, value);
  },
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401) session.value = null;
    // A login in another tab changes the CSRF token.
    if (response.status === 403 && schemaPath !== "/api/session") await readSession();
    const body = await response.json().catch(() => ({}));
    throw new ApiError(response.status, body.detail);
  },
  onError: () => new ApiError(0),
});

/** A call's data. Any refusal has been thrown as an ApiError. */
export async function answer<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

export async function readSession(): Promise<void> {
  session.value = await answer(api.GET("/api/session"));
}
