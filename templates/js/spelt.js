
/** The choice that is written as `text` or, failing that, the only one that differs just in letter case. */
function spelt(text, choices) {
  if (choices.includes(text)) return text;
  const alike = new Set(choices.filter((choice) => choice.toLowerCase() === text.toLowerCase()));
  return alike.size === 1 ? [...alike][0] : undefined;
}

/** Whether a name in the address is one that mail and social sites add to the links that they pass on. */
const isTracking = (name) => /^(utm_|mc_|_hs|_g[al]$|ref(_src)?$|\w+cl[ik]*d$)/i.test(name);
