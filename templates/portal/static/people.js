"use strict";

// The clipboard is there only over https and on this machine.
for (const code of navigator.clipboard ? document.querySelectorAll(".link code") : []) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "plain small", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  });
  code.after(button);
}
