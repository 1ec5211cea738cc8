// Keeps the progress bars of jobs up to date.
"use strict";

async function followJob(place) {
  const [bar, words] = place.children;
  try {
    const answer = await fetch(place.dataset.progress);
    if ([401, 404].includes(answer.status)) return bar.remove();
    const now = await answer.json();
    words.textContent = now.words;
    if (!now.is_active) {
      bar.remove();
      // The page may be a form's answer, and a plain reload would send that form again.
      if (place.dataset.then) location.replace(place.dataset.then);
      return;
    }
    if (now.total) Object.assign(bar, { max: now.total, value: now.done });
    else bar.removeAttribute("value");
  } catch {
    words.textContent = "The server does not answer. The job goes on once it is back.";
  }
  followLater(place);
}

function followLater(place) {
  // However many jobs a page shows, it asks about twice a second at most.
  setTimeout(followJob, 500 * jobsShown.length * (document.hidden ? 10 : 1), place);
}

const jobsShown = document.querySelectorAll("[data-progress]");
jobsShown.forEach(followLater);
