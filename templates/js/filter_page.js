// Filters the case list. The address holds the filter, so it can be shared and Back works.
const [form, list, status, notice, clear] = ["filters", "list", "status", "ignored", "clear"].map((id) =>
  document.getElementById(id),
);
const body = list.querySelector("tbody");
const pager = document.querySelector(".pager");
// So many rows fill the window below the filters.
const SCREENFUL = Math.ceil(innerHeight / 80) || 1;
const PAUSE_MS = 80;
const NOTICED_MS = 100;

let query = new URLSearchParams();
let updates = 0;
// The control whose changes are one step in the history, and the address that it has yet to write.
let running;
let unwritten;
let addressTimer;
let waitTimer;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function say(text) {
  clearTimeout(waitTimer);
  waitTimer = null;
  status.textContent = text;
}

function showWait(text = "Loading the filter…") {
  say(text);
  list.classList.toggle("faded", list.matches(".stale"));
}

// Puts the rows of `cases` in the table, one screenful first, for as long as `live` gives true.
async function drawRows(cases, live) {
  const rows = [];
  const add = (i, id, slug) => {
    if (!rows.length) begin();
    rows.push(body.appendChild(row(i, id, slug)));
    if (rows.length === cases.length) list.dispatchEvent(new Event("listed", { bubbles: true }));
  };
  const begin = () => {
    body.replaceChildren();
    list.classList.remove("stale", "faded");
  };
  if (!cases.length) begin();
  // Without ids, the old rows stay until the new ones have loaded.
  else if (!index.ids) list.classList.add("faded");
  const fill = async (some, from) => {
    if (index.ids) some.forEach((i) => add(i, idOf(i)));
    for await (const batch of entriesOf("rows", index.pageRows, some)) {
      if (!live()) return;
      for (const [i, [id, slug, excerpt]] of batch) {
        if (!index.ids) add(i, id, slug);
        rows[from++].querySelector("small").textContent = excerpt;
      }
    }
  };
  await fill(cases.slice(0, SCREENFUL), 0);
  if (cases.length > SCREENFUL) await pause(PAUSE_MS);
  if (live()) await fill(cases.slice(SCREENFUL), SCREENFUL);
}

async function show(live) {
  const view = await understand(query);
  if (!live()) return;
  notice.textContent = view.ignored.join(" ");
  notice.hidden = !view.ignored.length;
  const size = index.pageRows;
  const asked = Number(view.filters.get("page") ?? 1);
  const onPage = (found, page) => found.slice((page - 1) * size, page * size);
  let { cases, answers } = select(view);
  let early;
  Object.assign(pager.dataset, { title: titleOf(view), first: (asked - 1) * size + 1, size });
  // A search that reads much text shows its page as soon as that is full, and its count at the end.
  cases = await search(view.filters.get("q") ?? "", cases, (found, share) => {
    if (!live()) return false;
    showWait(`Searching the text: ${Math.floor(share * 10) * 10}% read…`);
    if (found.length >= asked * size) (early ??= drawRows(onPage(found, asked), live)).catch(() => {});
    return true;
  });
  if (!live()) return;
  const pages = Math.max(1, Math.ceil(cases.length / size));
  const page = Math.min(pages, asked);
  say(statusOf(view, form, cases, answers));
  pager.replaceChildren(...pageLinks(view.filters, page, pages));
  pager.hidden = pages === 1;
  Object.assign(pager.dataset, { first: (page - 1) * size + 1, size: onPage(cases, page).length, total: cases.length });
  if (early) list.dispatchEvent(new Event("listed", { bubbles: true }));
  await (early ?? drawRows(onPage(cases, page), live));
}

async function update() {
  const turn = ++updates;
  const live = () => turn === updates;
  parts.start(query);
  clear.hidden = !query.toString();
  pager.hidden = true;
  pager.replaceChildren();
  delete pager.dataset.total;
  list.setAttribute("aria-busy", "true");
  list.classList.add("stale");
  // A quick answer does not wait for the browser to draw the old rows again, faded.
  waitTimer ??= setTimeout(showWait, NOTICED_MS);
  if (document.documentElement.classList.contains("unfiltered")) {
    body.replaceChildren();
    showWait();
  }
  document.documentElement.classList.remove("unfiltered");
  try {
    await show(live);
  } catch {
    if (!live()) return;
    say("The filter could not load. Reload the page.");
    body.replaceChildren();
    pager.hidden = true;
  }
  if (live()) list.removeAttribute("aria-busy");
}

function setControls() {
  for (const control of form.elements) {
    const value = query.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = value === control.value;
    else control.value = spelt(value, [...(control.options ?? [])].map((option) => option.value)) ?? value;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
}

function readAddress() {
  const given = new URLSearchParams([...new URLSearchParams(location.search)].filter(([, value]) => value));
  const changed = `${given}` !== `${query}`;
  query = given;
  setControls();
  if (changed) update();
}

function writeAddress() {
  clearTimeout(addressTimer);
  if (unwritten) history.replaceState(null, "", unwritten);
  unwritten = null;
}

function endRun() {
  writeAddress();
  running = null;
}

// Typing, or moving through a closed menu with the keys, is one choice however many keys it takes.
form.addEventListener("keydown", ({ target, key, altKey }) => {
  const opens = target.matches("select") && (altKey || key === " " || key === "F4");
  if (key === "Enter" || opens) endRun();
  else target.keyed = true;
});
form.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" && !target.checked ? "" : target.value;
  if (value) query.set(target.name, value);
  else query.delete(target.name);
  query.delete("page");
  const address = query.toString() ? `?${query}` : location.pathname;
  const continues = target.type !== "checkbox" && (target.keyed || target.matches("input"));
  target.keyed = false;
  if (continues && running === target) {
    // Browsers limit how fast the address may change.
    clearTimeout(addressTimer);
    unwritten = address;
    addressTimer = setTimeout(writeAddress, PAUSE_MS);
  } else {
    writeAddress();
    history.pushState(null, "", address);
  }
  running = continues ? target : null;
  update();
});
form.addEventListener("pointerdown", endRun);
form.addEventListener("focusout", endRun);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("focusin", ({ target }) => Promise.allSettled([loadIndex(), target.name === "q" && prepareSearch()]));
addEventListener("popstate", () => {
  unwritten = running = null;
  readAddress();
});
// After a return to the page, the browser restores the controls before this runs.
addEventListener("pageshow", setControls);
readAddress();
