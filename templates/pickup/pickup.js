"use strict";
const one = (selector) => document.querySelector(selector);
const utf8 = (text) => new TextEncoder().encode(text);
const unbase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const form = one("form"), section = one("section"), arrived = new Map();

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

function loads(name) {
  return new Promise((resolve) => {
    const script = document.createElement("script");
    // A cached copy may be from before the feedback came.
    script.src = `files/${name}.js?${Date.now()}`;
    script.onload = script.onerror = (event) => {
      script.remove();
      resolve(event.type === "load");
    };
    document.head.append(script);
  });
}

// Null if there is no such locker.
async function filesIn(name, secret) {
  await loads(name);
  if (!arrived.has(name)) return null;
  const text = arrived.get(name);
  arrived.delete(name);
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
  try {
    const files = await filesIn(...(await lockerOf(one("#id").value, one("#email").value)));
    if (files) show(files);
    else one((await loads("site")) ? "#unknown" : "#unreachable").hidden = false;
  } catch {
    one("#damaged").hidden = false;
  }
  one("#busy").textContent = "";
});

one("#done").addEventListener("click", () => show([]));
if (window.crypto && crypto.subtle) show([]);
else one("#insecure").hidden = false;
