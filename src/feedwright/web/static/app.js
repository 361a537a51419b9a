// Conveniences only: every page works without this file.
"use strict";

const announce = (text) => (document.getElementById("announcer").textContent = text);

// As the server writes a time, but in the browser's zone. Parts that are loaded later are covered too.
const clock = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    time[time.dataset.local === "title" ? "title" : "textContent"] = clock.format(new Date(time.dateTime));
    delete time.dataset.local;
  }
}

showLocalTimes();
new MutationObserver(showLocalTimes).observe(document.body, { childList: true, subtree: true });

async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    // The clipboard API is missing over plain HTTP, which is how many home servers are reached.
    return document.execCommand("copy");
  }
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const copied = await copy(document.getElementById(button.dataset.copy));
    button.textContent = copied ? "Copied" : "Press Ctrl+C";
    announce(button.textContent);
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

for (const control of document.querySelectorAll("[data-submit-on-change]")) {
  control.addEventListener("change", () => {
    // The fragment gives the control its focus back on the next page.
    control.form.action = `${control.form.action.split(/[?#]/)[0]}#${control.id}`;
    control.form.requestSubmit();
  });
}

// Slow parts, such as the search for a site's own feeds, come after the page. Their link is the fallback.
for (const part of document.querySelectorAll("[data-load]")) {
  const fallback = [...part.childNodes];
  const waiting = Object.assign(document.createElement("p"), {
    className: "loading hint",
    textContent: part.dataset.waiting,
  });
  part.replaceChildren(waiting);
  fetch(part.dataset.load)
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html").getElementById(part.id).childNodes)
    .catch(() => fallback)
    .then((nodes) => part.replaceChildren(...nodes));
}

// The list of sources: one box ticks the page, and the bar counts what is ticked.
const selection = document.getElementById("selection");
if (selection) {
  const rows = [...document.querySelectorAll(".source [name=sources]")];
  const page = document.getElementById("tick-page");
  const all = document.getElementById("tick-all");
  const count = () => {
    const ticked = rows.filter((row) => row.checked).length;
    if (all && ticked < rows.length) all.checked = false;
    page.checked = ticked === rows.length;
    page.indeterminate = ticked > 0 && !page.checked;
    selection.querySelector("output").textContent = ticked ? `${all?.checked ? all.dataset.count : ticked} ticked` : "";
  };
  page.closest("label").hidden = false;
  for (const box of [page, all].filter(Boolean)) {
    box.addEventListener("change", () => {
      for (const row of rows) row.checked = box.checked;
      count();
    });
  }
  for (const row of rows) row.addEventListener("change", count);
  addEventListener("pageshow", count);
}

document.addEventListener("submit", ({ submitter }) => {
  submitter?.setAttribute("aria-busy", "true");
  announce("Working…");
});

// The Back button restores a page as it was left.
addEventListener("pageshow", () => {
  for (const busy of document.querySelectorAll("[aria-busy]")) busy.removeAttribute("aria-busy");
});

// A picture that its site refuses to show here leaves no broken frame.
for (const picture of document.querySelectorAll(".card img")) {
  if (picture.complete && !picture.naturalWidth) picture.remove();
  picture.addEventListener("error", () => picture.remove());
}
