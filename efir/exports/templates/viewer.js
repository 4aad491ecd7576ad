// Plays the embedded audio, marks the word that is heard, and plays from a word that is clicked.
const audio = document.querySelector("audio");
const timesOf = (element) => element.dataset.ms.split(" ").map(Number);
const words = [...document.querySelectorAll("span[data-ms]")]
  .map((element) => ({ element, times: timesOf(element) }))
  .sort((one, other) => one.times[0] - other.times[0]);
const LINGER_MS = 300; // so that the mark does not blink between words
let heard;

function decoded(piece) {
  const text = atob(piece.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  piece.remove();
  return bytes;
}

function wordAt(ms) {
  let [low, high] = [0, words.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (words[middle].times[0] <= ms) low = middle + 1;
    else high = middle;
  }
  const word = words[low - 1];
  return word && ms < word.times[1] + LINGER_MS ? word.element : undefined;
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= audio.parentElement.offsetTop;
}

/** The page follows the audio, unless the reader has scrolled away from it. */
function mark(isSought) {
  const word = wordAt(Math.round(audio.currentTime * 1000));
  const isFollowed = isSought || (heard && word !== heard && isInView(heard));
  if (word && isFollowed && !isInView(word)) {
    word.scrollIntoView({ block: "center" });
  }
  heard?.classList.remove("heard");
  word?.classList.add("heard");
  heard = word ?? heard;
}

function follow() {
  mark(false);
  if (!audio.paused) requestAnimationFrame(follow);
}

const pieces = [...document.querySelectorAll("script[type='text/plain']")].map(decoded);
audio.src = URL.createObjectURL(new Blob(pieces.splice(0), { type: "audio/webm" }));
audio.addEventListener("play", follow);
audio.addEventListener("seeking", () => mark(true));

document.querySelector("main").addEventListener("click", ({ target }) => {
  if (!target.dataset.ms || !getSelection().isCollapsed) return;
  audio.currentTime = timesOf(target)[0] / 1000;
  audio.play().catch(() => {}); // a pause may come before the playing starts
});
document.addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target !== document.body) return;
  event.preventDefault();
  if (audio.paused) audio.play();
  else audio.pause();
});
document.body.classList.add("audible");
