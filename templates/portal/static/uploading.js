// Sends the chosen files a few hundred at a time, and shows how far it has got.
"use strict";

(() => {
  const [form, input, refusal, sending, send, stop] = ["upload", "files", "refusal", "sending", "send", "stop"]
    .map(id => document.getElementById(id));
  const [bar, words] = sending.children;
  const size = files => files.reduce((sum, file) => sum + file.size, 0);
  const megabytes = bytes => (bytes / 2 ** 20).toLocaleString("en", { maximumFractionDigits: 1 });
  let request = null;

  function show(isSending, problem = "") {
    sending.hidden = stop.hidden = !isSending;
    send.disabled = input.disabled = isSending;
    refusal.textContent = problem;
    refusal.hidden = !problem;
    (isSending ? stop : send).focus();
  }

  function post(fields, report) {
    return new Promise((resolve, reject) => {
      const own = (request = new XMLHttpRequest());
      own.open("POST", form.action);
      own.responseType = "document";
      own.upload.onprogress = event => report(event.loaded / event.total);
      own.onloadend = () => (request = null);
      own.onabort = () => reject(new Error("The upload was stopped."));
      own.onerror = () => reject(new Error("The upload broke off. Try again."));
      own.onload = () => {
        if (own.status < 300) return resolve(own.responseURL);
        const ours = own.response?.querySelector("#problem, main p")?.textContent;
        const proxy = own.status === 413 ? "The web server in front of the portal allows no upload of this size." : "";
        reject(new Error(ours || proxy || `The upload was refused (error ${own.status}).`));
      };
      own.send(fields);
    });
  }

  async function upload(files) {
    const total = size(files), step = Number(form.dataset.inARequest);
    const { largest, mostFiles } = form.dataset;
    if (total > largest || files.length > mostFiles) {
      throw new Error(`These are ${megabytes(total)} MB in ${files.length} files, which is over the limit. Send them in several uploads.`);
    }
    const batch = crypto.getRandomValues(new Uint32Array(4)).join("-");
    let address;
    for (let start = 0; start < files.length; start += step) {
      const part = files.slice(start, start + step), fields = new FormData();
      fields.set("proof", form.elements.proof.value);
      fields.set("batch", batch);
      if (start) fields.set("continues", "yes");
      if (start + step < files.length) fields.set("has_more", "yes");
      for (const file of part) fields.append("files", file);
      const before = size(files.slice(0, start)), own = size(part);
      address = await post(fields, share => {
        Object.assign(bar, { max: total || 1, value: before + share * own });
        words.textContent = bar.value < total ? `${megabytes(bar.value)} of ${megabytes(total)} MB` : "Saving";
      });
    }
    return address;
  }

  form.addEventListener("submit", async event => {
    event.preventDefault();
    const files = [...input.files];
    show(true);
    try {
      const address = await upload(files);
      request = null;
      form.reset();
      show(false);
      location.assign(address);
    } catch (error) {
      show(false, error.message);
    }
  });
  stop.addEventListener("click", () => request?.abort());
  addEventListener("beforeunload", event => request && event.preventDefault());
})();
