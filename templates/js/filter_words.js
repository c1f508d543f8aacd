// What the page says about a filter.
// The first toLocaleString loads locale data, which a linked list would wait for.
const number = (n) => `${n}`.replace(/\B(?=(\d{3})+$)/g, ",");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const SWITCHES = {
  disagree: "where the evaluators’ commonest answers differ",
  disputed: "whose label is disputed",
};

function optionName(value) {
  const option = index.options.find((each) => each.values.includes(value));
  return option.values[0] === value ? option.label : option.outcome;
}

// What the answers must be, as in "that Jev got wrong in pass 2".
function answerClause(filters) {
  const who = evaluatorOf(filters)?.name ?? "an evaluator";
  const answer = filters.has("answer") && optionName(filters.get("answer"));
  const result = {
    right: `that ${who} got right`,
    wrong: `that ${who} got wrong`,
    "always-wrong": `that ${who} got wrong every time`,
    "wrong-decision": `where ${who} made a wrong decision`,
    "within-one": `that ${who} got within one level`,
    error: `where ${who} gave no answer`,
  }[filters.get("result")];
  const pass = filters.has("pass") ? ` in ${index.passWord} ${filters.get("pass")}` : "";
  if (result) return `${result}${answer ? ` by answering ${answer}` : ""}${pass}`;
  if (answer) return `where ${who} answered ${answer}${pass}`;
  return (pass || (filters.has("evaluator") && !filters.has("unstable"))) && `that ${who} was asked${pass}`;
}

// The list's name on its cases' pages, as in "cases labelled Safe that Jev got wrong".
function titleOf({ filters, groups }) {
  const state = ["labelled", "unlabelled"].find((each) => each === filters.get("result"));
  const label = filters.has("expected") && `labelled ${optionName(filters.get("expected"))}`;
  const tags = [...filters].filter(([name]) => name.startsWith("tag."));
  const clauses = [
    answerClause(filters),
    filters.has("unstable") && `where ${evaluatorOf(filters)?.name ?? "an evaluator"} changes its answer`,
    ...Object.keys(SWITCHES).map((name) => filters.has(name) && SWITCHES[name]),
    ...tags.map(([name, value]) => `whose ${name.slice(4)} is ${value}`),
    filters.has("q") && `containing ${filters.get("q").trim()}`,
  ].filter(Boolean);
  const cases = [state, "cases", label, clauses.join(", ")].filter(Boolean).join(" ");
  const set = groups.get("set")?.title;
  if (cases !== "cases") return set ? `${set}; ${cases}` : cases;
  return set ?? `all cases, ${{ easiest: "easiest first", corpus: "as in the corpus" }[filters.get("sort")] ?? "hardest first"}`;
}

// The line above the list. It spells out the filters that no control in `form` shows.
function statusOf({ filters, groups }, form, cases, answers) {
  const unseen = [...filters].flatMap(([name, value]) => {
    if (name === "set") return [groups.get(name).title];
    const shown = ["q", "sort", "page"].includes(name) || form.elements.namedItem(name)?.value === value;
    return shown ? [] : [SWITCHES[name] ? `Cases ${SWITCHES[name]}` : `${name.replace(/^tag\./, "")} ${value}`];
  });
  const result = filters.get("result");
  const byAnswer =
    filters.has("answer") || groups.get("set")?.answers || (index.results.includes(result) && result !== "always-wrong");
  const matching = byAnswer ? `, with ${count(cases.reduce((sum, i) => sum + answers[i], 0), "matching answer")}` : "";
  const about = unseen.length ? `${unseen.join(", ")}: ` : "";
  return `${about}${number(cases.length)} of ${count(index.corpus.length, "case")}${matching}.`;
}
