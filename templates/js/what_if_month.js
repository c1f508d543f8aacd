// Weighs the rates and margins that scoring made, and fills in the report's phrases.
// `months` and `tell` have twins in Python, which make the worked example.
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

function tell({ ways, outcomes }, words, inputs, [best, ...others]) {
  const say = (key, blanks) => words.phrases[key].replace(/{(\w+)}/g, (_, name) => blanks[name]);
  const rounded = (value, unit) => Math.floor(value / unit + 0.5 + 1e-6) * unit;
  const count = (value) => (value > 1e-9 && value < 0.5 ? "<1" : rounded(value, 1).toLocaleString("en-US"));
  function money(value, plus = "") {
    const size = rounded(Math.abs(value), 0.01);
    const text = size < 100 ? size.toFixed(2) : count(rounded(size, 10 ** (`${BigInt(Math.floor(size))}`.length - 3)));
    return `${size ? (value < 0 ? "−" : plus) : ""}$${text}`;
  }
  if (!best) {
    const names = words.outcomes.filter((_, n) => inputs.shares[n] && !outcomes[n].cases).map((name) => `“${name}”`);
    const listed = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
    return { lead: [say("unlabelled"), say("no label", { outcomes: listed })], rows: [] };
  }
  const blanks = { best: words.ways[best.way], cost: money(best.cost) };
  function against(key, month) {
    if (!month) return "";
    const over = (each) => month.dollars[each] - best.dollars[each];
    const cause = say(Object.keys(best.dollars).reduce((a, b) => (over(b) > over(a) ? b : a)));
    return say(key, { next: words.ways[month.way], cost: money(month.cost), cause });
  }
  const [close, alsoClose] = others.filter((month) => month.extra <= month.margin);
  const dearer = against("dearer", others.find((month) => month.extra > month.margin));
  const rivals = [against("close", close), alsoClose ? say("others") : dearer];
  const rest = [!best.approved && say("refused"), ...(best.priced ? rivals : [])];
  const rows = [best, ...others].map((month) => {
    const incomplete = outcomes.some(({ cases }, n) => cases !== ways[month.way].cases[n]);
    const holds = { unapproved: !month.approved, unpriced: !month.priced, incomplete };
    const [low, high] = [-1, 1].map((side) => money(month.extra + side * month.margin, "+"));
    return [month.way, [
      Object.keys(holds).filter((key) => holds[key]).map((key) => say(key)).join("; "),
      money(month.cost),
      ...(month === best ? ["", ""] : [money(month.extra, "+"), say("range", { low, high })]),
      ...Object.keys(words.columns).map((key) => count(month.counts[key])),
    ]];
  });
  return { lead: [say(best.priced ? "cheapest" : "floor", blanks), rest.filter(Boolean).slice(0, 2).join(" ")], rows };
}
