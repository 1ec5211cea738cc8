"use strict";
const one = (selector) => document.querySelector(selector);
const utf8 = (text) => new TextEncoder().encode(text);
const unbase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const form = one("form"), section = one("section"), arrived = new Map();
const button = one("form button"), usualLabel = button.textContent;
const PATIENCE = 15000;
// Only fetch tells a missing file from a failed download. A page on a disk cannot use it, and
// neither can a course's own page whose policy does not allow it.
const canFetch = location.protocol !== "file:" && "fetches" in one("main").dataset;

// Each locker is a script that calls this.
window.pickup = (name, sealed) => arrived.set(name, sealed);

function folded(text) {
  const letters = text.normalize("NFKC").replace(/[\p{Z}\p{Cc}\p{Cf}]/gu, "");
  return letters.toLowerCase().toUpperCase().toLowerCase().normalize("NFKC");
}

async function lockerOf(id, email) {
  const { salt, iterations } = one("main").dataset;
  const typed = utf8(`${folded(id)}\n${folded(email)}`);
  const password = await crypto.subtle.importKey("raw", typed, "PBKDF2", false, ["deriveBits"]);
  const method = { name: "PBKDF2", hash: "SHA-512", salt: utf8(salt), iterations: +iterations };
  const secret = new Uint8Array(await crypto.subtle.deriveBits(method, password, 48 * 8));
  const name = Array.from(secret.slice(0, 16), (byte) => byte.toString(16).padStart(2, "0"));
  return [name.join(""), secret.slice(16)];
}

// It names the paragraph that explains it.
class Problem extends Error {}

// A cached copy may be from before the feedback came.
const addressOf = (name) => `files/${name}.js?${Date.now()}`;

// The file's text, or null if the server has none. A slow download goes on while it moves.
async function fetched(name) {
  const stop = new AbortController();
  let timer;
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stop.abort(), PATIENCE);
  };
  try {
    wait();
    const response = await fetch(addressOf(name), { signal: stop.signal });
    // Some hosts say 403 of a file that they do not have.
    if ([403, 404, 410].includes(response.status)) return null;
    if (!response.ok) throw new Error(response.statusText);
    const reader = response.body.getReader(), decoder = new TextDecoder();
    let text = "";
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      text += decoder.decode(piece.value, { stream: true });
      wait();
    }
    return text;
  } catch {
    throw new Problem(stop.signal.aborted ? "stalled" : "unreachable");
  } finally {
    clearTimeout(timer);
  }
}

function runs(name) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = addressOf(name);
    script.onload = script.onerror = (event) => {
      script.remove();
      resolve(event.type === "load");
    };
    setTimeout(() => reject(new Problem("stalled")), PATIENCE);
    document.head.append(script);
  });
}

// What a locker holds, or null if there is no such locker.
async function contentOf(name) {
  if (!canFetch) {
    arrived.delete(name);
    await runs(name);
    return arrived.get(name) ?? null;
  }
  const text = await fetched(name);
  // Some hosts answer with a page of their own for a file that they do not have.
  if (text === null || /^\s*</.test(text)) return null;
  const whole = text.match(/^pickup\("\w+","([^"]*)"\);/);
  if (!whole) throw new Problem("unreachable");
  return whole[1];
}

// If the file that every site has is missing too, the fault is not the student's.
async function isSiteThere() {
  return canFetch ? (await fetched("site"))?.startsWith("// The pickup site") : runs("site");
}

async function filesIn(name, secret) {
  const text = await contentOf(name);
  if (text === null) return null;
  const sealed = unbase64(text), method = { name: "AES-GCM", iv: sealed.slice(0, 12) };
  const key = await crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["decrypt"]);
  const plain = new Uint8Array(await crypto.subtle.decrypt(method, key, sealed.slice(12)));
  let start = plain.indexOf(10) + 1;
  const { next, files } = JSON.parse(new TextDecoder().decode(plain.slice(0, start)));
  if (!next) return files.map((file) => ({ ...file, content: plain.slice(start, (start += file.size)) }));
  const found = await filesIn(next[0], unbase64(next[1]));
  if (!found) throw new Error("An alias leads nowhere.");
  return found;
}

function row({ what, name, content }) {
  const item = document.getElementById(what).content.cloneNode(true);
  for (const link of item.querySelectorAll("a")) {
    const saves = link.hasAttribute("download");
    // Given another type, a browser may add to the notebook's name.
    const type = !saves ? "text/html" : what === "pdf" ? "application/pdf" : "application/octet-stream";
    link.href = URL.createObjectURL(new Blob([content], { type }));
    if (saves) link.download = name;
  }
  return item;
}

function show(files) {
  for (const link of section.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  one("ul").replaceChildren(...files.map(row));
  form.reset();
  form.hidden = files.length > 0;
  section.hidden = !form.hidden;
  one(form.hidden ? "h2" : "#id").focus();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (one("#busy").textContent) return;
  for (const problem of form.querySelectorAll(".problem")) problem.hidden = true;
  one("#busy").textContent = "Looking…";
  button.textContent = usualLabel;
  try {
    const files = await filesIn(...(await lockerOf(one("#id").value, one("#email").value)));
    if (!files) throw new Problem((await isSiteThere()) ? "unknown" : "unreachable");
    show(files);
  } catch (error) {
    const problem = error instanceof Problem ? error.message : "damaged";
    (one(`#${problem}`) ?? one("#unreachable")).hidden = false;
    if (problem !== "unknown") button.textContent = button.dataset.again ?? usualLabel;
  }
  one("#busy").textContent = "";
});

one("#done").addEventListener("click", () => show([]));
if (window.crypto && crypto.subtle) show([]);
else one("#insecure").hidden = false;
