// Practice: the search, drafts, and a word on what is too wide. The pages work without it.
"use strict";

{
  // "d separation", "dseparation" and "d-separation" all find the same.
  const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}\s]/gu, "");

  function search(box) {
    const words = plain(box.value).split(/\s+/).filter(Boolean);
    const found = new Set();
    for (const group of document.querySelectorAll("[data-group]")) {
      for (const entry of group.querySelectorAll("li")) {
        const text = plain(`${entry.textContent} ${entry.dataset.words}`);
        entry.hidden = !words.every((word) => text.includes(word));
        if (!entry.hidden) found.add(entry.querySelector("a").textContent);
      }
      group.hidden = !group.querySelector("li:not([hidden])");
    }
    for (const block of document.querySelectorAll("#for-assignments, #for-assignments details")) {
      block.hidden = !block.querySelector("[data-group]:not([hidden])");
      if (words.length && block.matches("details")) block.open = true;
    }
    const count = found.size ? `${found.size} ${found.size === 1 ? "kind" : "kinds"} found.` : "Nothing found. Try fewer words.";
    document.getElementById("found").textContent = words.length ? count : "";
  }

  // What has been typed since the server last heard of it outlives a reload of this tab.
  function keepDraft(form) {
    const fields = () => [...new FormData(form)].filter(([name]) => name !== "proof");
    const draft = JSON.parse(sessionStorage.getItem(location.pathname));
    for (const [name, text] of draft?.saved === form.dataset.saved ? draft.fields : []) {
      const field = form.elements[name];
      if (!field) continue;
      field.value = text;
      field.dispatchEvent?.(new Event("input"));
    }
    form.addEventListener("input", () => {
      sessionStorage.setItem(location.pathname, JSON.stringify({ saved: form.dataset.saved, fields: fields() }));
    });
  }

  // A phone shows no scroll bar.
  function sayWhatScrolls() {
    document.querySelectorAll(".more").forEach((note) => note.remove());
    for (const box of document.querySelectorAll(".scroll, .equation")) {
      if (box.scrollWidth <= box.clientWidth + 1) continue;
      const note = Object.assign(document.createElement("p"), { className: "hint more" });
      note.textContent = "Scroll sideways for the rest →";
      box.prepend(note);
    }
  }

  const box = document.getElementById("search");
  if (box) {
    box.parentElement.hidden = false;
    box.addEventListener("input", () => search(box));
    addEventListener("pageshow", () => search(box));
  }
  sayWhatScrolls();
  addEventListener("resize", sayWhatScrolls);
  document.querySelectorAll("form[data-saved]").forEach(keepDraft);
}
