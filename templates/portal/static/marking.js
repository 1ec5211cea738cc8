"use strict";

for (const field of document.querySelectorAll("[data-keys]")) {
  field.addEventListener("keydown", (event) => {
    const target = [...document.querySelectorAll("[data-key]")].find((t) => t.dataset.key === event.key.toLowerCase());
    if (target && !field.value && !(event.repeat || event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      target.click();
    }
  });
}
