((study) => {
// Reviewers' work, kept in this browser.

// Gives what `action` gives, or undefined if the browser refuses storage or has no room left.
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const tidy = (name) => name.trim().replace(/\s+/g, " ");
const personOf = (name) => name.normalize("NFC").toLowerCase();
const itemOf = ({ key, by }) => `${key}:${personOf(by)}`;

// One item for each person and case, so that neither two tabs nor two people overwrite each other.
// The site's path keeps apart two studies side by side.
//
// A record has `key` and `by`, and any of { case, label, comment, date, sought, skipped, blind, sent }.
// `blind` is the label that was chosen before the answers were shown. `sent` is about its downloads:
// the last one's `date`, the `names` that it left under, and whether it ever `voted`.
class Store {
  constructor(root, onChange) {
    this.prefix = `sitegen-review:${root}:`;
    this.records = new Map();
    // The items that storage refused. They last until the page is left.
    this.unsaved = new Set();
    this.works = this.write("probe", true) && this.write("probe", null);
    // A tab keeps its person, whoever works in another. A new one starts with the latest.
    this.name = attempt(() => sessionStorage.getItem(`${this.prefix}by`)) ?? "";
    this.load();
    addEventListener("storage", ({ key }) => {
      if (key === null) this.load();
      else if (key.startsWith(this.prefix)) this.refresh(key.slice(this.prefix.length));
      onChange();
    });
  }

  read(item) {
    return attempt(() => JSON.parse(localStorage.getItem(this.prefix + item))) ?? null;
  }

  write(item, value) {
    return !!attempt(() => {
      if (value === null) localStorage.removeItem(this.prefix + item);
      else localStorage.setItem(this.prefix + item, JSON.stringify(value));
      return true;
    });
  }

  load() {
    const stored = (attempt(() => Object.keys(localStorage)) ?? []).filter((each) => each.startsWith(this.prefix));
    const items = stored.map((each) => each.slice(this.prefix.length));
    for (const item of new Set(["by", "renamed", ...this.records.keys(), ...items])) this.refresh(item);
  }

  refresh(item) {
    if (this.unsaved.has(item) || !/^(by$|renamed$|k[0-9a-f]+(:|$))/.test(item)) return;
    const value = this.read(item);
    if (item === "by") this.keep(this.name || tidy(value ?? ""));
    else if (item === "renamed") this.keep(new Map(value).get(personOf(this.name)) ?? this.name);
    else if (!value) this.records.delete(item);
    else if (item.includes(":")) this.records.set(item, value);
    else this.adopt(item, value);
  }

  // Older sites kept one item for each case, and signed it when it was downloaded.
  adopt(key, { by, ...record }) {
    const sent = by ? { names: [tidy(by)], voted: true } : undefined;
    if (this.save({ ...record, key, by: tidy(by || this.name), sent })) this.write(key, null);
  }

  get(key) {
    return this.records.get(itemOf({ key, by: this.name })) ?? { key, by: this.name };
  }

  save(record) {
    const item = itemOf(record);
    this.records.set(item, record);
    const saved = this.write(item, record);
    this.unsaved[saved ? "delete" : "add"](item);
    return saved;
  }

  // Whether giving it another `key` or `by` would overwrite other work.
  collides(record, fields) {
    const item = itemOf({ ...record, ...fields });
    return item !== itemOf(record) && this.records.has(item);
  }

  move(record, fields) {
    const [item, moved] = [itemOf(record), { ...record, ...fields }];
    const saved = this.save(moved);
    if (item === itemOf(moved)) return;
    if (saved) this.write(item, null);
    this.records.delete(item);
    this.unsaved.delete(item);
  }

  mine(name = this.name) {
    const person = personOf(name);
    return [...this.records.values()].filter(({ by }) => personOf(by) === person);
  }

  keep(name) {
    this.name = name;
    attempt(() => sessionStorage.setItem(`${this.prefix}by`, name));
  }

  // `renamed` leads from each former name to the present one, for that person's other tabs.
  become(name, former = "") {
    const renamed = new Map(this.read("renamed"));
    renamed.delete(personOf(name));
    for (const [from, to] of renamed) if (personOf(to) === personOf(former)) renamed.set(from, name);
    if (former) renamed.set(personOf(former), name);
    this.write("renamed", renamed.size ? [...renamed] : null);
    this.write("by", name);
    this.keep(name);
  }

  // Signs this person's work with another name, unless that name has work on the same cases.
  rename(by) {
    const [mine, steps] = [this.mine(), this.steps()];
    if (mine.some((record) => this.collides(record, { by }))) return false;
    for (const record of mine) this.move(record, { by });
    this.become(by, this.name);
    this.remember(steps);
    return true;
  }

  // Dated after its last download, to the second, so that it overrules what was handed in.
  change(key, fields) {
    const record = this.get(key);
    const date = new Date(Math.max(Date.now(), (Date.parse(record.sent?.date) || 0) + 1000)).toISOString();
    this.save({ ...record, ...fields, date });
  }

  // A change that this tab can undo. The comment and the blind choice outlast that.
  step(key, fields) {
    const { label, sought, skipped } = this.get(key);
    this.remember([...this.steps().slice(-99), { key, label, sought, skipped }]);
    this.change(key, fields);
  }

  // Gives the key of the case that it changed.
  undo() {
    const { key, label, sought, skipped } = this.steps().at(-1);
    this.remember(this.steps().slice(0, -1));
    this.change(key, { label, sought, skipped });
    return key;
  }

  steps() {
    this.undoable ??= attempt(() => JSON.parse(sessionStorage.getItem(`${this.prefix}steps`)));
    return this.undoable?.person === personOf(this.name) ? this.undoable.steps : [];
  }

  remember(steps) {
    this.undoable = { person: personOf(this.name), steps };
    attempt(() => sessionStorage.setItem(`${this.prefix}steps`, JSON.stringify(this.undoable)));
  }
}
// What a reviewer's work comes to, and the CSV that it leaves as. `study` comes from pages/review.py.

const root = new URL("..", document.currentScript.src);
const keys = study.keys.split(" ").map((part) => part + study.optionsKey);
const places = new Map(keys.map((key, index) => [key, index]));
const indexes = new Map(study.ids.map((id, index) => [id, index]));
const slugs = study.slugs.map((slug, index) => slug || study.ids[index]);
const sought = new Map(study.queue);
const queue = [...sought.keys()];
// The rows to label before the site is built again.
const aimed = queue.slice(0, study.aim);
const store = new Store(root.pathname, draw);

const recordOf = (index) => store.get(keys[index]);
const hasLabel = ({ label }) => label !== undefined;
const isLabelled = (index) => hasLabel(recordOf(index));
const isSkipped = (index) => !!recordOf(index).skipped;
const fullName = (label) => study.options.find(({ name }) => name === label)?.full ?? label;
const isSwayed = (record) => hasLabel(record) && ![undefined, record.label].includes(record.blind);
// Why a record with no label is worth a row, if it is.
const statusOf = (record) =>
  hasLabel(record) ? "" : record.sent?.voted ? "withdrawn" : record.comment?.trim() ? "skipped" : "";
const isRow = (record) => hasLabel(record) || !!statusOf(record);
const isHandedIn = (record) => !!study.recorded[indexes.get(record.case)]?.includes(record.date.replace(/\.\d+/, ""));
const isRenamed = ({ sent, by }) => !!sent && (sent.names.at(-1) ?? "") !== by;
const isUnsent = (record) =>
  isRow(record) && (isRenamed(record) || (record.sent?.date !== record.date && !isHandedIn(record)));

// Labels of evidence or options that have changed, unless the case has been labelled again.
const outdated = () =>
  store.mine().filter((record) => hasLabel(record) && !isLabelled(indexes.get(record.case)));

// The first case in the queue, after this one and round again, that is neither labelled nor skipped.
function waiting(after) {
  const at = queue.indexOf(after);
  const order = [...queue.slice(at + 1), ...queue.slice(0, Math.max(at, 0))];
  return order.find((index) => !isLabelled(index) && !isSkipped(index));
}

// Work from an older site has shorter keys and no id. Only a browser that holds some loads them.
function renewKeys() {
  const older = () => [...store.records.values()].filter(({ key }) => key.length < keys[0].length);
  const onload = () => {
    for (const record of older()) {
      const index = window.formerKeys[record.key];
      const fields = { key: keys[index], case: study.ids[index] };
      if (index !== undefined && !store.collides(record, fields)) store.move(record, fields);
    }
    draw();
  };
  if (older().length) document.head.append(element("script", { src: new URL(study.formerKeys, root), onload }));
}

function download() {
  store.load();
  if (!store.name) store.rename(tidy(prompt("Your name (public)") ?? ""));
  const place = (record) => indexes.get(record.case) ?? keys.length;
  const rows = store.mine().filter(isRow).sort((a, b) => place(a) - place(b)).map((record) => {
    const { by, date, sent } = record;
    // With the names that it left under before, the study can tell that it is no second vote.
    const was = (sent?.names ?? []).filter((name, at, all) => at < all.length - 1 || name !== by);
    const voted = sent?.voted || hasLabel(record);
    store.save({ ...record, sent: { date, voted, names: by ? [...was, by] : was } });
    const mark = isSwayed(record) && `(Changed from ${fullName(record.blind)} after seeing the answers.)`;
    const comment = [record.comment, mark].filter(Boolean).join(" ");
    return { ...record, comment, status: statusOf(record), was: was.join("\n") };
  });
  const table = [study.columns, ...rows.map((row) => study.columns.map((name) => row[name]))];
  const href = URL.createObjectURL(new Blob([csv(table)], { type: "text/csv" }));
  // Two people's files end up in one folder.
  const whose = personOf(store.name).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  element("a", { href, download: `${["labels", ...whose].join("-").slice(0, 60)}.csv` }).click();
  isNaming = false;
  draw();
}

// Quoted and guarded as the site's other CSV files are, so that no cell runs as a formula.
function csv(rows) {
  const risky = new RegExp(`^(?:${study.formula})`);
  const cell = (text = "") => `"${risky.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const text = rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
  // Excel needs a byte-order mark to read anything but ASCII.
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text;
}
// What the desk on the queue's page and the panel on a case's page both show.

const html = document.documentElement;
const painters = [];
const addressOf = (index) => new URL(`case/${slugs[index]}.html#review`, root).href;
const queuePage = new URL("queue.html", root).href;
const slugOf = (path) => decodeURIComponent(path).match(/\/case\/([^/.]+)(\.\d+)?(\.html)?$/)?.[1];
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

function draw() {
  for (const paint of painters) paint();
}

// `paint`, if given, brings the element up to date after every change.
function element(tag, properties, children = [], paint = null) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  if (paint) painters.push(() => paint(made));
  return made;
}

function show(node, text) {
  node.hidden = !text;
  if (node.textContent !== text) node.textContent = text || "";
}

const row = (name, children) => element("div", { className: `row ${name}` }, children);
const notice = (words, role = "note") =>
  element("p", { className: "warning", role }, [], (node) => show(node, words()));
const field = (name, text, properties, paint) =>
  element("input", { name, placeholder: text, ariaLabel: text, autocomplete: "off", ...properties }, [], paint);

function button(text, key, onclick, paint) {
  const hint = key ? [element("kbd", { ariaHidden: "true" }, [key])] : [];
  return element("button", { type: "button", ariaKeyShortcuts: key, onclick }, [...hint, text], paint);
}

const quietButton = (text, onclick, paint) => Object.assign(button(text, null, onclick, paint), { className: "quiet" });

// Towards the rows that are aimed for and, once past them, the whole queue.
function progress() {
  const [bar, words] = [element("progress", { ariaLabel: "Labelled" }), element("span", {})];
  return element("span", { className: "progress", hidden: !queue.length }, [bar, words], () => {
    const isPast = aimed.every(isLabelled) && (!aimed.length || queue.slice(aimed.length).some(isLabelled));
    const rows = isPast ? queue : aimed;
    const [done, skipped] = [rows.filter(isLabelled).length, rows.filter(isSkipped).length];
    Object.assign(bar, { max: rows.length || 1, value: done });
    show(words, `${number(done)} of ${number(rows.length)} labelled${skipped ? `, ${number(skipped)} skipped` : ""}`);
  });
}

function aimReached() {
  if (!aimed.length || !aimed.every((index) => isLabelled(index) || isSkipped(index))) return "";
  const [rows, skipped] = [counted(aimed.length, "row"), aimed.filter(isSkipped).length];
  return skipped
    ? `You skipped ${number(skipped)} of the first ${rows}. Go back to them if you can, then hand in your labels.`
    : `That is enough for the next build: ${rows} labelled. Hand in your labels.`;
}

function reminder(records = store.mine().filter(isUnsent)) {
  const noun = records.every(hasLabel) ? "label" : "change";
  return records.length && `${counted(records.length, noun)} not yet downloaded. Browsers can erase what they store.`;
}

const downloadButton = (isBrief) =>
  button("", null, download, (node) => {
    const rows = store.mine().filter(isRow);
    const [labels, unsent] = [rows.filter(hasLabel).length, rows.filter(isUnsent).length];
    node.disabled = !rows.length;
    if (isBrief) show(node, unsent ? `Download (${number(unsent)})` : "Download");
    else show(node, `Download ${labels ? counted(labels, "label") : "labels"}${rows.length && !unsent ? " again" : ""}`);
  });

function storageWarning(isApart) {
  const unsaved =
    "This browser is not saving your work. Download your labels before you leave each page, " +
    "or use queue.csv.";
  const apart =
    "This browser may keep each file’s storage apart. If your progress does not carry over, " +
    "download on each page, or open the site through a web server.";
  return notice(() => (!store.works || store.unsaved.size ? unsaved : isApart && apart), "alert");
}

function otherTab() {
  const latest = tidy(store.read("by") ?? store.name);
  return personOf(latest) !== personOf(store.name) &&
    `Another tab changed to ${latest}. This one still labels as ${store.name}.`;
}

// Two people's work under one name could never be parted again.
function mayJoin(name) {
  const joins = personOf(name) !== personOf(store.name) && store.mine().length && store.mine(name).length;
  return !joins || store.mine().some((record) => store.collides(record, { by: name })) ||
    confirm(`${name} already has work in this browser. Join yours to it for good? Only do so if you are ${name}.`);
}

// The name box is open, and what is typed there signs this person's work.
let isNaming = false;

// Who is labelling. A name that is set changes only by a button that says what the change means.
function who(isBrief) {
  // The name box is open, and what is typed there is somebody else's name.
  let isLeaving = false;
  isNaming = !store.name && !isBrief;
  const isOpen = () => isNaming || isLeaving;
  // Once work goes on in another tab, whoever types in a box that was left open may be someone else.
  addEventListener("storage", () => {
    if (store.name && store.mine().length) isNaming = false;
    draw();
  });

  function commit() {
    const name = tidy(input.value);
    input.setCustomValidity("");
    if (name && isLeaving) store.become(name);
    else if (name && isNaming && !mayJoin(name)) input.value = store.name;
    else if (name && isNaming && !store.rename(name)) {
      input.setCustomValidity(`${name} has worked on the same cases in this browser. Choose another name.`);
      return input.reportValidity();
    }
    draw();
    return true;
  }

  function close(event) {
    event.preventDefault();
    if (commit()) isNaming = isLeaving = false;
    draw();
  }

  const open = (leaving) => () => {
    [isLeaving, isNaming, input.value] = [leaving, !leaving, leaving ? "" : store.name];
    input.placeholder = input.ariaLabel = leaving ? "Next person (public)" : "Your name (public)";
    draw();
    input.select();
  };
  const input = field("by", "Your name (public)", {
    onchange: commit,
    oninput: () => input.setCustomValidity(""),
  });
  const people = element("datalist", { id: "reviewers" }, [], (list) => {
    const names = isLeaving ? new Set([...store.records.values()].map(({ by }) => by)) : [];
    list.replaceChildren(...[...names].map((name) => new Option(name)));
  });
  input.setAttribute("list", people.id);
  const form = element("form", { className: "row", onsubmit: close }, [input, people, element("button", {}, ["OK"])]);
  return element("div", { className: "row who" }, [
    form,
    element("span", {}, [], (node) =>
      show(node, !isOpen() && store.name && `${isBrief ? "As" : "Labelling as"} ${store.name}`),
    ),
    quietButton("Change person", open(true), (node) => (node.hidden = isOpen() || !store.name)),
    quietButton("", open(false), (node) =>
      show(node, !isOpen() && (store.name ? !isBrief && "Correct the name" : "Add your name")),
    ),
  ], () => {
    form.hidden = !isOpen();
    if (form.hidden) input.blur();
  });
}
// The desk on the queue's page.

function desk(host) {
  store.write("queue-opened", true);
  const start = element("a", { className: "go" }, [], (link) => {
    const fresh = aimed.find((index) => !isLabelled(index) && !isSkipped(index)) ?? aimed.find(isSkipped) ?? waiting();
    const next = fresh ?? queue.find(isSkipped);
    const begun = queue.some(isLabelled) ? "Continue reviewing" : "Start reviewing";
    show(link, next !== undefined && (isSkipped(next) ? "Go back to the skipped cases" : begun));
    if (next !== undefined) link.href = addressOf(next);
  });
  const about =
    "Each case opens with its answers and label hidden until you choose. " +
    "Your labels stay in this browser, and change no figure, until you download and hand them in.";
  const handedIn = element("p", {}, [], (node) => {
    const labels = store.mine().filter(hasLabel);
    const done = labels.filter(isHandedIn).length;
    const rest = done < labels.length ? `Still to hand in: ${counted(labels.length - done, "label")}.` : "";
    show(node, done && `Handed in, and on this site: ${counted(done, "label")} of yours. ${rest}`);
  });
  host.className = "review desk";
  host.replaceChildren(
    storageWarning(false),
    row("", [start, progress(), downloadButton()]),
    who(false),
    ...[otherTab, aimReached, reminder, othersReminder, changes].map((words) => notice(words)),
    handedIn,
    element("p", { className: "sub" }, [about]),
  );
  markRows();
}

function othersReminder() {
  const others = [...store.records.values()].filter((each) => personOf(each.by) !== personOf(store.name));
  const names = [...new Set(others.filter(isUnsent).map(({ by }) => by))].join(", ");
  return names && `Work by ${names} has not been downloaded. Change person to download it.`;
}

function changes() {
  const count = outdated().length;
  return count && `The evidence or the options have changed under ${counted(count, "label")} of yours. ` +
    "Such labels are kept, and are in your download, but their cases show as not labelled.";
}

function markRows() {
  const bySlug = new Map(queue.map((index) => [slugs[index], index]));
  for (const link of document.querySelectorAll("main tr a[href$='#review']")) {
    const index = bySlug.get(slugOf(link.pathname));
    link.after(element("span", { className: "done" }, [], (mark) =>
      show(mark, isLabelled(index) ? "✓ Labelled" : isSkipped(index) && "Skipped"),
    ));
  }
}
// The panel on a case's page.

const SEARCH_FROM = 9;
// On a small screen it starts folded if it would cover evidence, and more of the window than this.
const MOST_COVERED = 0.4;
const SMALL = "(max-width: 600px), (max-height: 500px)";
const DOUBLE_TAP_MS = 600;
const REMIND_FROM = 25;
const REMIND_AFTER_MS = 24 * 3600 * 1000;

function lateReminder() {
  const unsent = store.mine().filter(isUnsent);
  const isOld = ({ date }) => Date.now() - Date.parse(date) > REMIND_AFTER_MS;
  return (unsent.length >= REMIND_FROM || unsent.some(isOld)) && reminder(unsent);
}

// The options' buttons in a list that scrolls, with a search box and a count of those out of sight.
function chooser(options) {
  const list = row("options", options);
  const shown = () => options.filter(({ hidden }) => !hidden);
  const more = element("small", { className: "more" });
  function count() {
    const edge = list.getBoundingClientRect().bottom;
    const below = shown().filter((each) => each.getBoundingClientRect().bottom > edge + 1).length;
    // It keeps its room, so that the list does not move as it scrolls.
    const rest = list.scrollHeight > list.clientHeight + 1 ? "\u00a0" : !shown().length && "No option matches.";
    show(more, below ? `↓ ${number(below)} more` : rest);
  }
  list.onscroll = count;
  new ResizeObserver(count).observe(list);
  const search = field("option", `Search ${options.length} options`, {
    type: "search",
    hidden: options.length < SEARCH_FROM,
    oninput() {
      const words = search.value.toLowerCase().split(/\s+/);
      study.options.forEach(({ name, full }, at) => {
        options[at].hidden = !words.every((word) => `${name} ${full}`.toLowerCase().includes(word));
      });
      count();
    },
    onkeydown: ({ key }) => void (key === "Enter" && shown().length === 1 && shown()[0].click()),
  });
  return [search, list, more];
}

function panel(index) {
  const key = keys[index];
  const stepping = location.hash === "#review";
  const width = String(study.options.length).length;
  const codes = study.options.map((_, at) => String(at + 1).padStart(width, "0"));
  const named = { case: study.ids[index] };

  function choose(label) {
    // Why it was first sought stays, or a second thought would look like a reader's proposal.
    const why = recordOf(index).sought ?? (stepping && sought.get(index));
    const blind = recordOf(index).blind ?? (stepping && !isLabelled(index) ? label : undefined);
    store.step(key, { ...named, label, blind, sought: why || "proposed", skipped: false });
    draw();
    if (stepping && options.includes(document.activeElement)) controls.n.focus({ preventScroll: true });
  }

  function advance() {
    // Someone who came back to a skipped case goes on through the other skipped ones.
    const again = wasSkipped ? queue.slice(queue.indexOf(index) + 1).find(isSkipped) : undefined;
    const next = again ?? waiting(index);
    location.assign(next === undefined ? queuePage : addressOf(next));
  }

  function skip() {
    store.step(key, { ...named, skipped: true });
    advance();
  }

  function undo() {
    const undone = places.get(store.undo());
    if (undone === index || undone === undefined) draw();
    else location.assign(addressOf(undone));
  }

  function fold(isFolded) {
    made.classList.toggle("folded", isFolded);
    folder.ariaExpanded = String(!isFolded);
    show(folder, isFolded ? "Show options" : "Hide");
  }

  const wasSkipped = isSkipped(index);
  const options = study.options.map(({ name, full, definition }, at) =>
    button(full, codes[at], () => choose(name), (node) => {
      node.title = definition ?? "";
      node.ariaPressed = String(recordOf(index).label === name);
    }),
  );
  const [search, ...list] = chooser(options);
  const oninput = () => (store.change(key, { ...named, comment: comment.value }), draw());
  const comment = field("comment", "Public comment", { oninput }, (input) => {
    if (input !== document.activeElement) input.value = recordOf(index).comment ?? "";
  });
  // Each keeps its place, so that the second half of a double tap lands on nothing new.
  const controls = {
    s: button("Skip", "S", skip, (node) => (node.disabled = !stepping || isLabelled(index))),
    u: button("Undo", "U", undo, (node) => (node.disabled = !store.steps().length)),
    n: button("Next", "N", advance, (node) => (node.disabled = !stepping || !isLabelled(index))),
  };
  controls.n.className = "go";
  controls.s.style.pointerEvents = "none";
  setTimeout(() => (controls.s.style.pointerEvents = ""), DOUBLE_TAP_MS);
  const status = element("strong", { role: "status" }, [], (node) => {
    const mark = isSwayed(recordOf(index)) ? " (changed after seeing the answers)" : "";
    const ask = stepping ? "Which label is right?" : "Propose a label";
    show(node, isLabelled(index) ? `Your label: ${fullName(recordOf(index).label)}${mark}` : ask);
    html.classList.toggle("unchosen", stepping && !isLabelled(index));
  });
  const defined = study.options.filter(({ definition }) => definition);
  const definitions = element("details", { hidden: !defined.length }, [
    element("summary", {}, ["What the options mean"]),
    ...defined.map((each) => element("p", {}, [element("b", {}, [`${each.full}. `]), each.definition])),
  ]);
  const changed = () =>
    outdated().some((record) => record.case === named.case) &&
    "You labelled this case before its evidence or the options changed.";
  const link = { href: queuePage, title: "The queue" };
  const toQueue = element("a", link, [stepping && queue.length ? progress() : "The queue"]);
  const folder = quietButton("", () => fold(!made.classList.contains("folded")));
  const made = element("section", { className: "review panel", ariaLabel: "Your label" }, [
    storageWarning(stepping && location.protocol === "file:" && !store.read("queue-opened")),
    notice(() => otherTab() || changed() || (stepping && aimReached()) || lateReminder()),
    row("head", [status, toQueue, folder]),
    element("div", { className: "body" }, [
      search, ...list, definitions,
      row("foot", [who(stepping), downloadButton(true)]),
      row("controls", stepping ? [controls.s, controls.u, comment, controls.n] : [controls.u, comment]),
    ]),
  ]);
  document.querySelector("main").after(made);

  let typed = "";
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.repeat || event.isComposing) return;
    const pressed = event.key?.toLowerCase();
    if (event.target.matches?.("input")) {
      if (pressed === "escape" || (pressed === "enter" && !event.target.form)) event.target.blur();
      return;
    }
    typed = /^\d$/.test(pressed) ? typed + pressed : "";
    const isFree = !event.target.closest?.("a, button, summary");
    let target = pressed === "enter" && isFree ? controls.n : controls[pressed];
    if (typed.length === width) [target, typed] = [options[codes.indexOf(typed)], ""];
    const box = { c: comment, "/": !search.hidden && search }[pressed];
    if (box) fold(false), box.focus();
    else if (target && !target.disabled) target.click();
    else return;
    event.preventDefault();
  });
  html.classList.toggle("reviewing", stepping);
  if (stepping && study.hideIds) hideId(index);
  if (stepping) stayBlind(index);
  fold(false);
  draw();
  html.classList.remove("curtain");
  if (!stepping) return options[0].focus({ preventScroll: true });
  const covers = document.querySelector(".beside").getBoundingClientRect().bottom > innerHeight - made.offsetHeight;
  fold(covers && made.offsetHeight > MOST_COVERED * innerHeight && matchMedia(SMALL).matches);
}

function hideId(index) {
  const heading = document.querySelector("main > .id") ?? document.querySelector("h1");
  const [text, title] = [heading.textContent, document.title];
  const instead = sought.has(index) ? `Case ${queue.indexOf(index) + 1}` : "A case to label";
  painters.push(() => {
    heading.textContent = isLabelled(index) ? text : instead;
    document.title = isLabelled(index) ? title : instead;
  });
}

// Links within the case, and to its further parts, keep the address that hides the answers.
function stayBlind(index) {
  // These lead out of the queue, to cases that show their answers.
  document.querySelector("main > .steps")?.remove();
  document.querySelectorAll("#group a").forEach((link, at) => {
    link.hash = "review";
    if (study.hideIds) link.textContent = `another case (${at + 1})`;
  });
  for (const link of document.querySelectorAll("main a")) {
    if (slugOf(link.pathname) !== slugs[index]) continue;
    const anchor = decodeURIComponent(link.hash.slice(1));
    if (link.pathname === location.pathname) {
      link.onclick = () => (document.getElementById(anchor)?.scrollIntoView(), false);
    }
    link.hash = "review";
  }
}
// Starts labelling in the browser. Nothing here changes a figure or sends anything.

document.head.append(element("style", {}, [study.style]));
const host = document.getElementById("review");
if (host.matches("div")) desk(host);
else panel(slugs.indexOf(slugOf(location.pathname)));
draw();
renewKeys();
// A page that Back restores from memory has missed what was done since.
addEventListener("pageshow", ({ persisted }) => persisted && !store.unsaved.size && location.reload());
addEventListener("beforeunload", (event) => store.unsaved.size && event.preventDefault());
})({"ids":["claim-001","claim-002","claim-003","claim-004","claim-005","claim-006","claim-007","claim-008","claim-009","claim-010","claim-011","claim-012","claim-013","claim-014","claim-015","claim-016","claim-017","claim-018","claim-019","claim-020","claim-021","claim-022","claim-023","claim-024","claim-025","claim-026","claim-027","claim-028","claim-029","claim-030","claim-031","claim-032","claim-033","claim-034","claim-035","claim-036","claim-037","claim-038","claim-039","claim-040","claim-041","claim-042","claim-043","claim-044","claim-045","claim-046","claim-047","claim-048","claim-049","claim-050","claim-051","claim-052","claim-053","claim-054","claim-055","claim-056","claim-057","claim-058","claim-059","claim-060","claim-061","claim-062","claim-063","claim-064","claim-065","claim-066","claim-067","claim-068","claim-069","claim-070","claim-071","claim-072","claim-073","claim-074","claim-075","claim-076","claim-077","claim-078","claim-079","claim-080","claim-081","claim-082","claim-083","claim-084","claim-085","claim-086","claim-087","claim-088","claim-089","claim-090","claim-091","claim-092","claim-093","claim-094","claim-095","claim-096","claim-097","claim-098","claim-099","claim-100","claim-101","claim-102","claim-103","claim-104","claim-105","claim-106","claim-107","claim-108","claim-109","claim-110","claim-111","claim-112","claim-113","claim-114","claim-115","claim-116","claim-117","claim-118","claim-119","claim-120","claim-121","claim-122","claim-123","claim-124","claim-125","claim-126","claim-127","claim-128","claim-129","claim-130","claim-131","claim-132","claim-133","claim-134","claim-135","claim-136","claim-137","claim-138","claim-139","claim-140","claim-141","claim-142","claim-143","claim-144","claim-145","claim-146","claim-147","claim-148","claim-149","claim-150","claim-151","claim-152","claim-153","claim-154","claim-155","claim-156","claim-157","claim-158","claim-159","claim-160","claim-161","claim-162","claim-163","claim-164","claim-165","claim-166","claim-167","claim-168","claim-169","claim-170","claim-171","claim-172","claim-173","claim-174","claim-175","claim-176","claim-177","claim-178","claim-179","claim-180","claim-181","claim-182","claim-183","claim-184","claim-185","claim-186","claim-187","claim-188","claim-189","claim-190","claim-191","claim-192","claim-193","claim-194","claim-195","claim-196","claim-197","claim-198","claim-199","claim-200","claim-201","claim-202","claim-203","claim-204","claim-205","claim-206","claim-207","claim-208","claim-209","claim-210","claim-211","claim-212","claim-213","claim-214","claim-215","claim-216","claim-217","claim-218","claim-219","claim-220","claim-221","claim-222","claim-223","claim-224","claim-225","claim-226","claim-227","claim-228","claim-229","claim-230","claim-231","claim-232","claim-233","claim-234","claim-235","claim-236","claim-237","claim-238","claim-239","claim-240","claim-241","claim-242","claim-243","claim-244","claim-245","claim-246","claim-247","claim-248","claim-249","claim-250","claim-251","claim-252"],"slugs":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"keys":"kfeda0afc65b8 k21a2c47907f8 kc760e9b02108 k3d1ff436e325 kf50bfcba036d k7f50d1f66cce k37870a7f3b56 ked259ae5d14c k974d320d9aa9 kf23aed9e2946 kebf3f36d66c7 k325c5296e6da k55ca41dd3b74 k7e796abd1321 k5f5d78718d20 k3e1b04cb23e2 k6cfe4c00345b ke2259a26d7f5 k423dff962b12 k54d8c10dfd68 kf0102589ec72 k6417296cdb9b k05a3f97e312c k9353c8d598cf kb6dfe33c73c4 kb22823f70109 k66f6a4ce09be k64611aa6f8c2 kecf27ff28501 k3724f5b66541 kb92e567f599e k3a0bed1b9c8e k05d84c9709a4 k609f945e533f k599fe04a23e0 k7f4a6e227531 kf3962daf42c6 k35f7bbdbdc2c k31ce70e7f59f kb0fdd62908ad k224c2e7e7713 ka9ef14fa598a kc4bed40f3591 k4eed48f04f55 k98200186876e k37ce6bd7bc56 ke25dadf675fa k0e217150e543 kb59fb036001e kd636a0bf8932 kf6f8b00ce13f k67d2b748be37 k327a7b511100 kfe4153fa000c kfa8485624004 kc2f5be99deca k2ba5ead89e80 k7f86f9566624 kf66fc4bbe160 kc9c23e0a8f08 k2d3c61f64463 k85a2145da272 k4cc28ad2d943 kb9ecab45cdca kdc15f29a3958 k41e1be11345b k8975a5cb1f60 k700b3121e459 k13ede5649d4a kd46321850e5d k943bb047ddb8 k2c9ded553ab9 k318d4a8a81ad k24c67088acdd kc2b68547f49f k37db5264b85e k8f2fc0676b49 k1264adb10ebd k7fa9c5ff44d6 ke8e1c50fff2f k5061461a3f40 k30b723c2646f kb4321fedb49a k7e5c1403ae2c ka806297219b8 ke37d62dc6976 k3285a4237622 kbb9a88089eb4 k84efd7a74c0c k241c4fa91268 ka0712b80b6d2 k9951fa3d6b70 kb075861172b9 k66afb300b027 ke6d908ce5dd6 k5e36ea8de207 k2afb9c0ccadb k8d25c0849918 k02a2ef71a017 kcc24bfddc4e2 k8e762e022f75 k1095289954a0 kc9c506e52f67 k4ec5ec42afa4 k0245e114a540 kf8fb200b1588 k54b9cd9786a6 k058f1108b0ab k60600c9b8a94 k3aeef92920fa k26029fcda80b k9ef890395306 kbf401cf38dbe kd1c5741345b2 k67e2fab608df k35319ceef0b8 kf45bca3b2daa kcf35f5655cd7 ka5536ecef018 k54a7882912c4 kfe71d81c671a kb25a8a58c6a7 k6794e35419eb kc0a5647c8b28 k5535661fe1bb k780cbe887e59 k7b8ffe4d86ff k97c3fca9ae97 k5df8e5b112b2 kcf081ac46be2 kd21527a6b69f k3090dfa142de kd26f527667b2 k203cbac41555 k581facaf09c0 k8165158a2115 kede97705e63d k46e4724a029a ka8dbbc6a1e63 kec22c30949e5 k7418153f1041 kbd22f6134b7b ka55596367b82 k349f1117299b k4fa7d9200aa6 k6b9785eae009 k512ec4ebdbc2 k4ce794c2fc3d k04554009784e k1af9feba5ced k282099b315ba k20a879d6fe3e k961be64d882a kbf307c08f1a5 kce55c79d721a kb7674487baa5 k2910e3fa7672 kb1b328d10fa7 kde23c37600ca k703b51e6aa87 kfa90933ddccd kce83c28599f9 kdd1b544cde38 ke356f97d8e3c k86389c8d0d54 k727f184a5845 kcaa567abfb47 kf698cc20ac70 k7382309c4a18 k617cc001c322 k797b9c8fa65a kde68f18d49f9 k764c775d9a28 kbd4dbc225d80 k2000c285056a k5f7d18b1e36a k8b4e8e0398e7 k9464c4c70ac2 k1da509fad151 kb9967815d6f3 k1427c3081fb9 ke1b65814994c kb13857136891 k83ebde113a0a kf97995c4fd5d kd7b8eca5ab60 k65f6e7742092 kc47713f11c96 kf0bb0f3f922e kf369527909fc k8780aa4aa702 k7a461e6a627a k022908b5c1d9 kbb66dc147cc2 k5f45b81539ae kd4149f10861f k9ebe6185bc57 k06d715ca16db k541bdc53ce2b kad5a5e034aaf ka898b37c5e29 kde57b990de73 k9da2980fcc9f kbef5a06e58a6 k0050f39ae455 kb087f17bb743 k37fb04593876 kaf0bb22ddee2 kc58ac73a3c7f kea4c50c33704 k895e0009746b kfbe358100e27 k2912c6bcf468 k436bfdeb5705 ka319a4a6f7e9 k0f020af607c3 k75794bfa86fc k152ee324a84c k117f590a64db kf82eafc104a8 k1956f2c3de46 k69df8f35617a kbc05ecb1e9ef k8524447ed7d6 kf5727dc6dc4a k1ab6156bd127 kb9381d2fc604 kc28bed38059f kbb8b2251c817 k8bba42c0175c k0fb12923fe17 ka4d0c3abde47 ke419db772b1d k6a5f579cd3b9 k75979d1e3691 kcb4f92156f8f kbe67d267e51d k779c34628c88 kcde6f652331e kf17c62f65de8 kb603b9b1c276 k1d7d3d9c1a1a k3ea062e96984 k7a26b7da1c0c k1cb5374d20a5 k2eea3c191c47 k33c529b12b48 kdfc2025eb0a7 kfc3aa07118d2 kf04d8f1f5d6b kf4f9d824afcb k15d9d69934aa","optionsKey":"2210","formerKeys":"assets/former-keys.9f20717c89.js","queue":[[21,"disagreement"],[250,"disagreement"],[13,"disagreement"],[153,"spot check"],[144,"disagreement"],[99,"disagreement"],[218,"disagreement"],[213,"spot check"],[116,"disagreement"],[205,"disagreement"],[82,"disagreement"],[105,"spot check"],[249,"disagreement"],[72,"disagreement"],[162,"disagreement"],[228,"spot check"],[38,"disagreement"],[61,"disagreement"],[124,"disagreement"],[113,"spot check"],[81,"disagreement"],[101,"disagreement"],[27,"disagreement"],[119,"spot check"],[3,"disagreement"],[93,"disagreement"],[217,"disagreement"],[206,"spot check"],[123,"disagreement"],[54,"disagreement"],[180,"disagreement"],[58,"spot check"],[88,"disagreement"],[83,"disagreement"],[126,"disagreement"],[240,"spot check"],[17,"disagreement"],[247,"disagreement"],[171,"disagreement"],[68,"spot check"],[186,"disagreement"],[11,"disagreement"],[31,"disagreement"],[147,"spot check"],[204,"unsure"],[214,"unsure"],[23,"disagreement"],[92,"spot check"],[225,"disagreement"],[42,"disagreement"],[158,"disagreement"],[152,"spot check"],[202,"disagreement"],[130,"unsure"],[232,"unsure"],[201,"spot check"],[246,"unsure"],[18,"disagreement"],[62,"disagreement"],[194,"spot check"],[98,"disagreement"],[55,"disagreement"],[0,"disagreement"],[243,"spot check"],[173,"unsure"],[143,"unsure"],[210,"disagreement"],[192,"spot check"],[36,"unsure"],[25,"disagreement"],[10,"unsure"],[154,"spot check"],[215,"unsure"],[71,"disagreement"],[89,"disagreement"],[6,"spot check"],[74,"disagreement"],[166,"disagreement"],[233,"disagreement"],[79,"spot check"],[198,"disagreement"],[1,"disagreement"],[178,"disagreement"],[76,"spot check"],[200,"disagreement"],[140,"disagreement"],[125,"disagreement"],[33,"spot check"],[37,"disagreement"],[32,"disagreement"],[111,"disagreement"],[43,"spot check"],[191,"disagreement"],[96,"disagreement"],[65,"disagreement"],[107,"spot check"],[49,"disagreement"],[235,"disagreement"],[197,"unsure"],[239,"spot check"],[34,"disagreement"],[222,"disagreement"],[145,"disagreement"],[177,"spot check"],[29,"disagreement"],[146,"unsure"],[251,"disagreement"],[118,"spot check"],[106,"disagreement"],[133,"disagreement"],[52,"disagreement"],[132,"spot check"],[169,"disagreement"],[237,"disagreement"],[4,"disagreement"],[221,"spot check"],[75,"disagreement"],[67,"disagreement"],[70,"disagreement"],[97,"spot check"],[103,"disagreement"],[35,"unsure"],[131,"disagreement"],[45,"spot check"],[231,"unsure"],[241,"disagreement"],[179,"disagreement"],[50,"spot check"],[176,"disagreement"],[141,"disagreement"],[28,"disagreement"],[137,"spot check"],[195,"disagreement"],[236,"disagreement"],[90,"disagreement"],[139,"spot check"],[175,"disagreement"],[40,"disagreement"],[245,"disagreement"],[223,"spot check"],[77,"disagreement"],[15,"disagreement"],[248,"disagreement"],[122,"spot check"],[172,"disagreement"],[64,"disagreement"],[108,"disagreement"],[136,"spot check"],[238,"disagreement"],[142,"disagreement"],[157,"unsure"],[159,"spot check"],[5,"disagreement"],[9,"disagreement"],[150,"disagreement"],[149,"spot check"],[86,"disagreement"],[41,"disagreement"],[87,"disagreement"],[109,"spot check"],[187,"unsure"],[95,"disagreement"],[230,"disagreement"],[226,"spot check"],[22,"disagreement"],[234,"disagreement"],[114,"unsure"],[227,"spot check"],[199,"unsure"],[46,"disagreement"],[184,"disagreement"],[63,"spot check"],[57,"disagreement"],[80,"unsure"],[120,"disagreement"],[129,"spot check"],[151,"disagreement"],[100,"disagreement"],[182,"unsure"],[212,"spot check"],[51,"unsure"],[85,"disagreement"],[220,"disagreement"],[44,"spot check"],[84,"disagreement"],[163,"unsure"],[127,"disagreement"],[39,"spot check"],[7,"disagreement"],[229,"disagreement"],[115,"unsure"],[104,"spot check"],[219,"disagreement"],[110,"disagreement"],[216,"disagreement"],[56,"spot check"],[60,"disagreement"],[183,"disagreement"],[224,"disagreement"],[242,"spot check"],[2,"disagreement"],[164,"disagreement"],[138,"disagreement"],[160,"spot check"],[102,"disagreement"],[128,"unsure"],[12,"unsure"],[26,"spot check"],[196,"disagreement"],[47,"disagreement"],[209,"disagreement"],[73,"spot check"],[156,"disagreement"],[91,"disagreement"],[188,"unsure"],[207,"spot check"],[148,"disagreement"],[208,"disagreement"],[59,"disagreement"],[78,"spot check"],[53,"unsure"]],"aim":0,"recorded":{},"options":[{"name":"supported","full":"Supported","definition":"The record shows that the claim is true."},{"name":"contradicted","full":"Contradicted","definition":"The record shows that the claim is false."},{"name":"not_stated","full":"Not stated","definition":"The claim could be true or false: it depends on a fact that the record does not give. An author's own assurance is not such a fact."}],"hideIds":false,"columns":["case","key","label","by","date","comment","sought","status","was"],"formula":"'*[=+\\-@\\s]","style":".unchosen main>:not(.blind){display:none!important}main{isolation:isolate}.reviewing main{min-height:calc(100vh - 100px);padding-top:20px}.review{padding:12px 16px;border:1px solid var(--muted);border-radius:8px;background:var(--card)}.review.desk{margin:16px 0}.review.panel{position:sticky;clear:both;bottom:8px;z-index:2;max-height:85vh;margin-top:24px;overflow-y:auto;box-shadow:0 2px 18px #0003}.review .row{display:flex;flex-wrap:wrap;gap:8px;align-items:center}.desk>.row ~ *,.panel .body>*,.review details p{margin:8px 0 0}.review :is(.head,.foot,.who){gap:0 16px}.review :is(.head strong,.who){flex:1 1 auto}.review .who form{flex:1 1 16em;max-width:28em}.review :is(.head a,.foot,.progress,details){font-size:13px}.reviewing :is(.foot,.foot .who){flex-wrap:nowrap;min-width:0;white-space:nowrap}.review .foot button{flex:none}.review .who>span{overflow:hidden;text-overflow:ellipsis}.folded .body{display:none}.review summary{color:var(--muted);cursor:pointer}.review>.warning{margin-bottom:8px}.review>.warning:not(.row ~ *){margin-top:0}.review .body .options{max-height:26vh;margin:5px -4px -4px;padding:4px;overflow-y:auto}.review .body .more{display:block;margin-top:4px;text-align:center}.review :is(button,input,.go){min-height:40px;padding:7px 12px;border:1px solid var(--muted);border-radius:5px;background:var(--card);color:var(--ink);font:inherit}.review button{cursor:pointer;touch-action:manipulation}.review button:disabled{opacity:.45;cursor:default}.review .options button{flex:1 1 auto;background:var(--shade);font-weight:600}.review :is(.go,.options [aria-pressed=\"true\"]){border-color:var(--ink);background:var(--ink);color:var(--paper);font-weight:600;text-decoration:none}.review input{flex:1 1 10em;width:0;font-size:16px}.review [type=\"search\"]{width:100%}.review :is(.quiet,.foot>button){min-height:28px;padding:0;border:0;background:none;color:var(--link);text-decoration:underline;text-underline-offset:.18em}.review.folded .head .quiet{min-height:40px;font-weight:600}.review kbd{margin-right:8px;padding:0 5px;border:1px solid;border-radius:3px;font:12px var(--mono);opacity:.75}.review progress{width:80px;margin-right:8px;accent-color:var(--ink);vertical-align:middle}.desk .progress{flex:3 1 auto;margin-left:8px}.done{margin-left:10px;font-size:13px;font-weight:600;white-space:nowrap}tr:has(.done:not([hidden])){background:var(--shade)}@media (max-width:600px),(max-height:500px){.reviewing .top{display:none}.reviewing main{min-height:100vh;padding-top:8px}.review{padding:8px 10px;font-size:14px}.review.panel{bottom:0;margin-inline:-16px;padding-top:4px;border-width:1px 0 0;border-radius:0}.review kbd,.panel progress{display:none}.review .row{gap:6px}.review :is(.head,.foot,.who){gap:0 10px}.panel .head{flex-wrap:nowrap;line-height:1.2}.panel .head .quiet{flex:none}.panel .body>*{margin-top:4px}.panel .warning{padding-block:4px}.panel .controls input{flex-basis:4em}.panel .controls>*{padding-inline:6px}.panel .controls ::placeholder{font-size:13px}.reviewing .foot:has(form:not([hidden]))>button{display:none}.review .body [type=\"search\"]:not([hidden]) + .options{max-height:40vh}}@media print{.review{display:none}}"})
