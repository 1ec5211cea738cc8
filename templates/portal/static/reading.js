// Reading papers by keyboard. The page works without it.
"use strict";

const QUIET = 700; // In milliseconds. An Enter that comes sooner was meant for the last screen.
const form = document.getElementById("reading");

// A browser may keep a page for Back as it was left, with readings that have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

addEventListener("keydown", (event) => {
  if (!event.altKey || event.ctrlKey || event.code !== "KeyU") return;
  event.preventDefault();
  if (!event.repeat) document.getElementById("undo")?.click();
});

function stored(key, value) {
  try {
    if (value === undefined) return JSON.parse(sessionStorage.getItem(key));
    if (value === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    return null; // Storage is off or full.
  }
}

class Box {
  constructor(card) {
    const field = (name) => card.querySelector(`[name^="${name} "]`);
    Object.assign(this, { card, text: field("text"), confirmed: field("confirmed"), asWritten: field("as-written"), echo: card.querySelector(".echo") });
    this.heard = this.text.value; // The text that the echo is about.
    // What is typed survives reload and Back, but only while the box is as it was.
    this.key = `reading ${card.dataset.box} ${field("seen").value} ${field("known").value}`;
    field("was").remove(); // The tick alone now says what is saved.
    const draft = "isRefused" in form.dataset ? null : stored(this.key);
    if (draft) {
      [this.text.value, this.confirmed.checked, this.asWritten.checked] = draft;
      this.listen();
    } else if ("isRefused" in form.dataset) this.keep();
    this.text.addEventListener("focus", () => this.text.select());
    this.text.addEventListener("input", () => {
      this.confirmed.checked = Boolean(this.text.value.trim());
      this.asWritten.checked = false;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.listen(), 400);
    });
    this.asWritten.addEventListener("input", () => (this.confirmed.checked = this.asWritten.checked));
    card.addEventListener("input", () => this.keep());
    this.confirmed.tabIndex = -1;
    for (const link of card.querySelectorAll(".cutting")) link.tabIndex = -1;
  }

  get isUnreadable() {
    return this.heard === this.text.value && this.text.hasAttribute("aria-invalid") && !this.asWritten.checked;
  }

  keep() {
    stored(this.key, [this.text.value, this.confirmed.checked, this.asWritten.checked]);
    tally();
  }

  say(text, words, isReadable) {
    this.heard = text;
    this.echo.textContent = words;
    if (isReadable) this.text.removeAttribute("aria-invalid");
    else this.text.setAttribute("aria-invalid", "true");
    if (this.isUnreadable) this.confirmed.checked = false;
    this.keep();
  }

  // The server says how a text is understood, so that an answer is read in one place.
  async listen() {
    clearTimeout(this.timer);
    const text = this.text.value;
    if (text === this.heard) return;
    const query = new URLSearchParams({ box: this.card.dataset.box, code: form.dataset.code, text });
    const reply = await fetch(`${form.dataset.echo}?${query}`).then((r) => r.json()).catch(() => null);
    if (text === this.text.value) this.say(text, reply?.words ?? "", reply?.is_readable ?? true);
  }

  confirm(isAsWritten) {
    if (!this.text.value.trim()) {
      return "isUnread" in this.card.dataset ? this.say(this.text.value, "Type what is written, or - if there is no answer.", false) : this.moveOn();
    }
    if ([...this.card.querySelectorAll("img")].some((picture) => !picture.naturalWidth)) return tally("Its picture has not come. Wait, or reload the page.");
    this.asWritten.checked ||= isAsWritten;
    if (this.isUnreadable) return this.text.select();
    this.confirmed.checked = true;
    this.keep();
    this.listen();
    this.moveOn();
  }

  // It does not wait for the echo, or the keys of a quick typist would land in this box.
  moveOn() {
    const next = boxes[boxes.indexOf(this) + 1];
    if (next) next.focus();
    else finish();
  }

  focus() {
    this.text.focus({ preventScroll: true });
    this.card.scrollIntoView({ block: "nearest" });
  }
}

const boxes = [];

function tally(words = "") {
  const unreadable = boxes.filter((box) => box.isUnreadable).length;
  const done = `${boxes.filter((box) => box.confirmed.checked).length} of ${boxes.length} confirmed.`;
  document.getElementById("tally").textContent = `${done}${unreadable ? ` ${unreadable} cannot be understood.` : ""} ${words}`;
}

async function finish() {
  await Promise.all(boxes.map((box) => box.listen()));
  const unreadable = boxes.find((box) => box.isUnreadable && box.text.value.trim());
  if (unreadable) unreadable.focus();
  else form.requestSubmit();
}

if (form) {
  for (const card of form.querySelectorAll("[data-box]")) boxes.push(new Box(card));
  const begun = performance.now();
  let hasTyped = false;
  tally();
  // Reload and Back then show the boxes, and do not ask to send the refused form again.
  if ("isRefused" in form.dataset) history.replaceState(null, "", form.getAttribute("action"));
  // A proposal that cannot be understood waits for its turn, as readers type in the boxes' order.
  const troubled = boxes.find((box) => box.card.querySelector(".trouble") || ("isRefused" in form.dataset && box.isUnreadable));
  (troubled ?? boxes.find((box) => !box.confirmed.checked && "isUnread" in box.card.dataset) ?? boxes[0])?.focus();

  form.addEventListener("input", () => (hasTyped = true));
  form.addEventListener("keydown", (event) => {
    const place = boxes.findIndex((box) => box.card.contains(event.target));
    if (place < 0 || event.isComposing || event.altKey || event.target.matches("a")) return;
    if (!["Enter", "ArrowDown", "ArrowUp", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowUp") boxes[place - 1]?.focus();
    else if (event.key === "ArrowDown") (boxes[place + 1] ?? document.getElementById("save")).focus();
    else if (event.repeat) return;
    else if (event.key === "Escape") boxes[place].card.querySelector(".cutting")?.click();
    else if (event.ctrlKey || event.metaKey) form.requestSubmit();
    else if (hasTyped || performance.now() - begun > QUIET) boxes[place].confirm(event.shiftKey);
  });
  // A second Enter after the last box must not send the form anew.
  let sent = -Infinity;
  form.addEventListener("submit", (event) => {
    if (performance.now() - sent < QUIET) event.preventDefault();
    else sent = performance.now();
  });
}
