import { ChevronDown, CircleUser, CodeXml, LogOut } from "lucide-preact";
import { api, type Schemas } from "../api";
import { author, theme } from "../preferences";
import { texts } from "../texts";
import { Segments } from "../ui/fields";
import { MenuButton } from "../ui/MenuButton";
import { toastFault } from "../ui/toasts";
import { LanguageSwitch } from "./LanguageSwitch";

const t = texts(
  {
    settings: "Settings",
    language: "Language",
    theme: "Theme",
    system: "System",
    light: "Light",
    dark: "Dark",
    author: "Your name, for the edit history",
    reference: "API reference",
    logOut: "Log out",
    viewer: "Viewer",
    editor: "Editor",
    admin: "Administrator",
  },
  {
    settings: "Налаштування",
    language: "Мова",
    theme: "Тема",
    system: "Системна",
    light: "Світла",
    dark: "Темна",
    author: "Ваше ім’я для історії правок",
    reference: "Довідник API",
    logOut: "Вийти",
    viewer: "Читач",
    editor: "Редактор",
    admin: "Адміністратор",
  },
);

async function logOut() {
  await api.DELETE("/api/session");
  // Loading anew leaves nothing of the archive in the document.
  location.assign("/");
}

export function UserMenu({ user }: { user: Schemas["Session"] }) {
  const name = user.login ? user.name : author.value.trim();
  const face = (
    <>
      <CircleUser />
      <span class="clipped">{name || t.settings}</span>
      <ChevronDown />
    </>
  );
  return (
    <MenuButton class="quiet user-button" label={name ? `${t.settings}: ${name}` : t.settings} face={face}>
      {() => (
        <>
          <div class="user-settings">
            {user.login && (
              <p>
                <b class="clipped">{user.name}</b> <span class="badge">{t[user.role]}</span>
              </p>
            )}
            <div class="field">
              {t.language}
              <LanguageSwitch />
            </div>
            <div class="field">
              {t.theme}
              <Segments
                label={t.theme}
                options={[
                  ["system", t.system],
                  ["light", t.light],
                  ["dark", t.dark],
                ]}
                value={theme.value}
                onChange={(chosen) => {
                  theme.value = chosen;
                }}
              />
            </div>
            {!user.login && (
              <label class="field">
                {t.author}
                <input
                  value={author.value}
                  maxLength={60}
                  autocomplete="name"
                  onInput={(event) => {
                    author.value = event.currentTarget.value;
                  }}
                />
              </label>
            )}
          </div>
          <hr />
          <a href="/docs" target="_blank" rel="noopener">
            <CodeXml /> {t.reference}
          </a>
          {user.login && (
            <button type="button" onClick={() => logOut().catch(toastFault)}>
              <LogOut /> {t.logOut}
            </button>
          )}
        </>
      )}
    </MenuButton>
  );
}
