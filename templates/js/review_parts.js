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
