// What the parts say about each case. `filter_index.py` writes them.
const NONE = -1;
const AT_ONCE = 6;
let index;

function bits(encoded) {
  const bytes = atob(encoded);
  return (i) => (bytes.charCodeAt(i >> 3) >> (i & 7)) & 1;
}

// The cases in order of a small number that each has, and otherwise as they came.
function bucketed(cases, numberOf) {
  const buckets = [];
  cases.forEach((i) => (buckets[numberOf(i)] ??= []).push(i));
  return [].concat(...buckets.filter(Boolean));
}

// Gives an evaluator the `answers` that it was saved without: for each case and pass, which of its marks.
function withAnswers(evaluator, { firstCode, tiers }) {
  const { length } = evaluator.passes;
  const answers = new Uint16Array(tiers.length * length).fill(evaluator.commonest);
  const apply = ([steps, codes], width) => {
    for (let n = 0, at = 0; n < steps.length; n++) {
      at += (steps.charCodeAt(n) - firstCode) * width;
      for (let p = 0; p < width; p++) answers[at + p] = codes.charCodeAt(n) - firstCode;
    }
  };
  apply(evaluator.usual, length);
  apply(evaluator.others, 1);
  return { ...evaluator, answers };
}

async function loadIndex() {
  const data = await parts.get("index-0");
  if (index) return;
  const corpus = [];
  for (let i = 0; i < data.tiers.length; i++) corpus.push(i);
  const hardest = bucketed(corpus, (i) => data.tiers.charCodeAt(i));
  const rank = new Uint32Array(corpus.length);
  hardest.forEach((i, n) => (rank[i] = n));
  index = { ...data, corpus, hardest, rank, evaluators: data.evaluators.map((each) => withAnswers(each, data)) };
}

// An id is saved as how much it shares with the one before, then the rest. Few are ever shown.
function idOf(i) {
  let id = "";
  for (let lacking = Infinity; lacking; i--) {
    const shared = index.ids[i].charCodeAt(0) - index.firstCode;
    if (shared >= lacking) continue;
    id = index.ids[i].slice(1, 1 + lacking - shared) + id;
    lacking = shared;
  }
  return id;
}

const expectedOf = (i) => index.expected.charCodeAt(i) - index.firstCode + NONE;

// An evaluator's answer to case i in column p. The build has judged it, and gives its kind and results.
const markOf = ({ passes, answers, marks }, i, p) => marks[answers[i * passes.length + p]];
const marksOf = (evaluator, i) => evaluator.passes.map((_, p) => markOf(evaluator, i, p));
const optionOf = (mark, i) => mark.option ?? expectedOf(i);
const countWith = (result, marks) => marks.filter((mark) => mark.results.includes(result)).length;

async function loadGroup(key) {
  return new Map(await parts.get(parts.groupPart(key))).get(key);
}

// Which part has case i, if each has `size` cases.
const partOf = (i, size) => Math.floor(index.rank[i] / size);

// Gives each case with its entry in the parts of one kind, in order, while the next few parts load.
// The cases come in batches: all that can be given without waiting.
async function* entriesOf(kind, size, cases) {
  const numbers = [...new Set(cases.map((i) => partOf(i, size)))];
  const loaded = [];
  let done = 0;
  for (const [turn, number] of numbers.entries()) {
    const [next] = numbers.slice(turn, turn + AT_ONCE).map((n) => parts.get(`${kind}-${n}`));
    loaded[number] = await next;
    const batch = [];
    for (; done < cases.length && loaded[partOf(cases[done], size)]; done++) {
      batch.push([cases[done], loaded[partOf(cases[done], size)][index.rank[cases[done]] % size]]);
    }
    yield batch;
  }
}
