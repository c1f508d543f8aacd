{
const study = {"title": "Claims against a record", "basis": "One case of 252. Versions: DeBERTa NLI (cross-encoder/nli-deberta-v3-base@6c749ce); BART MNLI (facebook/bart-large-mnli@d7645e1); SmolLM3 3B (HuggingFaceTB/SmolLM3-3B@fcdab60-Q4_0, run 2027-01-03 second wording).", "source": "Source: \u201cClaims against a record\u201d. Cases are model-written and model-labelled, for this project. MIT licence.", "address": null, "paper": "#fbfaf7", "css": "body{-webkit-text-size-adjust:100%}a{text-underline-offset:.18em;text-decoration-thickness:1px}a[aria-current]{color:var(--ink);font-weight:600;text-decoration:none}:where(h1){font-size:clamp(28px,5vw,40px);line-height:1.12;letter-spacing:-.015em;margin:28px 0 10px}:where(h2){font-size:25px;line-height:1.2;margin:48px 0 8px;scroll-margin:16px}.warning{margin:12px 0;padding:8px 14px;background:var(--shade);border-left:3px solid var(--ink)}:where(.steps + h1){margin-top:8px}i.r{background:radial-gradient(closest-side,var(--right) 42%,transparent 50%)}i.w{background:var(--wrong);color:#121212}i.a{box-shadow:inset 0 0 0 1.5px var(--wrong)}i.e{background:linear-gradient(var(--muted) 0 0) center / 70% 2px no-repeat}i.x{background:radial-gradient(closest-side,var(--rule) 22%,transparent 30%)}.m>i.u,td>i.u{box-shadow:inset 0 0 0 1px var(--muted);border-radius:50%}:focus-visible{outline:2px solid var(--ink);outline-offset:2px}h2 a:hover::after{content:\" #\";color:var(--muted)}.text{max-width:52em}.top a:hover{text-decoration:underline}footer{margin-top:56px;padding:16px 0 24px;border-top:1px solid var(--rule)}footer p{margin:0 0 4px}.two{display:grid;gap:0 48px;grid-template-columns:repeat(auto-fill,minmax(min(100%,420px),1fr));align-items:start}table{font-variant-numeric:tabular-nums}thead th{font-size:12px;line-height:1.3;color:var(--muted);vertical-align:bottom;border-color:var(--ink)}tr:target{background:var(--shade)}@media (forced-colors:active){i,.ci{forced-color-adjust:none}}.scroll{position:relative;overflow-x:auto;margin:12px 0;background:linear-gradient(var(--paper) 0 0) 100% 0 / 20px 100% no-repeat local,linear-gradient(90deg,transparent,var(--rule)) 100% 0 / 18px 100% no-repeat}@media print{body{print-color-adjust:exact;max-width:none;background:none;font-size:12px}nav,button,.skip{display:none!important}.scroll{overflow:visible!important;max-height:none!important}tr,figure,.group{break-inside:avoid}h2,h3{break-after:avoid}}.lede a{text-decoration-color:var(--muted)}.tags a{border-radius:12px;background:var(--shade);color:var(--ink);text-decoration:none}code b{color:light-dark(#6b2f8f,#d3aef0)}code u{color:light-dark(#23653b,#9ad3ab)}code i{color:var(--muted)}.across,footer,main>.warning{clear:both}link ~ section{padding-top:12px}.across .scroll{max-height:640px}.odds:not(.wide){table-layout:fixed}@media screen and (min-width:601px){.across .odds:not(.wide){min-width:54em}}.odds :is(th,td){text-align:left}.odds th:first-child{position:sticky;left:0;z-index:1;width:22%;min-width:6.2em;background:var(--paper);overflow-wrap:anywhere}.odds thead th{position:sticky;top:0;z-index:2;background:var(--paper)}.wide :is(thead th,td){white-space:nowrap}.wide td{min-width:5em}.wide td small{display:block}.odds thead th:first-child{z-index:3}.odds td{position:relative;padding-bottom:18px;vertical-align:top;--c:var(--muted);--gap:14px}.odds td:not(.none)::after{content:\"\";position:absolute;inset:auto 0 8px var(--gap);height:6px;border-radius:2px;background:linear-gradient(90deg,var(--c) var(--p,0%),var(--shade) 0)}.odds td[class]:not(.none){font-weight:700}.odds td small{font-size:10px;color:var(--ink)}.odds td.r{--c:var(--right)}.odds td.w,.odds td.a{--c:var(--wrong)}.noul td:not(.none)::before{content:\"\";position:absolute;z-index:1;left:calc(var(--gap) + (100% - var(--gap)) * var(--t));bottom:4px;height:14px;border-left:2px solid var(--ink)}.summary :target{outline:2px solid var(--ink);scroll-margin:40vh}.remark h3{margin:16px 0 2px;font-size:15px}#passes details{margin-top:16px;font-size:13px}#passes summary{margin-bottom:6px;font-size:15px;color:var(--link);cursor:pointer}@media screen and (max-width:600px){.odds{font-size:13px}.odds td,.odds th + th{padding-left:7px;--gap:7px}.odds td small{display:block}.odds:not(.wide),.odds:not(.wide)>*{display:block}.odds:not(.wide) tr{display:grid;grid-template-columns:repeat(auto-fit,minmax(19%,1fr));column-gap:1%;border-bottom:1px solid var(--rule)}.odds:not(.wide) tr>*{position:relative;width:auto;padding-left:0;padding-top:2px;border:0;--gap:0px}.odds:not(.wide) th:first-child{grid-column:1 / -1;padding:7px 0 0}.odds td:only-of-type{grid-column:1 / -1}.odds td:only-of-type small{display:inline}.odds thead th:nth-child(2):last-child{grid-column:1 / -1}.odds:not(.wide) thead th:first-child{display:none}}@media print{::details-content{content-visibility:visible}.wide tr{display:grid;grid-template-columns:repeat(10,1fr)}.wide tr>*{width:auto!important}.wide th:first-child{grid-column:1 / -1}}html{overflow:hidden}body{padding:22px 32px 8px;border:1px solid var(--rule)}a{color:inherit;text-decoration:none}h2{margin-top:20px;font-size:20px}footer{margin-top:24px;padding:12px 0 16px}.scroll,.scroll:has(.odds){max-height:none;overflow:visible;background:none}.odds th{overflow-wrap:anywhere}.odds:has(td:nth-child(12)) tr{display:grid;grid-template-columns:repeat(10,1fr)}.odds:has(td:nth-child(12)) tr>*{width:auto}.odds:has(td:nth-child(12)) th:first-child{grid-column:1 / -1}"};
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
}
