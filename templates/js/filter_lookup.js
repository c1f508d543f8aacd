// Reads the indexes that `search_index.py` writes. Text here is UTF-8, with a character for each byte.
const MARK = "\r";
const LAST = "\xff";
const shardsRead = new WeakMap();

function asBytes(bytes) {
  let text = "";
  for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode.apply(null, bytes.subarray(at, at + 8192));
  return text;
}

// A shard's keys, and for each of its three columns a function from a row to its number.
function readShard(buffer) {
  const [bytes, header] = [new Uint8Array(buffer), new DataView(buffer)];
  let end = 24;
  const columns = [0, 8, 16].map((at) => {
    const [start, length, width] = [end, header.getUint32(at, true), header.getUint32(at + 4, true)];
    end += length * width;
    return (row) => {
      let value = 0;
      for (let plane = 0; plane < width; plane++) value |= bytes[start + plane * length + row] << (8 * plane);
      return value;
    };
  });
  return [asBytes(bytes.subarray(end)).split("\n"), ...columns];
}

// Calls `found` with the case and place of each entry under the keys that `fits` accepts, and counts those.
async function lookUp({ kind, numbers, fits }, found) {
  let fitting = 0;
  for (const buffer of await Promise.all(numbers.map((n) => parts.get(`${kind}-${n}`)))) {
    if (!shardsRead.has(buffer)) shardsRead.set(buffer, readShard(buffer));
    const [keys, sizeOf, stepOf, placeOf] = shardsRead.get(buffer);
    for (let key = 0, end = 0; key < keys.length; key++) {
      let row = end;
      end += sizeOf(key);
      if (!fits(keys[key])) continue;
      fitting++;
      for (let i = 0, place = 0; row < end; row++) {
        const step = stepOf(row);
        place = placeOf(row) + (step ? 0 : place);
        found((i += step), place);
      }
    }
  }
  return fitting;
}

// The shards that hold the keys from `low` to `high`.
function shardsBetween(starts, low, high) {
  const [first, last] = [low, high].map((key) => starts.findLastIndex((start) => start <= key));
  return first < 0 ? [] : Array.from({ length: last - first + 1 }, (_, n) => first + n);
}

// The look-up for the keys that begin with `text`. Where they span three shards, the first sums them up.
function wordLookUp(shards, text) {
  const numbers = shardsBetween(shards.words.starts, text, text + LAST);
  return { kind: "words", numbers: numbers.length > 2 ? [numbers[0]] : numbers, fits: (key) => key.startsWith(text) };
}

// The look-up for the keys with these two sides. A side that is not whole may go on, away from the joint.
function jointLookUp(shards, kind, [left, leftIsWhole], [right, rightIsWhole]) {
  [left, right] = [left.slice(-shards.longest - 1), right.slice(0, shards.longest + 1)];
  // The bytes that such a key sorts by, with gaps for those that are unknown.
  const near = [];
  for (let n = 0; n < shards.joint; n++) {
    near.push(left.at(-1 - n) ?? (leftIsWhole ? "\0" : null), right[n] ?? (rightIsWhole ? "\0" : null));
  }
  const { starts, sizes } = shards[kind];
  // Whether such a key can sort from `low` to `high`, given that it ties with them before byte n.
  const between = (low, high, n = 0) => {
    if (n === near.length || !(low || high)) return true;
    const [least, most] = [low?.[n] ?? "\0", high?.[n] ?? LAST];
    const tried = near[n] ? [near[n]] : [least, String.fromCharCode(least.charCodeAt(0) + 1), most];
    return tried.some((b) => least <= b && b <= most && between(b === least ? low : null, b === most ? high : null, n + 1));
  };
  const bounds = ["\0", LAST].map((gap) => near.map((b) => b ?? gap).join(""));
  const numbers = shardsBetween(starts, ...bounds).filter((n) => between(starts[n], starts[n + 1]));
  const middle = left + MARK + right;
  const fits = (key) =>
    key.includes(middle) && (!leftIsWhole || key.startsWith(middle)) && (!rightIsWhole || key.endsWith(middle));
  return { kind, numbers, fits, cost: numbers.reduce((sum, n) => sum + sizes[n], 0) };
}
