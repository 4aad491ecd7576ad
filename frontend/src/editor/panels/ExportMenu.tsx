/** Downloads the text, after saving what has just been typed. */
import { Download } from "lucide-preact";
import { answer, api } from "../../api";
import { texts } from "../../texts";
import { useLoaded } from "../../ui/loading";
import { MenuButton } from "../../ui/MenuButton";
import { toastFault } from "../../ui/toasts";
import type { Desk } from "../desk";

const t = texts(
  { export: "Export", unsaved: "Some edits are not saved yet, and the file would lack them." },
  { export: "Експорт", unsaved: "Деякі правки ще не збережено, і у файлі їх не було б." },
);
const purposes = texts<Record<string, string>>(
  { txt: "Plain text", srt: "Subtitles", json: "All data", rttm: "Speaker turns", ctm: "Word times" },
  { txt: "Простий текст", srt: "Субтитри", json: "Усі дані", rttm: "Репліки мовців", ctm: "Час слів" },
);

async function download(desk: Desk, format: string) {
  await desk.autosave.now();
  if (desk.autosave.state.value !== "saved") throw new Error(t.unsaved);
  const href = `/api/recordings/${desk.id}/export?format=${format}`;
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

export function ExportMenu({ desk }: { desk: Desk }) {
  const status = useLoaded((signal) => answer(api.GET("/api/status", { signal })), null);
  return (
    <MenuButton
      class="primary"
      label={t.export}
      face={
        <>
          <Download />
          {t.export}
        </>
      }
    >
      {(close) =>
        status.data?.formats.map((format) => (
          <button key={format} type="button" onClick={() => [close(), download(desk, format).catch(toastFault)]}>
            {purposes[format]} <span class="aside">{format.toUpperCase()}</span>
          </button>
        ))
      }
    </MenuButton>
  );
}
