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
})({"ids":["case-001","case-002","case-003","case-004","case-005","case-006","case-007","case-008","case-009","case-010","case-011","case-012","case-013","case-014","case-015","case-016","case-017","case-018","case-019","case-020","case-021","case-022","case-023","case-024","case-025","case-026","case-027","case-028","case-029","case-030","case-031","case-032","case-033","case-034","case-035","case-036","case-037","case-038","case-039","case-040","case-041","case-042","case-043","case-044","case-045","case-046","case-047","case-048","case-049","case-050","case-051","case-052","case-053","case-054","case-055","case-056","case-057","case-058","case-059","case-060","case-061","case-062","case-063","case-064","case-065","case-066","case-067","case-068","case-069","case-070","case-071","case-072","case-073","case-074","case-075","case-076","case-077","case-078","case-079","case-080","case-081","case-082","case-083","case-084","case-085","case-086","case-087","case-088","case-089","case-090","case-091","case-092","case-093","case-094","case-095","case-096","case-097","case-098","case-099","case-100"],"slugs":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"keys":"k0d9a2ffe05d8 k12cd45e5359e k89e7fc6e7738 k0f0dd1411b23 kb7526b403b49 k6bb9a42d4065 k7b326ca2a325 k05755dc10b59 k30767e7ffd7d kb65febeb51a7 k01b1b038918d k00ea59e1337b k36390ec1e959 k83b7db24024f k98253f5e4262 k41f48816cf57 k93df11d4dfaa ke2ce69fbec22 kf604da77e460 k590373f9ec9b k164adfb29f95 k0d842b78300d k5fc3b30eb376 kf2310d7a4ecc k6d73a52855f9 k4e743ece81cd k4d82ce4b090f k1b7680751a2c k5357ce01c8b0 kd8b639c47c66 kc7b3430c691e k3edbdc4960bd k109c2e597962 kc62be4c998ab ka5996eebc89f kc4b00c437813 kfb6ceaa4b2e0 k742adea7cf7d kdfd5a9f42a29 kce6abcb2040b k2ccd6569e960 k351add3e584d k763e8a824d32 k79aa833838e9 ka4ecd17924ed ke4ae5a5a3f84 kfdcc24366912 k0080d0d652be ka71c8694ae6f kf40b54c8eae7 kf891607526cb kc39e8783b726 kd517f9c53922 k018cb357f916 k639fc6e8fecd kf6256b3dd5b6 k7c2520866b13 k65af37223f8a k6d46bc5a17fe k0920bfeff816 k75dc3202be0a k6f18528438fe kc9a0bffadd18 k94b55e1bebdc k620a6d9c8f51 kb1bfe6b3fd8c k3c582beaa789 k3af4f8734a73 kd2e9a2273f33 k51919af7c03e kbbebbcc0c1e2 k5b618530f23b kc79d1b303426 k7200f1bc3b49 k43c382acf2c5 k10cd367a0354 k94562f170431 k93ed7f83e47d k0c1925cfda98 k039011e04ecf k8d0f4e9db54e kf46e1d0d8d7a k82886c00634d k03afbdfad404 k93022c143978 k9e0efb1559dc k95b016ee038c ka06fd2802c9d kc77e99d6e002 k4c741b4dc50d k952c42a444ed k03b5cf282397 k7920d05a50f7 k6a598275de1f k89b68eaecabb k3717df285086 kb77263637410 k489ccd175863 k89f7083d723c k7f509308881d","optionsKey":"8da9","formerKeys":"assets/former-keys.0086df5266.js","queue":[[69,"disagreement"],[48,"disagreement"],[38,"disagreement"],[31,"spot check"],[33,"disagreement"],[8,"disagreement"],[42,"disagreement"],[99,"disagreement"],[54,"disagreement"],[58,"disagreement"],[72,"disagreement"],[89,"disagreement"],[98,"disagreement"],[79,"disagreement"],[47,"disagreement"],[13,"disagreement"],[32,"disagreement"],[26,"disagreement"],[17,"disagreement"],[60,"disagreement"],[46,"disagreement"],[86,"disagreement"],[27,"disagreement"],[12,"disagreement"],[64,"disagreement"],[4,"disagreement"],[43,"disagreement"],[41,"disagreement"],[71,"disagreement"],[92,"disagreement"],[39,"disagreement"],[15,"disagreement"],[65,"disagreement"],[56,"disagreement"],[5,"disagreement"],[44,"disagreement"],[23,"disagreement"],[88,"disagreement"],[50,"disagreement"],[78,"disagreement"],[30,"disagreement"],[70,"disagreement"],[25,"disagreement"],[67,"disagreement"],[66,"disagreement"],[62,"disagreement"],[34,"disagreement"],[7,"disagreement"],[24,"disagreement"],[1,"disagreement"],[6,"disagreement"],[91,"disagreement"],[74,"disagreement"],[95,"disagreement"],[63,"disagreement"],[77,"disagreement"],[18,"disagreement"],[87,"disagreement"],[53,"disagreement"],[51,"disagreement"],[82,"disagreement"],[40,"disagreement"],[83,"disagreement"],[85,"disagreement"],[3,"disagreement"],[14,"disagreement"],[75,"disagreement"],[76,"disagreement"],[59,"disagreement"],[55,"disagreement"],[22,"disagreement"],[21,"disagreement"],[37,"disagreement"],[61,"disagreement"],[45,"disagreement"],[28,"disagreement"],[57,"disagreement"],[16,"disagreement"],[96,"disagreement"],[29,"disagreement"],[36,"disagreement"],[68,"disagreement"],[73,"disagreement"],[20,"disagreement"],[90,"disagreement"],[11,"disagreement"],[81,"disagreement"],[0,"disagreement"],[94,"disagreement"],[80,"disagreement"],[2,"disagreement"],[93,"disagreement"],[84,"disagreement"],[19,"disagreement"],[10,"disagreement"],[35,"disagreement"],[52,"disagreement"],[49,"unsure"],[9,"unsure"],[97,"unsure"]],"aim":0,"recorded":{},"options":[{"name":"vulnerable_injection","full":"Vulnerable (Injection)","definition":"The code shows request data becoming part of the syntax of a query, command, template or program, with no effective defence on the way."},{"name":"vulnerable_broken_access_control","full":"Vulnerable (Access control)","definition":"The code shows that a caller can read or change a record, or use a privilege, that is not theirs, because a check is missing or ineffective."},{"name":"vulnerable_ssrf","full":"Vulnerable (SSRF)","definition":"The code shows request data choosing the host that the server contacts, with no effective restriction."},{"name":"safe","full":"Safe","definition":"The code shows an effective defence for its sensitive operation, or shows that request data cannot steer it."},{"name":"insufficient_context","full":"Insufficient context","definition":"The verdict depends on code or settings that are not shown, such as a project helper, a middleware or the origin of a value."}],"hideIds":false,"columns":["case","key","label","by","date","comment","sought","status","was"],"formula":"'*[=+\\-@\\s]","style":".unchosen main>:not(.blind){display:none!important}main{isolation:isolate}.reviewing main{min-height:calc(100vh - 100px);padding-top:20px}.review{padding:12px 16px;border:1px solid var(--muted);border-radius:8px;background:var(--card)}.review.desk{margin:16px 0}.review.panel{position:sticky;clear:both;bottom:8px;z-index:2;max-height:85vh;margin-top:24px;overflow-y:auto;box-shadow:0 2px 18px #0003}.review .row{display:flex;flex-wrap:wrap;gap:8px;align-items:center}.desk>.row ~ *,.panel .body>*,.review details p{margin:8px 0 0}.review :is(.head,.foot,.who){gap:0 16px}.review :is(.head strong,.who){flex:1 1 auto}.review .who form{flex:1 1 16em;max-width:28em}.review :is(.head a,.foot,.progress,details){font-size:13px}.reviewing :is(.foot,.foot .who){flex-wrap:nowrap;min-width:0;white-space:nowrap}.review .foot button{flex:none}.review .who>span{overflow:hidden;text-overflow:ellipsis}.folded .body{display:none}.review summary{color:var(--muted);cursor:pointer}.review>.warning{margin-bottom:8px}.review>.warning:not(.row ~ *){margin-top:0}.review .body .options{max-height:26vh;margin:5px -4px -4px;padding:4px;overflow-y:auto}.review .body .more{display:block;margin-top:4px;text-align:center}.review :is(button,input,.go){min-height:40px;padding:7px 12px;border:1px solid var(--muted);border-radius:5px;background:var(--card);color:var(--ink);font:inherit}.review button{cursor:pointer;touch-action:manipulation}.review button:disabled{opacity:.45;cursor:default}.review .options button{flex:1 1 auto;background:var(--shade);font-weight:600}.review :is(.go,.options [aria-pressed=\"true\"]){border-color:var(--ink);background:var(--ink);color:var(--paper);font-weight:600;text-decoration:none}.review input{flex:1 1 10em;width:0;font-size:16px}.review [type=\"search\"]{width:100%}.review :is(.quiet,.foot>button){min-height:28px;padding:0;border:0;background:none;color:var(--link);text-decoration:underline;text-underline-offset:.18em}.review.folded .head .quiet{min-height:40px;font-weight:600}.review kbd{margin-right:8px;padding:0 5px;border:1px solid;border-radius:3px;font:12px var(--mono);opacity:.75}.review progress{width:80px;margin-right:8px;accent-color:var(--ink);vertical-align:middle}.desk .progress{flex:3 1 auto;margin-left:8px}.done{margin-left:10px;font-size:13px;font-weight:600;white-space:nowrap}tr:has(.done:not([hidden])){background:var(--shade)}@media (max-width:600px),(max-height:500px){.reviewing .top{display:none}.reviewing main{min-height:100vh;padding-top:8px}.review{padding:8px 10px;font-size:14px}.review.panel{bottom:0;margin-inline:-16px;padding-top:4px;border-width:1px 0 0;border-radius:0}.review kbd,.panel progress{display:none}.review .row{gap:6px}.review :is(.head,.foot,.who){gap:0 10px}.panel .head{flex-wrap:nowrap;line-height:1.2}.panel .head .quiet{flex:none}.panel .body>*{margin-top:4px}.panel .warning{padding-block:4px}.panel .controls input{flex-basis:4em}.panel .controls>*{padding-inline:6px}.panel .controls ::placeholder{font-size:13px}.reviewing .foot:has(form:not([hidden]))>button{display:none}.review .body [type=\"search\"]:not([hidden]) + .options{max-height:40vh}}@media print{.review{display:none}}"})
