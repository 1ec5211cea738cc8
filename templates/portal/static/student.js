// Small helps on a student's pages. They work without it.
"use strict";

// Sending a notebook that will be refused could take the last minutes before the deadline.
const notebook = document.getElementById("notebook");
notebook?.addEventListener("change", () => {
  const size = notebook.files[0]?.size ?? 0;
  const isTooLarge = size > Number(notebook.dataset.largest);
  notebook.setCustomValidity(isTooLarge ? `It has ${(size / 2 ** 20).toFixed(1)} MB, which is too much.` : "");
  document.getElementById("shrinking").open = isTooLarge;
  notebook.reportValidity();
});

// A graph in words is for those who cannot use its picture, so it is folded.
for (const edges of document.querySelectorAll("figure:not(.aside) > .edges")) {
  const folded = document.createElement("details");
  edges.before(folded);
  folded.append(Object.assign(document.createElement("summary"), { textContent: "In words" }), edges);
}
