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
