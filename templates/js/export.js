// Saves this case as a picture, from the page's own content. site.js loads it on each press of the button,
// and the build puts `study` before it.
const WIDTH = 760;
// Browsers refuse a canvas much taller than this.
const TALLEST = 16_000;
const button = document.querySelector("[data-export]");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The heading, label, answers, question, evidence and distributions, with the study's small print.
function content() {
  const main = document.querySelector("main").cloneNode(true);
  const unwanted = ".steps, link, script, form, button, [hidden], #passes, #question a";
  for (const node of main.querySelectorAll(unwanted)) node.remove();
  const file = location.pathname.split("/").pop();
  // A path on the reader's own disk is no address to pass on.
  const own = location.protocol === "file:" ? "" : location.origin + location.pathname;
  const address = study.address ? `${study.address}case/${file}` : own;
  const lines = [study.basis, study.source, address].map((text) => element("p", {}, text));
  return [element("p", { className: "sub" }, study.title), main, element("footer", {}, ...lines)];
}

// Lays it out in a frame of its own, so that the picture is the same from a phone or a dark screen.
async function drawing() {
  const frame = element("iframe", { srcdoc: "<!doctype html>" });
  frame.style.cssText = `position:fixed;top:0;right:100%;width:${WIDTH}px;max-width:none;border:0;visibility:hidden`;
  await new Promise((loaded) => {
    frame.onload = loaded;
    document.body.append(frame);
  });
  const page = frame.contentDocument;
  const rules = [...document.querySelector("style").sheet.cssRules];
  const light = rules.filter((rule) => !rule.conditionText?.includes("prefers-color-scheme"));
  page.head.append(element("style", {}, ...light.map((rule) => rule.cssText), study.css));
  page.body.append(...content());
  const height = Math.ceil(page.body.getBoundingClientRect().height);
  // XML refuses control characters and halves of characters.
  const xml = new XMLSerializer().serializeToString(page.documentElement)
    .replace(/[\0-\b\v\f\x0e-\x1f\ufffe\uffff\p{Cs}]/gu, "\ufffd");
  frame.remove();
  const size = `width="${WIDTH}" height="${height}"`;
  const body = `<rect ${size} fill="${study.paper}"/><foreignObject ${size}>${xml}</foreignObject>`;
  return { svg: `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${body}</svg>`, height };
}

async function png(svg, height) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const scale = Math.min(2, TALLEST / height);
  const canvas = element("canvas", { width: WIDTH * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

async function save() {
  const { svg, height } = await drawing();
  // The SVG serves where a case is too long for a canvas, or the browser will not give one up.
  const bitmap = height <= TALLEST && (await png(svg, height).catch(() => null));
  const href = URL.createObjectURL(bitmap || new Blob([svg], { type: "image/svg+xml" }));
  const stem = decodeURIComponent(location.pathname.split("/").pop()).replace(/\.html$/, "");
  element("a", { href, download: `${stem}.${bitmap ? "png" : "svg"}` }).click();
}

save().catch(() => (button.textContent = "Could not save it: print this page"));
