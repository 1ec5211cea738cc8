// A link with `data-pages` shows those pictures over the page, beginning at its own.
"use strict";

function showPaper(link) {
  const dialog = Object.assign(document.createElement("dialog"), { className: "paper", tabIndex: -1, ariaLabel: "The scanned pages" });
  const close = Object.assign(document.createElement("button"), { className: "plain small", textContent: "Close" });
  const pages = link.dataset.pages.split(" ");
  const pictures = pages.map((src, place) => Object.assign(new Image(), { src, alt: `Page ${place + 1} of ${pages.length}` }));
  dialog.append(close, ...pictures);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  dialog.focus(); // The arrows then scroll it.
  const own = pictures[pages.indexOf(link.getAttribute("href"))];
  if (!own) return;
  // The box that was cut out comes into view, with the working above it.
  const [, , , bottom, , height] = new URL(link.querySelector("img")?.src ?? link.href).searchParams.get("cut")?.split(",") ?? [];
  const below = height ? (own.offsetHeight * bottom) / height - 0.8 * dialog.clientHeight : 0;
  dialog.scrollTop = own.offsetTop + Math.max(below, 0);
}

addEventListener("click", (event) => {
  const link = event.target.closest("[data-opens-paper]") ? document.querySelector("[data-pages]") : event.target.closest("[data-pages]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  showPaper(link);
});
