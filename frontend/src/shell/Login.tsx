import { useLayoutEffect, useRef } from "preact/hooks";
import { answer, api, session } from "../api";
import { texts } from "../texts";
import { useSubmission } from "../ui/forms";
import { Fault } from "../ui/Page";
import { LanguageSwitch } from "./LanguageSwitch";
import { Logo } from "./Logo";

const t = texts(
  {
    logIn: "Log in",
    about: "The broadcast archive, in text.",
    ended: "Your session has ended",
    kept: "Log in again to carry on where you were.",
    name: "Name",
    password: "Password",
  },
  {
    logIn: "Увійти",
    about: "Архів ефірів у тексті.",
    ended: "Сеанс завершився",
    kept: "Увійдіть знову, щоб продовжити з того самого місця.",
    name: "Ім’я",
    password: "Пароль",
  },
);

/** Modal, so that it lies over any dialog of the page. `expired` is whose session has ended. */
export function Login({ expired }: { expired?: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const show = () => dialog.current?.showModal();
  useLayoutEffect(() => {
    const shown = dialog.current;
    show();
    return () => shown?.close();
  }, []);
  const { submit, fault, isBusy } = useSubmission(async (field) => {
    const body = { name: field("name"), password: field("password") };
    session.value = await answer(api.POST("/api/session", { body }));
  });
  return (
    <dialog
      ref={dialog}
      class={expired ? "dialog login" : "dialog login alone"}
      aria-labelledby="login-title"
      onCancel={(event) => event.preventDefault()}
      onClose={show} // browsers let a second Escape through
      onKeyDown={(event) => event.stopPropagation()} // the shortcuts of the page beneath must not hear a password
    >
      <form onSubmit={submit}>
        <Logo />
        <div>
          <h1 id="login-title">{expired ? t.ended : t.logIn}</h1>
          <p class="muted">{expired ? t.kept : t.about}</p>
        </div>
        <label class="field">
          {t.name}
          <input name="name" defaultValue={expired} autocomplete="username" autocapitalize="none" required />
        </label>
        <label class="field">
          {t.password}
          <input
            name="password"
            type="password"
            autocomplete="current-password"
            autofocus={Boolean(expired)}
            required
          />
        </label>
        <Fault error={fault} />
        <button type="submit" class="primary" aria-busy={isBusy}>
          {t.logIn}
        </button>
        <LanguageSwitch />
      </form>
    </dialog>
  );
}
