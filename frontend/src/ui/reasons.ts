/** The server's messages, which are in English, as sentences for the user. tests/test_reasons.py ties them to it. */
import { language } from "../preferences";

const UKRAINIAN: [RegExp, string][] = [
  [/^not an audio or video file.*/, "це не аудіо- чи відеофайл, або його заголовок пошкоджено"],
  [/^no audio track$/, "у файлі немає звукової доріжки"],
  [/^no audio could be decoded$/, "не вдалося декодувати звук"],
  [/^no audio could be decoded: its codec.*/, "не вдалося декодувати звук: кодек не підтримується"],
  [/^the MP4 index.*/, "індекс MP4 (moov) відсутній або пошкоджений; імовірно, файл обірвано"],
  [/^is a playlist.*/, "це список відтворення; додайте файли, на які він посилається"],
  [/^the file is empty$/, "файл порожній"],
  [/^no such file$/, "файл не знайдено"],
  [/^cannot be read: no such file or directory$/i, "файл не знайдено"],
  [/^cannot be read: permission denied$/i, "немає прав на читання файлу"],
  [/^cannot be read: input\/output error$/i, "не вдалося прочитати файл: збій диска або мережі"],
  [/^cannot be read: (.*)/, "не вдалося прочитати файл: $1"],
  [/^is a folder, not a file$/, "це тека, а не файл"],
  [/^(?:is )?not a regular file$/, "це не звичайний файл"],
  [/^the header is damaged: a sample rate of (\S+) Hz.*/, "заголовок пошкоджено: частота дискретизації — $1 Гц"],
  [/^cannot convert audio of (\d+) channels at (\d+) Hz$/, "не вдалося перетворити звук (каналів: $1, $2 Гц)"],
  [/^no track (\d+): the file has .*/, "у файлі немає звукової доріжки $1"],
  [/^no channel (\d+): track (\d+) has .*/, "у доріжці $2 немає каналу $1"],
  [/^no progress in (\S+) s$/, "обробка зависла: жодного поступу за $1 с"],
  [/^it crashed the worker (.*)/, "на цьому файлі обробник аварійно зупинився $1"],
  [/^it brought its worker down in (\d+) attempts$/, "на цьому файлі обробник аварійно зупинявся; спроб: $1"],
  [/^the upload was cut short$/, "завантаження обірвалося"],
  [/^the file is gone or has changed.*/, "файл зник або змінився, поки чекав у черзі"],
  [/^the file changed while it was read$/, "файл змінився під час читання"],
  [/^the server's disk has no room.*/, "на диску сервера немає місця для цього файлу"],
  [/^cannot read the air time (.*?): .*/, "не вдалося розпізнати час ефіру $1; запишіть його так: 2022-02-24 05:30"],
  [/^the name or the password is wrong$/, "неправильне ім’я або пароль"],
  [/^too many failed logins; try again in (\d+).*/, "забагато невдалих спроб; повторіть через $1 хв"],
  [/^a star can only end a word.*/, "зірочка може стояти лише в кінці слова: мобіліз*"],
  [/^a prefix needs at least (\d+).*/, "перед зірочкою мають бути щонайменше $1 літери"],
  [/^a query needs a word.*/, "у запиті має бути хоча б одне слово без мінуса"],
  [/^a query can have at most (\d+) words and (\d+) .*/, "запит задовгий: слів може бути до $1, а знаків — до $2"],
  [/^brackets do not group.*/, "дужки не групують слів: АБО поєднує лише два сусідні"],
  [/^OR cannot .*/, "АБО не може стояти поруч зі словом із мінусом"],
  [/^(.*) is not a word or a phrase$/, "$1 — не слово й не словосполучення"],
  [/^a lexicon holds at most (\S+) terms.*/, "у словнику немає місця: найбільша кількість термінів — $1"],
  [/^(.*) looks like several terms.*/, "$1 схоже на кілька термінів; запишіть кожен з нового рядка"],
  [/^(.*) is not how a term sounds.*/, "$1: у вимові можуть бути лише літери й цифри"],
  [
    /^another voice is already named (.*); if they.*/,
    "голос з іменем $1 уже є; якщо це одна людина, об’єднайте голоси",
  ],
  [/^no voice is named (.*); a recording.*/, "немає голосу з іменем $1"],
  [/^(\d+) of (\d+) cues? faster than (\S+) characters a second, at/, "субтитрів, швидших за $3 зн./с: $1 із $2 —"],
  [/^(\d+) of (\d+) cues? shorter than (\d+) ms, at/, "субтитрів, коротших за $3 мс: $1 із $2 —"],
  [/^a teletext row holds (\d+) .*/, "рядок телетексту вміщує $1 знаків, тому рядки не довші за це"],
  [/^.*, so wrote /, "деяких знаків немає в цьому форматі, тому їх замінено: "],
  [/^the timecode passes midnight.*/, "таймкод переходить через північ; деякі програми не приймають таких STL"],
  [/^STL holds 25, .*/, "у STL буває лише 25, 29,97 або 30 кадрів на секунду; виберіть частоту кадрів"],
  [/^(.*) is not a timecode.*/, "$1 — не таймкод; запишіть його так: 10:00:00:00"],
  [/^there is no frame (\S+) at (\S+) .*/, "кадру $1 немає за частоти $2"],
  [/^the page has no audio: .*/, "на сторінці немає звуку: не вдалося прочитати файл запису"],
  [/^a \w+ holds at most (\d+) hours of audio.*/, "файл вміщує щонайбільше $1 год звуку; експортуйте без звуку"],
  [/^there is no utterance to train on$/, "немає жодного фрагмента для навчання"],
  [
    /^utterances left out: (\d+), the first at (\S+), for digits.*/,
    "пропущено фрагментів із цифрами чи знаками: $1, перший — $2; запишіть їх словами",
  ],
  [
    /^utterances left out: (\d+), the first at (\S+), for .*/,
    "пропущено фрагментів, непридатних для навчання: $1, перший — $2",
  ],
];

export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const known = language.value === "uk" && UKRAINIAN.find(([pattern]) => pattern.test(message));
  const text = known ? message.replace(...known) : message;
  return text.charAt(0).toUpperCase() + text.slice(1);
}
