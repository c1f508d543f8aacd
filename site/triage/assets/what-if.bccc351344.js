// Weighs the rates and margins that scoring made by the reader's figures, and words the result.
"use strict";

const sum = (values) => values.reduce((a, b) => a + b, 0);

function months({ ways, outcomes, dials, power }, inputs) {
  const added = (tables) => outcomes.map((_, n) => [0, 1, 2].map((fate) => sum(tables.map((t) => t[n][fate]))));
  const dialled = (tables) => added(tables.map((each, n) => each[each.length > 1 ? inputs.positions[n] : 0]));
  const price = (id) => (inputs.prices.get(id) ?? 0) / 1000;
  const fallback = sum(ways.flatMap((way) => way.evaluators.slice(1)).map(price));
  const volume = inputs.shares.map((share) => inputs.checks * share);
  const moved = dials.some((dial, n) => dial.start !== inputs.positions[n]);
  const first = dialled(ways[0].rates).flat();
  const found = ways.flatMap((way, n) => {
    const [rates, backed] = [dialled(way.rates), ["incumbent", "person"].includes(way.setup)];
    const approved = way.approved && !(backed && moved);
    const twin = backed && rates.flat().every((rate, at) => Math.abs(rate - first[at]) < 1e-5);
    if (twin && (ways[0].approved || !approved)) return [];
    if (inputs.shares.some((share, at) => share && !way.cases[at])) return [];
    const total = (fate, among = () => true) => sum(outcomes.map((o, at) => among(o) * volume[at] * rates[at][fate]));
    const [misses, alarms, reviews] = [total(0, (o) => o.positive), total(0, (o) => !o.positive), total(1)];
    const calls = inputs.checks * price(way.evaluators[0]) + total(2) * fallback;
    const dollars = { misses: misses * inputs.miss, alarms: alarms * inputs.alarm, reviews: reviews * inputs.review, calls };
    const counts = { misses, alarms, reviews, hours: (reviews * inputs.minutes) / 60 };
    const priced = way.evaluators.every((id) => inputs.prices.get(id) !== null);
    return { way: n, counts, dollars, cost: sum(Object.values(dollars)), priced, approved };
  }).sort((a, b) => Math.round(a.cost * 1e4) - Math.round(b.cost * 1e4));
  for (const month of found) {
    const [way, best] = [ways[month.way], ways[found[0].way]];
    const margins = added([dialled(way.drift), way.margins[found[0].way], dialled(best.drift)]);
    const each = margins.map(([wrong, review, handed], n) => (
      volume[n] * (wrong * (outcomes[n].positive ? inputs.miss : inputs.alarm) + review * inputs.review + handed * fallback)
    ));
    month.margin = sum(each.map((margin) => margin ** power)) ** (1 / power);
    month.extra = Math.max(0, month.cost - found[0].cost);
  }
  return found;
}

/** A half goes up, even if floating point has left it just short. */
const rounded = (value, unit) => Math.floor(value / unit + 0.5 + 1e-6) * unit;
const count = (value) => (value > 1e-9 && value < 0.5 ? "<1" : rounded(value, 1).toLocaleString("en-US"));

/** In three digits, or in cents under $100. */
function money(value, plus = "") {
  const size = rounded(Math.abs(value), 0.01);
  const text = size < 100 ? size.toFixed(2) : count(rounded(size, 10 ** (`${BigInt(Math.floor(size))}`.length - 3)));
  return `${size ? (value < 0 ? "−" : plus) : ""}$${text}`;
}

/** The texts of a row, after its name. */
function cells(words, month, cheapest) {
  const [low, high] = [-1, 1].map((side) => money(month.extra + side * month.margin, "+"));
  const gap = cheapest ? ["", ""] : [money(month.extra, "+"), `${low} to ${high}`];
  return [money(month.cost), ...gap, ...Object.keys(words.columns).map((key) => count(month.counts[key]))];
}

/** A headline, and at most two more sentences. */
function finding({ outcomes }, words, inputs, [best, ...others]) {
  if (!best) {
    const names = words.outcomes.filter((_, n) => inputs.shares[n] && !outcomes[n].cases).map((name) => `“${name}”`);
    return ["Too few labels to tell.", `No labelled case is ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names)}.`];
  }
  const [name, cost] = [words.ways[best.way], `about ${money(best.cost)} a month`];
  const doubt = best.way === words.backed
    ? `But the go-ahead is for ${words.by_kind ? "each kind of case at its own" : "another"} threshold.`
    : `But this study does not support switching ${words.by_kind ? "every kind of case " : ""}to it.`;
  const rest = best.approved ? [] : [doubt];
  if (!best.priced) return [`${name} may be cheapest: ${cost}, plus model calls.`, rest.join("")];
  const close = others.filter((month) => month.extra <= month.margin);
  const dearer = others.find((month) => month.extra > month.margin);
  if (close.length === 1) rest.push(`${words.ways[close[0].way]} could be just as cheap.`);
  if (close.length > 1) rest.push(`The ranking is not certain: ${close.length} other options could be just as cheap.`);
  else if (dearer) {
    const over = (key) => dearer.dollars[key] - best.dollars[key];
    const key = Object.keys(best.dollars).reduce((a, b) => (over(b) > over(a) ? b : a));
    const cause = words.columns[key]?.toLowerCase() ?? "model calls";
    rest.push(`${words.ways[dearer.way]} would cost about ${money(dearer.cost)}, mainly because of ${cause}.`);
  }
  return [`${name} looks cheapest: ${cost}, counting mistakes and reviews.`, rest.slice(0, 2).join(" ")];
}

/** The choice that is written as `text` or, failing that, the only one that differs just in letter case. */
function spelt(text, choices) {
  if (choices.includes(text)) return text;
  const alike = new Set(choices.filter((choice) => choice.toLowerCase() === text.toLowerCase()));
  return alike.size === 1 ? [...alike][0] : undefined;
}

/** Whether a name in the address is one that mail and social sites add to the links that they pass on. */
const isTracking = (name) => /^(utm_|mc_|_hs|_g[al]$|ref(_src)?$|\w+cl[ik]*d$)/i.test(name);

// Keeps the what-if page's boxes, address and figures in step. Without it the page is one example.
{
  const byId = (id) => document.getElementById(id);
  const { counts, words, form } = JSON.parse(byId("what-if-data").textContent);
  const digits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 12 });
  const shown = (value) => (value === null ? "" : digits.format(value));
  const quoted = (text) => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;

  // A bad entry falls back on `before`, the value from before it was begun, and not on its own
  // first digits. A field is `given` once the reader or the address has put something in it.
  const all = [form.checks, ...form.shares, ...form.costs, ...form.prices];
  for (const [n, box] of document.querySelectorAll(".box input").entries()) {
    Object.assign(all[n], { box, example: all[n].value, before: all[n].value });
  }
  const rest = form.shares[form.rest];
  const [fields, shares] = [all, form.shares].map((list) => list.filter((field) => field !== rest));
  const sliders = counts.dials.map((dial, n) => ({ ...dial, ...form.sliders[n], box: byId(dial.key) }));
  const lines = new Map([...document.querySelectorAll("[data-way]")].map((line) => [Number(line.dataset.way), line]));
  const copy = document.querySelector("[data-copy=address]");
  const copyText = copy.textContent;
  let timer;

  /** Reads "40,000", "$2.50" or "5%". A comma must part thousands, since "0,5" could be two things. */
  function number(text, unit) {
    const grouped = /^[1-9]\d{0,2}([,\s]\d{3})+(?!\d)/;
    const bare = text.replace(unit, "").trim().replace(grouped, (whole) => whole.replace(/\D/g, ""));
    return /^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(bare) ? Number(bare) : NaN;
  }

  function read(field) {
    const [text, whole] = [field.box.value.trim(), field === form.checks];
    const value = !text && form.prices.includes(field) ? null : number(text, field.unit);
    // "40.000" is forty thousand to many readers.
    const doubtful = whole ? text.includes(".") || value % 1 : form.costs.includes(field) && /^\$?[1-9]\d{0,2}\.\d{3}$/.test(text);
    const good = value <= field.most && !doubtful;
    const kind = whole ? "a whole number, such as 40,000"
      : field.unit === "%" ? "a number from 0 to 100" : "a number from 0 to a trillion, such as 2.50";
    field.value = good ? value : field.before;
    field.fault = good ? "" : `${text ? `${quoted(text)} is ignored` : "this is empty"}. It takes ${kind}.`;
  }

  function readBoxes() {
    fields.forEach(read);
    const left = (list) => Number((100 - sum(list.map((field) => field.value))).toFixed(9));
    // Whoever gives a mix gives all of it: 5% of one outcome leaves 95% to the rest.
    const own = shares.some((field) => field.given && !field.fault);
    const unset = shares.filter((field) => !field.given);
    for (const field of unset) field.value = own ? 0 : field.before;
    const total = 100 - left(shares);
    for (const field of total > 100 ? shares : []) {
      if (field.given && field.value !== field.before) {
        field.fault = `${quoted(field.box.value)} is ignored. The shares would come to ${shown(total)}%.`;
      }
      field.value = field.before;
    }
    rest.value = Math.abs(left(shares));
    for (const field of [rest, ...unset]) field.box.value = shown(field.value);
  }

  function readAddress() {
    const inputs = new Map([...all, ...sliders].map((each) => [each.key, each]));
    const given = new Map([...new URLSearchParams(location.search)].map(([key, text]) => (
      [spelt(key, [...inputs.keys()]) ?? key, text]
    )));
    const faults = [];
    for (const [key, text] of given) {
      const input = inputs.get(key);
      if (fields.includes(input)) {
        input.box.value = text;
        input.given = true;
        if (form.prices.includes(input)) byId("prices").open = true;
      } else if (sliders.includes(input)) {
        const [{ values, texts }, value] = [input, text.trim() ? Number(text) : NaN];
        const gaps = values.map((each) => Math.abs(each - value));
        if (value >= values[0] && value <= values.at(-1)) input.box.value = gaps.indexOf(Math.min(...gaps));
        else faults.push(`${key}: ${quoted(text)} is ignored. It takes ${texts[0]} to ${texts.at(-1)}.`);
      } else if (!input && !isTracking(key)) {
        faults.push(`${quoted(key)} is ignored. This page has no such input.`);
      }
    }
    readBoxes();
    if (given.has(rest.key) && number(given.get(rest.key), "%") !== rest.value) {
      faults.push(`${rest.key}: ${quoted(given.get(rest.key))} is ignored. It is what the others leave.`);
    }
    for (const field of fields) {
      if (field.fault) faults.push(`${field.key}: ${field.fault}`);
      Object.assign(field, { before: field.value, given: field.given && !field.fault });
      field.box.value = shown(field.value);
    }
    return faults.map((fault) => `In the address: ${fault}`);
  }

  /** Every input but an unchanged price, so that a link keeps its meaning if the study grows. */
  function address() {
    const kept = fields.filter((f) => !form.prices.includes(f) || f.value !== f.example);
    const url = new URL(location);
    url.search = new URLSearchParams([
      ...kept.map((field) => [field.key, field.value ?? ""]),
      ...sliders.map((slider) => [slider.key, slider.values[slider.box.value]]),
    ]);
    return url.href;
  }

  // Writing the same text again would make a screen reader repeat it.
  function write(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  function draw() {
    const costs = Object.fromEntries(form.costs.map((field) => [field.key, field.value]));
    const inputs = {
      miss: 0,
      alarm: costs.wrong,
      ...costs,
      checks: form.checks.value,
      shares: form.shares.map((field) => field.value / 100),
      prices: new Map(form.prices.map((field) => [field.key.slice("price.".length), field.value])),
      positions: sliders.map((slider) => slider.box.valueAsNumber),
    };
    const found = months(counts, inputs);
    finding(counts, words, inputs, found).forEach((text, n) => write(byId("answer").children[n], text));
    byId("month").querySelector("tbody").replaceChildren(...found.map((month, rank) => {
      const [line, texts] = [lines.get(month.way), cells(words, month, !rank)];
      line.querySelectorAll("td > *").forEach((slot, n) => write(slot, texts[n]));
      line.querySelector(".unapproved").hidden = month.approved;
      line.querySelector(".unpriced").hidden = month.priced;
      return Object.assign(line, { hidden: false });
    }));
    byId("month").hidden = !found.length;
    for (const { box, fault } of fields) box.ariaInvalid = Boolean(fault);
    for (const { box, texts } of sliders) {
      box.ariaValueText = box.previousElementSibling.textContent = texts[box.value];
      byId("reset").hidden = sliders.every((slider) => slider.box.valueAsNumber === slider.start);
    }
    write(byId("example"), fields.some((field) => field.given) ? "Change any of these figures." : "An example. Type your own figures.");
    write(byId("address"), address());
    write(copy, copyText);
  }

  function warn(faults) {
    write(byId("ignored"), faults.join("\n"));
    byId("ignored").hidden = !faults.length;
  }

  function changed() {
    readBoxes();
    draw();
    const faults = fields.filter((f) => f.fault).map((f) => `${f.label}: ${f.fault} Still using ${shown(f.value) || "no price"}.`);
    if (!faults.length) warn([]);
    // "40,0" is no fault halfway through typing, and browsers refuse a flood of new addresses.
    clearTimeout(timer);
    timer = setTimeout(() => {
      warn(faults);
      history.replaceState(null, "", address());
    }, 400);
  }

  for (const field of fields) {
    field.box.readOnly = false;
    field.box.addEventListener("input", () => (field.given = true));
    field.box.addEventListener("change", () => fields.forEach((each) => (each.before = each.value)));
  }
  for (const { box } of sliders) box.disabled = false;
  byId("inputs").addEventListener("input", changed);
  byId("reset")?.addEventListener("click", () => {
    for (const { box, start } of sliders) box.value = start;
    sliders[0].box.focus();
    changed();
  });
  warn(readAddress());
  readBoxes();
  draw();
}
