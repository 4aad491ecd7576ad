import { texts } from "../../texts";
import { Dialog } from "../../ui/Dialog";
import { actionNames, shownKeys } from "../shortcuts";

export const shortcutTexts = texts(
  { title: "Keyboard shortcuts", mac: "On a Mac, Alt is Option and Ctrl is Command." },
  { title: "Гарячі клавіші", mac: "На Mac замість Alt — Option, замість Ctrl — Command." },
);

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={shortcutTexts.title} onClose={onClose}>
      <dl class="shortcuts">
        {(Object.keys(actionNames) as (keyof typeof actionNames)[]).map((action) => (
          <div key={action}>
            <dt>{actionNames[action]}</dt>
            <dd>
              {shownKeys(action).map((keys) => (
                <kbd key={keys}>{keys}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
      <span class="muted">{shortcutTexts.mac}</span>
    </Dialog>
  );
}
