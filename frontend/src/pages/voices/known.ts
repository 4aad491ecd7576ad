import { answer, api } from "../../api";
import { useLoaded } from "../../ui/loading";

export function useVoices() {
  return useLoaded((signal) => answer(api.GET("/api/voices", { signal })), null);
}
