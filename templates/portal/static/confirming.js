// Confirming whose papers are, by keyboard. The page works without it.
"use strict";

{
  const form = document.getElementById("confirming");
  const ticks = [...(form?.querySelectorAll("[type=checkbox]") ?? [])];
  form?.addEventListener("keydown", (event) => {
    const place = ticks.indexOf(event.target);
    if (place < 0 || !["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "ArrowUp") ticks[place - 1]?.focus();
    else if (event.key === "ArrowDown") (ticks[place + 1] ?? form.querySelector("button")).focus();
    else if (!event.repeat && event.target.closest("li").querySelector("img").naturalWidth) {
      event.target.checked = true;
      if (ticks[place + 1]) ticks[place + 1].focus();
      else form.requestSubmit();
    }
  });
}
