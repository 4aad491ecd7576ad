/** One recording's text on the server. */
import { answer, api, type Schemas } from "../api";

const PATIENCE_MS = 30_000;
const KEEPALIVE_BYTES = 60_000; // browsers refuse a larger body that is to outlive its page

export interface Link {
  draft(version?: Schemas["Version"]): Promise<Schemas["Draft"]>;
  changes(since: Schemas["Version"]): Promise<Schemas["Changes"]>;
  save(body: Schemas["Save"]): Promise<Schemas["Changes"]>;
}

export function linkTo(id: number): Link {
  const path = { id };
  const signal = () => AbortSignal.timeout(PATIENCE_MS);
  return {
    draft: (query) => answer(api.GET("/api/recordings/{id}/transcript", { params: { path, query } })),
    changes: (query) => answer(api.GET("/api/recordings/{id}/changes", { params: { path, query }, signal: signal() })),
    save(body) {
      const keepalive = new Blob([JSON.stringify(body)]).size < KEEPALIVE_BYTES;
      return answer(api.POST("/api/recordings/{id}/edits", { params: { path }, body, keepalive, signal: signal() }));
    },
  };
}
