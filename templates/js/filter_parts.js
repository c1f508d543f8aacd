// Loads the list's data in parts. This starts the page, so that a linked filter's parts
// travel beside the rest of it.
const parts = (() => {
  const { version, groupShards, indexed, inPage } = document.currentScript.dataset;
  const asked = new Map();
  const waiting = new Map();

  window.listPart = (name, packed) => waiting.get(name)(packed);

  function unpack(packed) {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
  }

  const fromFile = (name) =>
    new Promise((resolve, reject) => {
      waiting.set(name, resolve);
      // A script that loads has resolved this already, unless it is not ours.
      const settings = { src: `assets/${name}.${version}.js`, fetchPriority: "high", onload: reject, onerror: reject };
      document.head.append(Object.assign(document.createElement("script"), settings));
    });
  const parsed = new Promise((resolve) => document.addEventListener("readystatechange", resolve));
  const fromPage = () => parsed.then(() => document.getElementById("index").dataset.packed);

  // Gives a shard of the search index as bytes, and any other part as its JSON.
  function get(name) {
    if (!asked.has(name)) {
      const arrived = name === "index-0" && inPage !== undefined ? fromPage() : fromFile(name);
      const read = arrived.then(unpack).then((body) => (/^(words|tails|pairs)/.test(name) ? body.arrayBuffer() : body.json()));
      read.catch(() => asked.delete(name));
      asked.set(name, read);
    }
    return asked.get(name);
  }

  const groupPart = (key) => `groups-${[...key].reduce((h, c) => (h * 8191 + c.codePointAt(0)) % groupShards, 0)}`;
  // Where the search index's shards start, if the study is large enough to have one.
  const shards = () => (indexed === undefined ? null : get("shards-0"));
  const groupKey = (name, value) =>
    name === "set" ? `set=${value}` : /^(tag\.|(unstable|disagree|disputed)$)/.test(name) && name;

  // Asks at once for all that a query is sure to need.
  function start(query) {
    const keys = [...query].map((filter) => groupKey(...filter)).filter(Boolean);
    ["index-0", ...keys.map(groupPart)].forEach(get);
    if (query.get("q")) shards();
  }

  const linked = new URLSearchParams(location.search);
  if ([...linked.values()].some(Boolean)) {
    // The page's own rows and count are not the ones that were asked for.
    document.documentElement.classList.add("unfiltered");
    start(linked);
  }
  return { get, start, shards, groupKey, groupPart };
})();
