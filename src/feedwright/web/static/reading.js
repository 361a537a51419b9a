// Conveniences of the archive's and the topics' pages, which all work without this file.
"use strict";

{
  const TYPING_PAUSE = 250;
  const FOLLOW_EVERY = 1500;

  const fetchPage = async (address, options) => {
    const response = await fetch(address, options);
    if (!response.ok) throw new Error(response.statusText);
    return new DOMParser().parseFromString(await response.text(), "text/html");
  };

  // Each part gives way to its like in `page`. One marked `data-keep` there only fades, so that
  // the matches do not jump while a quotation mark is still open.
  const swap = (page) => {
    const focused = document.activeElement.id;
    for (const part of document.querySelectorAll("[data-part]")) {
      const fresh = page.getElementById(part.id);
      if (!fresh || "keep" in fresh.dataset) part.classList.add("stale");
      else part.replaceWith(fresh);
    }
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    const news = document.querySelector("[data-part]:not(.stale) [data-announce]");
    if (news) document.getElementById("announcer").textContent = news.textContent;
  };

  for (const form of document.querySelectorAll("[data-live]")) {
    let timer, request;
    const look = async () => {
      request = new AbortController();
      const { signal } = request;
      const fields = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
      const address = `${form.action}?${fields}`;
      fields.set("live", "1");
      try {
        if (form.method === "post") return swap(await fetchPage(form.action, { method: "POST", body: fields, signal }));
        swap(await fetchPage(`${form.action}?${fields}`, { signal }));
        history.replaceState(null, "", address);
      } catch {
        if (!signal.aborted) document.getElementById("matches").classList.add("stale");
      }
    };
    form.addEventListener("input", ({ target }) => {
      if (!target.name || target.closest("[data-not-live]")) return;
      clearTimeout(timer);
      request?.abort();
      timer = setTimeout(look, TYPING_PAUSE);
    });
    // Enter would press the form's first button, which only shows the matches.
    form.elements.name?.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit(form.elements.save);
    });
  }

  const follow = async () => {
    const part = document.querySelector("[data-follow]");
    if (!part) return;
    try {
      swap(await fetchPage(part.dataset.follow));
    } catch {
      part.classList.add("stale");
    }
    setTimeout(follow, FOLLOW_EVERY);
  };
  setTimeout(follow, TYPING_PAUSE);

  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  for (const field of document.querySelectorAll("[data-narrow]")) {
    field.hidden = false;
    field.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    field.addEventListener("input", () => {
      for (const label of field.parentElement.querySelectorAll("label")) {
        label.hidden = !folded(label.querySelector("bdi").textContent).includes(folded(field.value));
      }
    });
  }

  if (matchMedia("(min-width: 56.01rem)").matches) {
    for (const details of document.querySelectorAll("[data-open-when-wide]")) details.open = true;
  }
}
