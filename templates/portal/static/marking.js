// Marking by keyboard. The pages work without it.
"use strict";

const QUIET = 700; // In milliseconds. A press that comes sooner was meant for the last student.
const form = document.getElementById("mark");
const saved = document.querySelector("[data-saved]");

// A browser may keep a page for Back as it was left, with marks that have changed since.
addEventListener("pageshow", (event) => event.persisted && location.reload());

function stored(key, value) {
  try {
    if (value === undefined) return JSON.parse(sessionStorage.getItem(`marking ${key}`));
    if (value === null) sessionStorage.removeItem(`marking ${key}`);
    else sessionStorage.setItem(`marking ${key}`, JSON.stringify(value));
  } catch {
    return null; // Storage is off or full.
  }
}

if (saved && stored(saved.dataset.saved)?.isSent) stored(saved.dataset.saved, null);

const say = (id, words) => Object.assign(document.getElementById(id), { textContent: words, hidden: !words });

function press(target) {
  if (!target.matches("textarea, [type=text]")) return target.click();
  target.closest("details")?.setAttribute("open", "");
  target.focus();
  if (target.id === "score") target.select();
}

let proseUntil = 0; // The letters of a comment that is typed outside its field must not act as keys.

addEventListener("keydown", (event) => {
  const field = event.target;
  if (event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.key === "Enter") {
    const isOwn = field.matches("a, button, summary, .line input") || event.shiftKey;
    if (event.repeat && !event.shiftKey) return event.preventDefault();
    if (isOwn || !form) return;
    event.preventDefault();
    return document.getElementById("save").click();
  }
  if (event.ctrlKey || event.metaKey) return;
  const isTyping = field.matches("textarea, [type=text]");
  if (isTyping && event.key === "Escape") return document.getElementById("answer").focus();
  // Once a score is begun, only keys that decide nothing work in its field: "1 of 3" has an F.
  const isBegun = isTyping && field.selectionEnd - field.selectionStart < field.value.length;
  const isKeyInScore = field.id === "score" && (isBegun ? /^[cg=]$/i : /^[a-z=]$/i).test(event.key);
  if (isTyping && !isKeyInScore) return;
  // On a French keyboard, the row of digits gives other signs without Shift.
  const digit = /^Digit[1-9]$/.test(event.code) && !event.shiftKey ? event.code.at(-1) : "";
  const key = digit || event.key.toLowerCase();
  const target = [...document.querySelectorAll("[data-key]")].find((t) => t.dataset.key === key);
  const isProse = target ? performance.now() < proseUntil : /^\p{L}$/u.test(key);
  if (isProse && form && !isTyping) {
    proseUntil = performance.now() + QUIET;
    say("held", "Letters are keys here. To write a comment, press C first.");
  } else if (target) {
    event.preventDefault();
    if (!event.repeat) press(target);
  } else if (form && /^[\d.,/%]$/.test(event.key)) {
    if (!form.elements.line) return press(form.elements.score);
    event.preventDefault();
    form.dispatchEvent(new Event("stray"));
  }
});

if (form) {
  const { score, comment, seen, known } = form.elements;
  const lines = [...form.querySelectorAll("[name=line]")];
  const here = form.getAttribute("action");
  const ticked = () => lines.filter((line) => line.checked).map((line) => line.value);

  // What is typed survives reload and Back. A score is kept only while the item is as it was.
  const version = `${seen.value} ${known.value}`;
  const keep = (isSent) => stored(here, { version, isSent, score: score.value, comment: comment.value, lines: ticked(), group: form.elements.group?.checked });
  const draft = "isRefused" in form.dataset ? null : stored(here);
  if (draft && (draft.version === version || !draft.isSent)) comment.value = draft.comment;
  if (draft?.version === version) {
    score.value = draft.score;
    for (const line of lines) line.checked = draft.lines.includes(line.value);
    if (form.elements.group) form.elements.group.checked = draft.group ?? false;
  }
  if (document.getElementById("problem")) {
    // Reload and Back then show the item, and do not ask to send the refused form again.
    history.replaceState(null, "", here);
    if ("isRefused" in form.dataset) keep(false);
    document.querySelector(".line[data-is-refused] [name=worth]")?.focus();
  } else if (matchMedia("(min-width: 62rem)").matches) {
    if (lines.length) document.getElementById("answer").focus(); // Space and arrows then scroll it.
    else press(score);
  }

  // The server says what would be saved, so that a score is read in one place.
  let asked = 0;
  async function preview() {
    const own = ++asked;
    const query = new URLSearchParams({ score: score.value, lines: ticked().join(" ") });
    const reply = await fetch(`${here}/preview?${query}`).then((r) => r.json()).catch(() => null);
    if (own !== asked) return;
    say("to-be-saved", reply?.words ?? "").classList.toggle("refused", Boolean(reply?.is_refused));
    say("colleagues", reply?.colleagues ?? "");
  }
  if (draft) preview();
  setInterval(() => document.hidden || preview(), 30000);

  // Nothing is saved unseen: not by a second press, nor by digits that were meant as a score.
  let quietUntil = saved || "isRefused" in form.dataset ? performance.now() + QUIET : 0;
  let doubt = "";
  const numbering = lines.map((line) => line.value).join();
  const last = stored("numbering");
  if (saved && last && last !== ` ${numbering}` && !numbering.startsWith(`${last.trim()},`)) {
    doubt = lines.length ? "The lines are not those of the last item, and number keys tick them." : "This part has no lines, so digits are a score.";
    say("held", doubt);
  }
  stored("numbering", ` ${numbering}`);
  form.addEventListener("stray", () => say("held", (doubt = "Number keys tick lines. To type a score, press = first.")));

  form.addEventListener("input", ({ target }) => {
    if (target.name === "line") {
      score.value = "";
      target.closest("label").scrollIntoView({ block: "nearest" });
    }
    if (target === score && lines.length) doubt = "";
    say("held", doubt);
    quietUntil = 0;
    keep(false);
    if (target !== comment) preview();
  });

  form.addEventListener("submit", (event) => {
    if (performance.now() < quietUntil) {
      event.preventDefault();
      quietUntil = performance.now() + QUIET;
      return say("held", "That came too soon after the last one, so nothing was saved here.");
    }
    if (doubt && event.submitter?.id === "save") {
      event.preventDefault();
      say("held", `Not saved yet. ${doubt} Check the score, and save again.`);
      quietUntil = performance.now() + QUIET;
      return (doubt = "");
    }
    keep(true);
  });

  const solution = document.getElementById("solution");
  if (solution) {
    solution.open = Boolean(stored("solution"));
    solution.addEventListener("toggle", () => stored("solution", solution.open));
  }

  for (const picture of document.querySelectorAll(".picture")) {
    picture.addEventListener("click", () => {
      const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
      dialog.append(picture.firstElementChild.cloneNode());
      dialog.addEventListener("click", () => dialog.close());
      dialog.addEventListener("close", () => dialog.remove());
      document.body.appendChild(dialog).showModal();
    });
  }
}
