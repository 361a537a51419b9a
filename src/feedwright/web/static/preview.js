// The stories and the feed's address follow the filters as they are typed, so Copy never gives another feed.
"use strict";

(() => {
  const PAUSE = 350;
  const form = document.getElementById("feed");
  const filters = document.getElementById("filters");
  if (!filters) return;
  const address = document.getElementById("feed-address");
  const stories = document.getElementById("stories");
  const fault = document.getElementById("filter-fault");
  const copyButton = form.querySelector("[data-copy]");
  let timer, request;

  function choices() {
    const pairs = [...new FormData(form)].filter(([name, value]) => name !== "address" && value);
    return `?${new URLSearchParams(pairs)}`;
  }

  // Says whether the address is now that of the filters on screen.
  async function update() {
    clearTimeout(timer);
    request?.abort();
    const { signal } = (request = new AbortController());
    const target = choices();
    let page;
    try {
      const response = await fetch(target, { signal, headers: { Accept: "text/html" } });
      page = new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      if (signal.aborted) return false;
    }
    stories.classList.remove("outdated");
    address.placeholder = "";
    if (!page?.getElementById("filters")) {
      const unreached = Object.assign(document.createElement("p"), {
        className: "notice bad",
        role: "alert",
        textContent: "The preview could not be updated. Press “Apply filters” to try again.",
      });
      fault.replaceChildren(page?.querySelector("[role=alert]") ?? unreached);
      return false;
    }
    for (const id of ["summary", "actions", "stories", "filter-fault"]) {
      document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
    }
    address.value = page.getElementById(address.id).value;
    history.replaceState(null, "", target);
    if (address.value) document.getElementById("announcer").textContent = document.getElementById("summary").innerText;
    return Boolean(address.value);
  }

  function outdate() {
    request?.abort();
    address.value = "";
    address.placeholder = "Updating…";
    stories.classList.add("outdated");
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE);
  }

  filters.addEventListener("input", outdate);
  form.addEventListener("submit", () => clearTimeout(timer));

  // A click that comes before the address waits for it.
  form.addEventListener(
    "click",
    async (event) => {
      if (event.target !== copyButton || address.value) return;
      event.stopPropagation();
      if (await update()) copyButton.click();
    },
    { capture: true },
  );

  // Back and reload may put what was typed into the fields of a page that was made without it.
  addEventListener("pageshow", () => {
    const isChanged = (field) => field.value !== field.defaultValue;
    if ([...filters.querySelectorAll("input, textarea")].some(isChanged)) outdate();
  });

  // As on the page's first load, a picture that its site refuses leaves no broken frame.
  stories.addEventListener("error", ({ target }) => target.remove(), { capture: true });
})();
