// Saving the form as it is typed. The browser keeps a change only until the server has it.
"use strict";

const PAUSE = 3000;
const PATIENCE = 2000;
const RETRY = 5000;
// With these, the same photo would be refused again.
const FINAL_REFUSALS = [400, 413, 500];

// Storage may be full or switched off. Its keys name no student, and differ for each.
class BrowserCopy {
  constructor(key) {
    this.prefix = `draft ${key} `;
  }

  entries() {
    try {
      const own = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
      return own.map((key) => [key.slice(this.prefix.length), JSON.parse(localStorage[key])]);
    } catch {
      return [];
    }
  }

  put(field, change) {
    try {
      localStorage.setItem(this.prefix + field, JSON.stringify(change));
    } catch {
      this.hasFailed = true;
    }
  }

  // Another tab may have put a later change there.
  remove(field, time) {
    const stored = Object.fromEntries(this.entries())[field];
    if (stored?.time <= time) localStorage.removeItem(this.prefix + field);
  }
}

class Draft {
  // For each field that the server does not have yet, when it was changed and what a form sends for it.
  unsaved = new Map();
  photos = [];
  turn = Promise.resolve();

  constructor(form) {
    this.form = form;
    this.storage = new BrowserCopy(form.dataset.key);
    this.times = Object.fromEntries([...form.querySelectorAll("[data-time-of]")].map((input) => [input.dataset.timeOf, Number(input.value)]));
    // The server read its clock when the page was asked for, which on a slow phone is long ago.
    const sinceRequest = performance.now() - performance.getEntriesByType("navigation")[0].requestStart;
    this.offset = Math.round(Number(form.dataset.now) + sinceRequest - Date.now());
    form.addEventListener("input", ({ target }) => target.type !== "file" && this.change(target.dataset.field ?? target.name));
    form.addEventListener("change", ({ target }) => target.type === "file" && this.choose(target));
    form.addEventListener("focusout", () => this.unsaved.size && this.saveIn(0));
    form.addEventListener("submit", (event) => this.handIn(event));
    // Coming back to the page, it also learns of what has happened elsewhere.
    addEventListener("focus", () => this.saveIn(0));
    addEventListener("online", () => this.saveIn(0));
    document.addEventListener("visibilitychange", () => this.unsaved.size && this.save());
    addEventListener("pageshow", (event) => event.persisted && this.reload());
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
    document.querySelector("[data-discard]")?.addEventListener("submit", (event) => this.discard(event));
    document.querySelector('form[action^="/out/"]').addEventListener("submit", (event) => this.signOut(event));
    for (const button of form.querySelectorAll("[data-put-back]")) {
      button.hidden = false;
      button.addEventListener("click", () => {
        this.fill(button.dataset.putBack, { [button.dataset.putBack]: button.previousElementSibling.textContent });
        this.change(button.dataset.putBack);
        button.parentElement.remove();
      });
    }
    this.restore();
  }

  get isAtRisk() {
    return this.photos.length > 0 || (this.unsaved.size > 0 && this.storage.hasFailed);
  }

  boxes(field) {
    return [...this.form.querySelectorAll(`[data-field="${field}"]`)];
  }

  values(field) {
    const ticked = this.boxes(field).filter((box) => box.checked).map((box) => [box.name, "on"]);
    return { [field]: this.form.elements[field].value, ...Object.fromEntries(ticked) };
  }

  fill(field, values) {
    this.form.elements[field].value = values[field];
    for (const box of this.boxes(field)) box.checked = box.name in values;
  }

  change(field) {
    const change = { time: Date.now() + this.offset, values: this.values(field) };
    this.times[field] = change.time;
    this.unsaved.set(field, change);
    this.storage.put(field, change);
    this.say("Saving your draft…");
    this.saveIn(PAUSE);
  }

  choose(input) {
    const part = input.closest("[data-part]");
    const refusal = part.querySelector("[data-refusal]");
    refusal.textContent = "";
    for (const file of input.files) {
      if (file.size <= Number(input.dataset.largest)) this.photos.push({ part, file });
      else refusal.append(`${file.name} is too large, and was not taken. `);
    }
    input.value = "";
    if (this.photos.length) this.say("Sending your photo…");
    this.save();
  }

  // What the server has got since is newer than this page knows how to merge, so it is asked.
  async restore() {
    let isBehind = false;
    for (const [field, change] of this.storage.entries().filter(([name]) => this.form.elements[name])) {
      this.unsaved.set(field, change);
      if (change.time < Math.max(this.times[field] ?? 0, this.form.dataset.lastAttempt)) {
        isBehind = true;
      } else {
        this.times[field] = change.time;
        this.fill(field, change.values);
      }
    }
    if (this.unsaved.size && !(await this.save()) && isBehind) this.reload();
  }

  reload() {
    location.replace(this.form.action);
  }

  saveIn(delay) {
    if (this.timer && delay) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), delay);
  }

  // One request at a time. It gives the reason why nothing can be handed in just now, if there is one.
  save() {
    clearTimeout(this.timer);
    this.timer = null;
    this.turn = this.turn.then(() => this.isLeaving ? "" : this.send());
    return this.turn;
  }

  async send() {
    const [sent, photo] = [new Map(this.unsaved), this.photos[0]];
    let response;
    try {
      // A short one outlives the page, as when the student closes it at once.
      const keepalive = !photo && JSON.stringify([...sent]).length < 15000;
      const signal = AbortSignal.timeout(photo ? 300000 : 30000);
      response = await fetch(this.form.dataset.draft, { method: "POST", body: this.body(sent, photo), keepalive, signal });
      if (response.ok) return this.saved(sent, photo, await response.json());
    } catch {
      return this.failed("There is no connection to the portal.");
    }
    if (response.status === 401 || response.status === 403) {
      return this.failed("You are no longer signed in. Open your personal link in another tab, and then reload this page.");
    }
    if (photo && FINAL_REFUSALS.includes(response.status)) {
      this.photos.shift();
      const remedy = response.status === 413 ? "It is too large: take it at a lower resolution." : "Try another picture.";
      const reason = `${photo.file.name} was not taken. ${remedy} `;
      photo.part.querySelector("[data-refusal]").append(reason);
      return (await this.send()) || reason;
    }
    const refusal = await response.json().catch(() => null);
    const reason = this.failed(refusal?.problems.join(" ") ?? "The portal could not save your draft.");
    return photo ? reason : ""; // Handing in may work all the same.
  }

  body(sent, photo) {
    const body = new FormData();
    const { proof, variant, attempts } = this.form.elements;
    body.set("proof", proof.value.slice(0, 32));
    body.set("variant", variant.value);
    body.set("attempts", attempts.value);
    for (const [field, { time, values }] of sent) {
      body.set(`${field}-typed`, time);
      for (const [name, value] of Object.entries(values)) body.set(name, value);
    }
    if (photo) body.set(`${photo.part.dataset.part}-photo`, photo.file);
    return body;
  }

  async saved(sent, photo, reply) {
    for (const [field, change] of sent) {
      if (this.unsaved.get(field) === change) this.unsaved.delete(field);
      this.storage.remove(field, change.time);
    }
    if (photo) {
      const name = photo.part.dataset.part;
      this.photos.shift();
      if (name in reply.photos) {
        photo.part.querySelector("[data-photos]").innerHTML = reply.photos[name];
        for (const [field, time] of Object.entries(reply.times)) if (field.startsWith(`${name}-photos-`)) this.times[field] = time;
      }
      photo.part.querySelector("[data-refusal]").append(reply.problems.map((text) => `${text} `).join(""));
    }
    this.warn("");
    const elsewhere = Object.keys(reply.times).filter((field) => reply.times[field] > (this.times[field] ?? 0));
    if (reply.attempts > Number(this.form.elements.attempts.value)) {
      this.tell(`Attempt ${reply.attempts} has come in since you opened this form. Its answers stay, except those that you change after it.`);
    } else if (!photo && reply.problems.length) {
      this.tell(reply.problems.join(" "));
    } else if (elsewhere.length) {
      const parts = new Set(elsewhere.map((field) => field.split("-")[0]));
      this.tell(`You have changed ${[...parts].join(", ")} in another tab or on another device.`);
    }
    // Work must not go in without a photo that the student takes to be part of it.
    const refusal = photo ? reply.problems.join(" ") : "";
    if (this.photos.length) return (await this.send()) || refusal;
    const differs = Object.keys(reply.times).length > 0;
    if (!this.unsaved.size) this.say(differs ? "Your draft is saved, but not handed in." : "Nothing counts until you hand it in.");
    return refusal;
  }

  failed(reason) {
    if (this.unsaved.size || this.photos.length) {
      this.say("Your draft is not saved on the server.");
      this.warn(`${reason} ${this.whereItIs}`);
    }
    this.saveIn(RETRY);
    return reason;
  }

  get whereItIs() {
    if (this.isAtRisk) return "Keep this page open, or your last changes will be lost.";
    return this.unsaved.size ? "What you typed is kept in this browser." : "Your draft is safe.";
  }

  async handIn(event) {
    if (event.defaultPrevented) return;
    event.preventDefault();
    if (this.isHandingIn) return;
    this.isHandingIn = true;
    // A slow server must not make the work late. Only a photo is worth waiting for.
    const patience = new Promise((resolve) => this.photos.length || setTimeout(resolve, PATIENCE));
    const forPhotos = this.photos.length ? this.turn : "";
    const reason = (await Promise.race([this.save(), patience])) || (await forPhotos);
    this.isHandingIn = false;
    if (reason) return this.warn(`Nothing was handed in. ${reason} ${this.whereItIs}`);
    for (const [field, value] of Object.entries(this.times)) {
      const name = `${field}-typed`;
      const input = this.form.elements[name] ?? this.form.appendChild(document.createElement("input"));
      Object.assign(input, { type: "hidden", name, value });
    }
    this.form.submit();
  }

  // Once the server has it all, nothing is left in a browser that others may use.
  async signOut(event) {
    event.preventDefault();
    await Promise.race([this.save(), new Promise((resolve) => setTimeout(resolve, PATIENCE))]);
    event.target.submit();
  }

  // After the question that portal.js asks, and after a save that is under way.
  discard(event) {
    const confirmed = (later) => {
      if (later.defaultPrevented) return;
      later.preventDefault();
      this.isLeaving = true;
      for (const [field] of this.storage.entries()) this.storage.remove(field, Infinity);
      this.turn.then(() => event.target.submit());
    };
    addEventListener("submit", confirmed, { once: true });
  }

  say(text) {
    document.getElementById("draft-status").textContent = text;
  }

  warn(text) {
    const alert = document.getElementById("unsaved");
    if (alert.textContent === text) return;
    Object.assign(alert, { textContent: text, hidden: !text });
    if (text) this.uncoverField();
  }

  tell(text) {
    const alert = document.getElementById("newer");
    if (alert.firstChild.textContent === text) return;
    alert.firstChild.textContent = text;
    alert.hidden = false;
    this.uncoverField();
  }

  // A message makes the bar at the bottom higher.
  uncoverField() {
    if (document.activeElement.matches("input[type=text]")) document.activeElement.scrollIntoView({ block: "nearest" });
  }
}

for (const form of document.querySelectorAll("form[data-draft]")) new Draft(form);
for (const warning of document.querySelectorAll("[data-draft-warning]")) {
  if (new BrowserCopy(warning.dataset.draftWarning).entries().length) warning.hidden = false;
}
