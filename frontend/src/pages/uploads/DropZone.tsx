/** Takes files and folders that are dropped anywhere in the window. */
import { CloudUpload } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { may } from "../../api";
import { texts } from "../../texts";
import { Blank } from "../../ui/Page";
import { toastFault } from "../../ui/toasts";
import { upload } from "./queue";
import "./uploads.css";

const t = texts(
  { drop: "Drop to transcribe", kinds: "Audio, video, or folders of them" },
  { drop: "Відпустіть, щоб розшифрувати", kinds: "Аудіо, відео або цілі теки" },
);

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) return [await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail))];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // A reader gives a hundred entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!entries.length) return files;
    for (const one of entries) files.push(...(await filesIn(one)));
  }
}

async function take({ items }: DataTransfer): Promise<void> {
  // The items cannot be read after the first await.
  const dropped = [...items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const chosen = dropped.flatMap(({ entry, file }) => (file && !entry?.isDirectory ? [file] : []));
  const found = await Promise.all(dropped.map(({ entry }) => (entry?.isDirectory ? filesIn(entry) : [])));
  await upload(chosen, found.flat());
}

export function DropZone() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    let depth = 0; // entering a child comes before leaving its parent
    function follow(event: DragEvent) {
      const transfer = event.dataTransfer;
      if (!transfer?.types.includes("Files")) return;
      // Otherwise the browser would open the file, or the editor would paste it.
      event.preventDefault();
      event.stopPropagation();
      if (event.type === "dragenter") depth++;
      if (event.type === "dragleave") depth = Math.max(0, depth - 1);
      if (event.type === "drop") depth = 0;
      setOver(depth > 0 && may("editor"));
      if (!may("editor")) transfer.dropEffect = "none";
      else if (event.type === "drop") take(transfer).catch(toastFault);
    }
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      addEventListener(type, follow, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  if (!isOver) return null;
  return (
    <div class="drop-zone">
      <Blank icon={CloudUpload} title={t.drop} text={t.kinds} />
    </div>
  );
}
