import { FolderUp, Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { texts } from "../../texts";
import { toastFault } from "../../ui/toasts";
import { upload } from "./queue";

const t = texts({ files: "Upload files", folder: "Upload a folder" }, { files: "Додати файли", folder: "Додати теку" });

export function PickButton({ isFolder = false }) {
  const picker = useRef<HTMLInputElement>(null);
  function open() {
    if (!picker.current) return;
    picker.current.webkitdirectory = isFolder;
    picker.current.click();
  }
  function take(input: HTMLInputElement) {
    const files = [...(input.files ?? [])];
    input.value = ""; // so that the same file can be picked again
    (isFolder ? upload([], files) : upload(files)).catch(toastFault);
  }
  return (
    <>
      <button type="button" class={isFolder ? undefined : "primary"} onClick={open}>
        {isFolder ? <FolderUp /> : <Upload />} {isFolder ? t.folder : t.files}
      </button>
      <input ref={picker} type="file" multiple hidden onChange={(event) => take(event.currentTarget)} />
    </>
  );
}
