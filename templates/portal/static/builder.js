// Brings what the builder's slow pages say into the page at hand. Each works without it.
"use strict";
{
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);

  // Puts a page's result into `place`, and returns that page.
  async function load(place, address, options) {
    place.setAttribute("aria-busy", "true");
    try {
      let response, page;
      for (;;) {
        response = await fetch(address, options);
        page = new DOMParser().parseFromString(await response.text(), "text/html");
        if (response.status !== 202 && !page.getElementById("old-marks")) break;
        await new Promise((resolve) => setTimeout(resolve, 1000));
      }
      const result = page.getElementById("problem") ?? page.getElementById("result");
      if (result) place.replaceChildren(...result.childNodes);
      else place.textContent = page.querySelector("main").textContent;
      for (const own of all("[data-copy-to]", page)) byId(own.dataset.copyTo)?.replaceChildren(own.textContent);
      return page;
    } catch {
      place.textContent = "The server did not answer. Try again.";
    } finally {
      place.removeAttribute("aria-busy");
    }
  }

  function follow(link) {
    const place = byId(link.dataset.into);
    if ("toggles" in link.dataset && place.hasChildNodes()) return place.replaceChildren();
    if (place.hasAttribute("aria-busy")) return;
    place.textContent = "Working it out…";
    return load(place, link.href);
  }

  for (const link of all("a[data-into]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      follow(link);
    });
    if ("atOnce" in link.dataset) follow(link);
  }

  const auditAll = byId("audit-all");
  if (auditAll) {
    auditAll.hidden = false;
    auditAll.addEventListener("click", async () => {
      for (const link of all('a[data-into^="audit-"]')) await follow(link);
    });
  }

  // After a move, the same key moves the question on.
  const moved = byId(new URLSearchParams(location.search).get("moved"));
  (moved?.disabled ? moved.parentElement.querySelector("button:enabled") : moved)?.focus();

  byId("search")?.addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    for (const kind of all("[data-words]")) kind.hidden = !words.every((word) => kind.dataset.words.includes(word));
    for (const topic of all(".topic")) topic.hidden = !topic.querySelector("[data-words]:not([hidden])");
    byId("nothing").hidden = Boolean(document.querySelector(".topic:not([hidden])"));
  });

  for (const form of all("form[data-guard]")) {
    let isUnsaved = form.dataset.guard === "unsaved";
    form.addEventListener("input", () => (isUnsaved = true));
    addEventListener("submit", (event) => event.target === form && !event.defaultPrevented && (isUnsaved = false));
    form.querySelector("[data-discards]")?.addEventListener("click", () => (isUnsaved = false));
    addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
    // The rest of the page leads away, so it waits until what was typed here is saved.
    const reminder = form.querySelector("[data-unsaved]");
    if (reminder) {
      addEventListener("click", (event) => {
        const pressed = event.target.closest("main a:not([data-into]), main button:not([type=button])");
        if (!isUnsaved || !pressed || form.contains(pressed)) return;
        event.preventDefault();
        reminder.hidden = false;
        reminder.focus();
      });
    }
    // The browser cannot point at a field that is folded away.
    form.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
  }

  const question = byId("question");
  if (question) {
    let timer, isLoading, isOutdated;

    // One request at a time, so that an old preview never replaces a newer one.
    async function preview() {
      if (isLoading) return (isOutdated = true);
      [isLoading, isOutdated] = [true, false];
      const body = new URLSearchParams([...new FormData(question), ["do", "preview"]]);
      const page = await load(byId("result"), question.getAttribute("action"), { method: "POST", body });
      isLoading = false;
      if (isOutdated) return preview();
      for (const note of page ? all("[data-for]") : []) {
        const field = byId(note.dataset.for);
        note.textContent = page.getElementById(note.id)?.textContent ?? "";
        if (note.textContent) field.setAttribute("aria-invalid", "true");
        else field.removeAttribute("aria-invalid");
        if (note.textContent) field.closest("details")?.setAttribute("open", "");
      }
    }

    const isFilledIn = () => all("[required]", question).every((field) => field.value);
    question.addEventListener("input", () => {
      clearTimeout(timer);
      if (isFilledIn()) timer = setTimeout(preview, 300);
    });
    question.addEventListener("submit", (event) => {
      const action = event.submitter?.value;
      if (action !== "preview" && action !== "another") return;
      event.preventDefault();
      if (action === "another") question.elements.draw.value++;
      else byId("preview").scrollIntoView({ block: "nearest" });
      preview();
    });
    if (isFilledIn() && !byId("problem")) preview();
  }
}
