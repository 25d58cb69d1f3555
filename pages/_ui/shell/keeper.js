// The browser's half of keeper.py. It asks the server for news, holds a link until every edit has been taken, changes
// page and saves files. Streamlit calls the function at the end with each answer; the rest lasts as long as the tab.

const POLL_MS = 1500;
const AT_REST_MS = 1200;
const FIELD_DELAY_MS = 500;
const ASK_AGAIN_MS = 5000;
const LONGEST_HOLD_MS = 30000;

function opensPageHere(click, link) {
  return link.origin === location.origin && !link.hash && !click.ctrlKey && !click.metaKey;
}

function start() {
  const keeper = { asked: 0, askedAt: 0, answered: 0, usedAt: 0, edited: false, held: null, leftAt: 0, saved: [] };

  keeper.ask = () => {
    const choosing = document.querySelector("[role=listbox]");
    const atRest = !keeper.held && !choosing && Date.now() - keeper.usedAt > AT_REST_MS;
    keeper.askedAt = Date.now();
    keeper.tell("question", { number: ++keeper.asked, atRest, saved: keeper.saved });
    // Streamlit sends the question on a timer, which runs just before this one.
    keeper.unsent = true;
    setTimeout(() => (keeper.unsent = false));
  };

  keeper.follow = () => {
    const { href } = keeper.held;
    const link = keeper.held.link.isConnected ? keeper.held.link : [...document.links].find((a) => a.href === href);
    keeper.held = null;
    document.body.style.cursor = "";
    keeper.edited = false;
    keeper.answered = keeper.asked;
    link?.click();
  };

  // A change of page discards whatever the server has not yet taken from the page before.
  const holdLink = (event, link) => {
    if (!keeper.edited && keeper.answered >= keeper.asked) {
      keeper.leftAt = Date.now();
      return;
    }
    event.preventDefault();
    event.stopPropagation();
    keeper.held = { link, href: link.href, since: Date.now() };
    document.body.style.cursor = "progress";
    document.activeElement?.blur();
    setTimeout(keeper.ask, 50);
  };

  const noticeUse = (event) => {
    keeper.usedAt = Date.now();
    const link = event.target.closest?.("a[href]");
    if (!link) {
      keeper.edited = true;
      // What is done while a question is unsent joins its message, which would then redraw the keeper alone.
      if (keeper.unsent) keeper.signal("draw_page", true);
    } else if (event.type === "click" && opensPageHere(event, link)) {
      holdLink(event, link);
    }
  };
  for (const type of ["pointerdown", "pointerup", "keydown", "input", "change", "click"]) {
    window.addEventListener(type, noticeUse, true);
  }
  window.addEventListener("popstate", () => (keeper.leftAt = Date.now()));

  setInterval(() => {
    const now = Date.now();
    const answered = keeper.answered >= keeper.asked;
    const lost = !answered && now - keeper.askedAt > ASK_AGAIN_MS;
    // A question carries the address of the page that asked it, and so would undo a change of page.
    const leaving = now - keeper.leftAt < LONGEST_HOLD_MS;
    // A field such as a slider sends its value a moment after its use, and could join a question unnoticed.
    const inUse = now - keeper.usedAt < FIELD_DELAY_MS;
    if (keeper.held && now - keeper.held.since > LONGEST_HOLD_MS) keeper.follow();
    else if ((keeper.polling || keeper.held || lost) && (answered || lost) && !leaving && !inUse) keeper.ask();
  }, POLL_MS);
  return keeper;
}

function save({ name, mime, content }) {
  const text = atob(content);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: mime }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export default function ({ data, setStateValue, setTriggerValue }) {
  const keeper = (window.fairdashKeeper ??= start());
  keeper.tell = setStateValue;
  keeper.signal = setTriggerValue;
  keeper.polling = data.polling;
  keeper.answered = Math.max(keeper.answered, data.answered);
  if (data.drawing !== keeper.drawing) keeper.leftAt = 0;
  keeper.drawing = data.drawing;

  const fresh = data.files.filter((file) => !keeper.saved.includes(file.id));
  fresh.forEach(save);
  keeper.saved.push(...fresh.map((file) => file.id));
  if (keeper.held && keeper.askedAt > keeper.held.since && keeper.answered >= keeper.asked) keeper.follow();
  if (data.destination && !keeper.held && !keeper.leftAt) {
    document.querySelector(`[data-testid=stSidebarNavLink][href$="/${data.destination}"]`).click();
  }
}
