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
