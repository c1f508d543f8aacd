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
