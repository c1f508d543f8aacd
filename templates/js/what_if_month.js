// Weighs the counts that scoring made. It follows sitegen/scoring/what_if_month.py step by step.
"use strict";

function compare(counts, inputs, z) {
  const amount = (value, down = 0, up = 0) => (
    { value, down, up, low: Math.max(0, value - down), high: value + up }
  );
  const times = ({ value, down, up }, by) => amount(by * value, by * down, by * up);
  const sum = (amounts) => amount(
    amounts.reduce((total, each) => total + each.value, 0),
    Math.hypot(...amounts.map((each) => each.down)),
    Math.hypot(...amounts.map((each) => each.up)),
  );

  function rate(count, cases, labelled) {
    function upper(share) {
      const p = Math.min(1, share + 0.5 / cases);
      const reach = z * Math.sqrt((p * (1 - p)) / cases + (z / cases) ** 2 / 4);
      const end = Math.min(1, (p + (z * z) / cases / 2 + reach) / (1 + (z * z) / cases));
      return Math.max(0, 1 - ((1 - end) * cases) / labelled - share);
    }
    const share = Math.min(1, count / cases);
    return amount(share, upper(1 - share), upper(share));
  }

  const tallyOf = (plan) => plan.tallies
    .map((each, n) => each[each.length > 1 ? inputs.positions[n] : 0])
    .reduce((a, b) => a.map((row, group) => row.map((count, n) => count + b[group][n])));

  function amountsOf(plan) {
    const [first = 0, second = 0] = plan.evaluators.map((id) => (inputs.prices.get(id) ?? 0) / 1000);
    const terms = { unflagged: [], misses: [], alarms: [], reviews: [] };
    terms.money = [amount(inputs.checks * first)];
    for (const [n, tally] of tallyOf(plan).entries()) {
      const [group, share, cases] = [counts.groups[n], inputs.shares[n], plan.cases[n]];
      if (!share) continue;
      if (!cases && plan.setup !== "people") return null;
      const rates = plan.setup === "people"
        ? [0, 1, 0, 1].map((exact) => amount(exact))
        : [...tally, tally[0] + tally[1]].map((count) => rate(count, cases, group.size));
      const [wrong, reviews, handed, unflagged] = rates.map((r) => times(r, inputs.checks * share));
      terms[group.positive ? "misses" : "alarms"].push(wrong);
      if (group.positive) terms.unflagged.push(unflagged);
      terms.reviews.push(reviews);
      const mistake = group.positive ? inputs.miss : inputs.alarm;
      const harm = sum([times(wrong, mistake), times(reviews, inputs.review)]);
      const calls = times(handed, second);
      terms.money.push(amount(harm.value + calls.value, harm.down + calls.down, harm.up + calls.up));
    }
    const sums = Object.fromEntries(Object.entries(terms).map(([name, each]) => [name, sum(each)]));
    return { ...sums, hours: times(sums.reviews, inputs.minutes / 60) };
  }

  function isTwin(plan) {
    const [alone] = counts.plans;
    const own = tallyOf(alone);
    return ["incumbent", "person"].includes(plan.setup) && tallyOf(plan).every((row, group) => (
      plan.cases[group] === alone.cases[group]
        && Math.hypot(...row.map((count, n) => count - own[group][n])) < 1e-5
    ));
  }

  const months = counts.plans.map((plan) => ({
    amounts: amountsOf(plan),
    priced: plan.evaluators.every((id) => inputs.prices.get(id) !== null),
    complete: counts.groups.every((group, n) => group.size === plan.cases[n]),
    twin: isTwin(plan),
  }));
  const sound = months.filter((m) => m.amounts && m.priced && m.complete && !m.twin);
  const bar = Math.min(...sound.map((month) => month.amounts.money.high));
  const contenders = months.flatMap(({ twin, amounts }, n) => (
    !twin && (!amounts || amounts.money.low <= bar * (1 + 1e-9)) ? [n] : []
  ));
  const moved = counts.dials.some((dial, n) => dial.start !== inputs.positions[n]);
  let finding = "open";
  if (counts.groups.some((group, n) => inputs.shares[n] && !group.cases)) {
    finding = "unlabelled";
  } else if (contenders.length === 1) {
    const [best] = contenders;
    const judged = counts.approved && !moved && counts.plans.some((plan, n) => (
      plan.setup === "incumbent" && best === (months[n].twin ? 0 : n)
    ));
    const switches = counts.plans[best].evaluators[0] === counts.candidate;
    finding = switches && !judged ? "unapproved" : "cheapest";
  }
  return { months, finding, contenders, moved };
}
