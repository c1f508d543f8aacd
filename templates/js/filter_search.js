// Search. An index says of each case whether it holds a piece of text, and its text settles any doubt.
const [NO, MAYBE, YES] = [0, 1, 2];
const UNIT_START = /(?=[\xe0-\xff])|(?<![a-z\x80-\xff])(?=[a-z\x80-\xff])|(?<!\d)(?=\d)/;
// In shards. A phrase that needs more than the first of these starts with the second. It then loads
// the rest, or the text of the cases that are left, whichever is less.
const [ALL_AT_ONCE, TO_START] = [10, 4];
const PLACES = 2 ** 32;

// Each word or quoted phrase of a search, folded as `filter_index.py` folds a case's text.
function wanted(search) {
  const found = search.toLowerCase().replaceAll("ς", "σ").matchAll(/["“„]([^"“”]+)["”“](?!\S)|\S+/g);
  const plain = (text) => text.trim().replace(/\s+/g, " ").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  return [...found].map(([word, phrase]) => plain(phrase ?? word)).filter(Boolean);
}

// The cheapest look-ups of pairs that leave out none of the units, each with its first unit's number.
function cheapestPairs(shards, units) {
  const best = [];
  for (let at = 0; at < units.length - 1; at++) {
    const pair = jointLookUp(shards, "pairs", [units[at], at > 0], [units[at + 1], at + 2 < units.length]);
    const before = best[at - 2]?.cost <= best[at - 1]?.cost ? best[at - 2] : best[at - 1];
    best.push({ cost: (before?.cost ?? 0) + pair.cost, pairs: [...(before?.pairs ?? []), { ...pair, at }] });
  }
  return best.at(-1).pairs.sort((a, b) => a.cost - b.cost);
}

// Where a phrase would start, for each place that has this pair of it: a case and a place as one number, in order.
async function startsOf(pair) {
  const starts = [];
  const keys = await lookUp(pair, (i, place) => place >= pair.at && starts.push(i * PLACES + place - pair.at));
  return keys > 1 ? new Float64Array(starts).sort() : starts;
}

function inBoth(these, those) {
  const both = [];
  for (let a = 0, b = 0; a < these.length && b < those.length; ) {
    if (these[a] === those[b]) both.push(these[a]);
    if (these[a] <= those[b]) a++;
    else b++;
  }
  return both;
}

// Marks in `holds` the cases that have these units in a row. Only those among `cases` matter.
async function markPhrase(shards, units, cases, holds, certainty) {
  const rest = cheapestPairs(shards, units);
  const costOf = (pairs) => pairs.reduce((sum, { cost }) => sum + cost, 0);
  if (rest.length === 1) return lookUp(rest[0], (i) => (holds[i] = certainty));
  const first = rest.splice(0, costOf(rest) > ALL_AT_ONCE ? 1 : Infinity);
  while (rest.length && costOf(first) < TO_START) first.push(rest.shift());
  const mark = (starts, as) => starts.forEach((start) => (holds[Math.floor(start / PLACES)] = as));
  const starts = (await Promise.all(first.map(startsOf))).reduce(inBoth);
  if (!rest.length) return mark(starts, certainty);
  mark(starts, MAYBE);
  if (new Set(cases.filter((i) => holds[i]).map((i) => partOf(i, index.casesAText))).size <= costOf(rest)) return;
  holds.fill(NO);
  mark((await Promise.all(rest.map(startsOf))).reduce(inBoth, starts), certainty);
}

// NO, MAYBE or YES for each of `cases`, by its number.
async function holdersOf(shards, typed, cases) {
  const holds = new Uint8Array(index.corpus.length);
  if (!shards) return holds.fill(MAYBE);
  if (/^[a-z\d]$/.test(typed)) {
    const has = bits((await parts.get("letters-0"))[typed]);
    return holds.map((_, i) => (has(i) ? YES : NO));
  }
  const mark = (asked, as) => lookUp(asked, (i) => holds[i] < as && (holds[i] = as));
  const text = asBytes(new TextEncoder().encode(typed));
  const units = text.split(UNIT_START);
  const [, word, tail] = text.match(/^([a-z\d\x80-\xff]*)(.*)/s);
  const certainty = units.some((unit) => unit.length > shards.longest) ? MAYBE : YES;
  if (units.length > 1) await markPhrase(shards, units, cases, holds, certainty);
  else if (word && tail) await mark(jointLookUp(shards, "tails", [word], [tail]), certainty);
  else {
    const cutShort = text.length > shards.cutTo && mark(wordLookUp(shards, text.slice(0, shards.cutTo) + MARK), MAYBE);
    await Promise.all([cutShort, mark(wordLookUp(shards, text), YES)]);
  }
  return holds;
}

// Loads what the first key of a search will need.
const prepareSearch = async () => (await parts.shards()) && parts.get("letters-0");

// Those of `cases` that hold every word and phrase, in order. While it reads text, it calls
// `meanwhile` with those found so far and the share that it has read, and stops if that gives false.
async function search(words, cases, meanwhile) {
  const texts = wanted(words);
  if (!texts.length) return cases;
  const shards = await parts.shards();
  const answers = await Promise.all(texts.map((text) => holdersOf(shards, text, cases)));
  for (const holds of answers) cases = cases.filter((i) => holds[i]);
  const doubtful = cases.filter((i) => answers.some((holds) => holds[i] === MAYBE));
  const without = new Set();
  let read = 0;
  for await (const batch of entriesOf("text", index.casesAText, doubtful)) {
    for (const [i, whole] of batch) if (!texts.every((text) => whole.includes(text))) without.add(i);
    read += batch.length;
    if (read === doubtful.length) break;
    const settled = cases.slice(0, cases.indexOf(doubtful[read]));
    if (!meanwhile(settled.filter((i) => !without.has(i)), read / doubtful.length)) break;
  }
  return without.size ? cases.filter((i) => !without.has(i)) : cases;
}
