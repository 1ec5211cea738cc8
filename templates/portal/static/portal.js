// What every page shares. Each page works without it.
"use strict";

// A refused form comes back with its reason, which has to be seen and heard first.
document.getElementById("problem")?.focus();

// On a phone, the tab of this page may be beyond the edge.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;

// A button that cannot be undone says what it will do, and asks.
addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The second half of a double click can land on the next page, and must press nothing there.
addEventListener("click", (event) => {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true, once: true });
