/** The top bar, and the page that the address names. */
import { BookA, Library, Search, Users } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import type { Schemas } from "../api";
import { EditorPage } from "../editor/EditorPage";
import { address } from "../location";
import { ArchivePage } from "../pages/archive/ArchivePage";
import { LexiconPage } from "../pages/lexicon/LexiconPage";
import { SearchPage } from "../pages/search/SearchPage";
import { DropZone } from "../pages/uploads/DropZone";
import { UploadBadge } from "../pages/uploads/UploadList";
import { VoicesPage } from "../pages/voices/VoicesPage";
import { texts } from "../texts";
import { Toasts } from "../ui/toasts";
import { Logo } from "./Logo";
import { UserMenu } from "./UserMenu";

const t = texts(
  {
    skip: "Skip to content",
    sections: "Sections",
    archive: "Archive",
    search: "Search",
    lexicon: "Lexicon",
    voices: "Voices",
  },
  {
    skip: "Перейти до вмісту",
    sections: "Розділи",
    archive: "Архів",
    search: "Пошук",
    lexicon: "Словник",
    voices: "Голоси",
  },
);

const SECTIONS = [
  { path: "/", name: "archive", Icon: Library, Page: ArchivePage },
  { path: "/search", name: "search", Icon: Search, Page: SearchPage },
  { path: "/lexicon", name: "lexicon", Icon: BookA, Page: LexiconPage },
  { path: "/voices", name: "voices", Icon: Users, Page: VoicesPage },
] as const;

export function Shell({ user }: { user: Schemas["Session"] }) {
  const path = address.value.pathname;
  const id = Number(path.match(/^\/recordings\/(\d+)$/)?.[1] ?? Number.NaN);
  const isEditor = !Number.isNaN(id);
  const { Page } = SECTIONS.find((section) => section.path === path) ?? SECTIONS[0];

  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  useEffect(() => {
    // A page that has placed the focus itself keeps it.
    if (shownPath.current !== path && !main.current?.contains(document.activeElement)) {
      main.current?.focus({ preventScroll: true });
    }
    shownPath.current = path;
  }, [path]);

  return (
    <div class={isEditor ? "shell filled" : "shell"}>
      <header class="top-bar">
        <a class="skip-link button primary" href="#content">
          {t.skip}
        </a>
        <a class="home-link" href="/">
          <Logo />
        </a>
        <nav aria-label={t.sections}>
          {SECTIONS.map(({ path: href, name, Icon }) => (
            <a key={href} href={href} aria-current={href === path ? "page" : undefined}>
              <Icon />
              <span>{t[name]}</span>
            </a>
          ))}
        </nav>
        {path !== "/" && <UploadBadge />}
        <UserMenu user={user} />
      </header>
      <main ref={main} id="content" tabIndex={-1}>
        {isEditor ? <EditorPage key={id} id={id} /> : <Page />}
      </main>
      <DropZone />
      <Toasts />
    </div>
  );
}
