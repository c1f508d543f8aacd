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
