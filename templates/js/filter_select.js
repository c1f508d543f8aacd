// From an address's query to the cases that it selects.

// Gives the `filters` that this study knows, the `groups` that they name, and the rest as `ignored`.
async function understand(query) {
  await loadIndex();
  // Each gives the value as the study spells it, or nothing if it has no such value.
  const among = (choices) => (value) => spelt(value, choices);
  const passing = (test) => (value) => (test(value) ? value : undefined);
  const option = among(index.options.flatMap(({ values }) => values));
  const checks = new Map(
    Object.entries({
      evaluator: among(index.evaluators.map(({ id }) => id)),
      expected: option,
      answer: option,
      result: among([...index.results, "labelled", "unlabelled"]),
      pass: passing((value) => index.evaluators.some(({ passes }) => passes.includes(Number(value)))),
      sort: among(["hardest", "easiest", "corpus"]),
      page: passing((value) => /^0*[1-9]\d*$/.test(value)),
      q: String,
    }),
  );
  const [filters, groups, ignored] = [new Map(), new Map(), []];
  for (const [name, typed] of query) {
    if (isTracking(name)) continue;
    const key = parts.groupKey(name, typed);
    const group = key && (await loadGroup(key));
    const check = group ? among(name === "set" ? [typed] : (group.values ?? ["1"])) : checks.get(name);
    const value = check?.(typed);
    const known = value !== undefined;
    if (known && !filters.has(name)) {
      filters.set(name, value);
      if (group) groups.set(name, group);
    } else if (!known || filters.get(name) !== value) {
      const why = known ? "is given twice" : key || checks.has(name) ? "has no such value here" : "is not a filter";
      ignored.push(`Ignored “${name}=${typed}”: ${name} ${why}.`);
    }
  }
  return { filters, groups, ignored };
}

const evaluatorOf = (filters) => index.evaluators.find(({ id }) => id === filters.get("evaluator"));
const optionsOf = (value) => index.options.map((option) => option.values.includes(value));

function caseTests({ filters, groups }) {
  const tests = [];
  if (filters.has("expected")) {
    const wanted = optionsOf(filters.get("expected"));
    tests.push((i) => wanted[expectedOf(i)]);
  }
  if (filters.get("result") === "unlabelled") tests.push((i) => expectedOf(i) === NONE);
  if (filters.get("result") === "labelled") tests.push((i) => expectedOf(i) !== NONE);
  for (const [name, { cases, values, codes }] of groups) {
    const code = values?.indexOf(filters.get(name));
    if (values) tests.push((i) => codes[i] === code);
    if (cases) tests.push(bits(cases));
  }
  return tests;
}

// The answer, result, pass and set must all hold for one answer of one evaluator.
// Gives a function that counts a case's matching answers, or null if no filter is about answers.
function answerCounter({ filters, groups }) {
  const result = index.results.includes(filters.get("result")) && filters.get("result");
  const inSet = groups.get("set")?.answers;
  if (!result && !inSet && !["evaluator", "answer", "pass", "unstable"].some((name) => filters.has(name))) return null;
  const wanted = filters.has("answer") && optionsOf(filters.get("answer"));
  const always = () => true;
  const runs = index.evaluators
    .map((evaluator, e) => ({
      evaluator,
      eligible: groups.has("unstable") ? bits(groups.get("unstable").byEvaluator[e]) : always,
      selected: inSet ? bits(inSet[e]) : always,
      // A run has few different marks, so each is judged once.
      fits: evaluator.marks.map((mark) => mark.asked && (!result || mark.results.includes(result))),
      inPass: evaluator.passes.map((pass) => !filters.has("pass") || pass === Number(filters.get("pass"))),
    }))
    .filter(({ evaluator }) => !filters.has("evaluator") || evaluator.id === filters.get("evaluator"));
  return (i) => {
    let matches = 0;
    for (let r = 0; r < runs.length; r++) {
      const { evaluator, eligible, selected, fits, inPass } = runs[r];
      if (!eligible(i)) continue;
      for (let p = 0, at = i * inPass.length; p < inPass.length; p++, at++) {
        if (!inPass[p] || !selected(at)) continue;
        const code = evaluator.answers[at];
        if (fits[code] && (!wanted || wanted[optionOf(evaluator.marks[code], i)])) matches++;
      }
    }
    return matches;
  };
}

// Gives a function that counts the passes in which an evaluator did not get a case wrong.
function timesNotWrong({ passes: { length }, answers, marks }) {
  const wrong = marks.map((mark) => mark.results.includes("wrong"));
  return (i) => {
    let times = 0;
    for (let at = i * length; at < (i + 1) * length; at++) if (!wrong[answers[at]]) times++;
    return times;
  };
}

// Gives the `cases` that pass every filter but the search, in order, and each one's matching `answers`.
function select(view) {
  const [tests, counter] = [caseTests(view), answerCounter(view)];
  const [sort, one] = [view.filters.get("sort"), evaluatorOf(view.filters)];
  const answers = new Uint32Array(index.corpus.length);
  if (counter) tests.push((i) => (answers[i] = counter(i)));
  const passing = (cases) => tests.reduce((left, test) => left.filter(test), cases);
  if (sort === "corpus") return { cases: passing(index.corpus), answers };
  const found = passing(index.hardest);
  let labelled = found.filter((i) => expectedOf(i) !== NONE);
  const waiting = found.slice(labelled.length);
  if (one) labelled = bucketed(labelled, timesNotWrong(one));
  return { cases: (sort === "easiest" ? labelled.reverse() : labelled).concat(waiting), answers };
}
