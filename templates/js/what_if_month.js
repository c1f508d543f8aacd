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
