// Arrow keys between cases, and copy buttons. Every page works without this.
addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const held = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const reviewing = document.documentElement.classList.contains("reviewing");
  // Inside a table or a field, the arrows have their own work.
  if (rel && !held && !reviewing && !event.target.closest?.("[tabindex], input, select, textarea")) {
    document.querySelector(`a[rel=${rel}]`)?.click();
  }
});

for (const line of document.querySelectorAll(".diff code > *")) {
  const indent = line.textContent.match(/^[-+ ][ \t]+/)?.[0];
  if (indent) line.style.setProperty("--i", `${indent.replaceAll("\t", "    ").length}ch`);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: copy it with your keyboard";
    }
  });
}

// Saves a case as a picture. The script that does it is loaded only when it is wanted.
for (const button of document.querySelectorAll("[data-export]")) {
  button.hidden = false;
  button.style.cssText = "margin-left:auto;padding:0;border:0;background:none;font:inherit;cursor:pointer;"
    + "color:var(--link);text-decoration:underline;text-underline-offset:.18em";
  button.addEventListener("click", () => {
    document.head.append(Object.assign(document.createElement("script"), { src: button.dataset.export }));
  });
}

// Loads the review script when a case is opened for review, or a reader asks to propose a label.
for (const opener of document.querySelectorAll("button#review")) {
  const load = () => {
    opener.hidden = true;
    const script = Object.assign(document.createElement("script"), { src: opener.value });
    script.onerror = () => {
      const textContent = "Labelling did not load. The site may have been rebuilt: reload this page.";
      const note = Object.assign(document.createElement("p"), { className: "warning", role: "alert", textContent });
      // A blind reviewer must see nothing else.
      document.querySelector("main")[location.hash === "#review" ? "replaceChildren" : "prepend"](note);
      document.documentElement.className = "";
    };
    document.head.append(script);
  };
  opener.hidden = false;
  opener.style.cssText = "padding:0;border:0;background:none;font:inherit;cursor:pointer;color:var(--link);"
    + "text-decoration:underline;text-underline-offset:.18em";
  opener.onclick = load;
  if (location.hash === "#review") load();
  addEventListener("hashchange", () => location.hash === "#review" && location.reload());
}
// Lets a case page follow the list that its reader came from, and gives focus back after Back.
//
// The trail is one page of a list. It rides in the fragment of the link that is followed, and then
// moves into that step of the history. So addresses stay clean, and each tab has its own. Storage
// would not do: Firefox gives each file:// page a store of its own.
(() => {
  const pager = document.querySelector(".pager");
  const steps = document.querySelector(".steps[aria-label=Cases]");
  const reviewing = () => document.documentElement.classList.contains("reviewing");
  const slugOf = ({ pathname }) => pathname.match(/\/case\/([^/.]+)(\.\d+)?(\.html)?$/)?.[1];
  const rows = () => [...document.querySelectorAll("#list tbody th a")];
  const fileOf = ({ pathname, search }) => pathname.split("/").pop() + search;
  const remember = (state, address) => history.replaceState({ ...history.state, ...state }, "", address);
  const fragment = new URLSearchParams(location.hash.slice(1));
  let trail;

  function trailOfList() {
    const { title, first, total = "", size } = pager.dataset;
    const here = pager.querySelector("[aria-current]");
    const cases = rows().map(slugOf);
    // Past either end, a page of the list opens one of its own rows. This one may be only part drawn.
    const opening = (page, row) => (page ? `${fileOf(page)}#open=${row}` : "");
    const before = opening(here?.previousElementSibling, -1);
    const after = cases.length < size ? opening(location, cases.length) : opening(pager.querySelector(".next"), 0);
    return new URLSearchParams({ list: fileOf(location), title, first, total, before, after, cases });
  }

  function follow() {
    const cases = trail.get("cases").split(",");
    const at = cases.indexOf(slugOf(location));
    if (at < 0) return;
    const link = (text, href, rel = "") => Object.assign(document.createElement("a"), { textContent: text, href }, rel && { rel });
    const step = (text, rel, slug, page) => (slug || page
      ? link(text, slug ? `./${slug}.html` : `../${page}`, rel)
      : Object.assign(document.createElement("a"), { textContent: text }));
    const counts = [Number(trail.get("first")) + at, Number(trail.get("total"))].filter(Boolean);
    const place = counts.map((n) => n.toLocaleString("en")).join(" of ");
    const back = link(`${place}: ${trail.get("title")}`, `../${trail.get("list")}#at=${cases[at]}`);
    back.style.cssText = "flex:1 1 12em;max-width:max-content";
    for (const old of steps.querySelectorAll("a")) old.remove();
    // Both steps come first, even one that leads nowhere, so that Next stays under the pointer.
    steps.prepend(
      step("← Previous", "prev", cases[at - 1], trail.get("before")),
      step("Next →", "next", cases[at + 1], trail.get("after")),
      back,
    );
  }

  function arrive() {
    if (pager && (!pager.dataset.total || rows().length < pager.dataset.size)) return;
    const opened = fragment.has("open") && rows().at(fragment.get("open"));
    if (opened) return location.replace(`${opened.href}#${trailOfList()}`);
    const { left, scrolled } = history.state ?? {};
    const link = fragment.has("at")
      ? rows().find((a) => slugOf(a) === fragment.get("at"))
      : left && [...document.links].filter((a) => a.href === left[0])[left[1]];
    if (!link) return;
    if (document.activeElement === document.body) {
      if (pager && left) scrollTo(0, scrolled);
      link.focus();
    }
    remember({ left: null }, fragment.has("at") ? fileOf(location) : undefined);
    fragment.delete("at");
  }

  function leave({ target, type }) {
    const link = target.closest?.("a[href]");
    if (!link || reviewing()) return;
    const { href } = link;
    const alike = [...document.links].filter((a) => a.href === href);
    if (type === "click") remember({ left: [href, alike.indexOf(link)], scrolled: scrollY });
    if (link.hash || !slugOf(link)) return;
    const onward = trail && (steps.contains(link) || slugOf(link) === slugOf(location));
    const carried = pager && link.closest("#list:not(.stale)") ? trailOfList() : onward && trail;
    if (!carried) return;
    // Only for this click, so that a copied link is clean.
    const clean = link.getAttribute("href");
    link.hash = carried;
    setTimeout(() => link.setAttribute("href", clean));
  }

  if (steps) {
    if (fragment.has("cases")) remember({ trail: `${fragment}` }, fileOf(location));
    if (history.state?.trail && !reviewing()) {
      trail = new URLSearchParams(history.state.trail);
      follow();
      addEventListener("hashchange", () => remember({ trail: `${trail}` }));
    }
    document.documentElement.classList.remove("trail");
  }
  addEventListener("click", leave);
  addEventListener("auxclick", leave);
  addEventListener("listed", arrive);
  // A filter's rows are not yet there.
  if (!document.documentElement.classList.contains("unfiltered")) arrive();
})();
