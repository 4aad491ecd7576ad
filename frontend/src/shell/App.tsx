/** Decides between the pages, the login and a server that does not answer. */
import { Unplug } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { readSession, type Schemas, session } from "../api";
import { texts } from "../texts";
import { Blank } from "../ui/Page";
import { reasonOf } from "../ui/reasons";
import { Login } from "./Login";
import { Shell } from "./Shell";
import "./shell.css";

const RETRY_MS = 5000;
const t = texts(
  { down: "Efir is not answering", waiting: "This page will open as soon as it does.", retry: "Try again" },
  { down: "Efir не відповідає", waiting: "Сторінка відкриється, щойно сервер відповість.", retry: "Спробувати ще раз" },
);

export function App() {
  // Outlives the session, so that a page with unsaved work stays under the login.
  const user = useRef<Schemas["Session"] | null>(null);
  const current = session.value;
  const isAnother = Boolean(current && user.current && current.name !== user.current.name);
  if (current && !isAnother) user.current = current;
  useEffect(() => {
    if (isAnother) location.reload();
  }, [isAnother]);

  if (current === undefined) return <Connecting />;
  if (isAnother) return null;
  return (
    <>
      {user.current && <Shell user={user.current} />}
      {!current && <Login expired={user.current?.name} />}
    </>
  );
}

function Connecting() {
  const [fault, setFault] = useState<unknown>();
  const connect = () => readSession().catch(setFault);
  useLayoutEffect(() => {
    connect();
    const timer = setInterval(connect, RETRY_MS);
    return () => clearInterval(timer);
  }, []);
  if (!fault) return null;
  return (
    <main class="unreachable" aria-live="assertive">
      <Blank icon={Unplug} title={t.down} text={`${reasonOf(fault)} ${t.waiting}`}>
        <button type="button" class="primary" onClick={connect}>
          {t.retry}
        </button>
      </Blank>
    </main>
  );
}
