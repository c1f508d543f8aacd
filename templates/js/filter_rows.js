// Draws the same rows and pager as `case_list.html`.
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  made.append(...children);
  return made;
}

// Each different value with its count, in order of first appearance.
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

// The answers that are not the label, in words, commonest first.
function said(marks) {
  const counts = [...tally(marks.filter((mark) => mark.glyph).map((mark) => mark.option))].sort((a, b) => b[1] - a[1]);
  const named = counts.slice(0, index.mostNamed).map(([option, n]) => index.options[option].short + (n > 1 ? ` ×${n}` : ""));
  const more = counts.length - named.length;
  return named.length ? [element("p", {}, named.join(", ") + (more ? ` and ${more} more` : ""))] : [];
}

function answerCell(evaluator, i) {
  const marks = marksOf(evaluator, i);
  marks.length = marks.findLastIndex((mark) => mark.asked) + 1;
  const given = marks.filter((mark) => mark.asked).length;
  let spoken = marks.map((mark) => mark.label ?? index.options[optionOf(mark, i)].label);
  let drawn;
  if (marks.length > index.mostSlots) {
    const kinds = tally(marks.map((mark) => mark.kind));
    const bar = index.kinds.filter((kind) => kinds.has(kind));
    drawn = [element("span", { class: "bar" }, ...bar.map((kind) => element("i", { class: kind, style: `flex:${kinds.get(kind)}` })))];
    spoken = [...tally(spoken)].map(([label, n]) => `${label} ×${n}`);
  } else {
    drawn = marks.map(({ kind, glyph }) => element("i", { class: kind }, glyph));
  }
  return element(
    "td",
    { "data-label": evaluator.name },
    element("span", { class: "m", role: "img", "aria-label": spoken.join(", ") || index.notAsked }, ...drawn),
    element("small", {}, expectedOf(i) === NONE || !given ? "" : `${countWith("right", marks)}/${given}`),
    ...said(marks),
  );
}

// The excerpt is left empty, to be filled when it arrives.
function row(i, id, slug) {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, element("a", { href: `case/${slug || id}.html` }, id), element("small", {})),
    element("td", {}, index.options[expectedOf(i)]?.full ?? "No label yet"),
    ...index.evaluators.map((evaluator) => answerCell(evaluator, i)),
  );
}

function pageLinks(filters, page, pages) {
  const near = [1, ...index.pagerSteps.map((step) => page + step), pages];
  const hrefOf = (n) => `?${new URLSearchParams(new Map([...filters, ["page", n]]))}`;
  const links = [...new Set(near.filter((n) => n >= 1 && n <= pages))].map((n) => (
    element("a", { href: hrefOf(n), ...(n === page && { "aria-current": "page" }) }, n)
  ));
  return page < pages ? [...links, element("a", { class: "next", href: hrefOf(page + 1) }, "Next →")] : links;
}
