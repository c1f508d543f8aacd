// A 404 page is served at any depth. The site's top is the nearest folder that has its script.
(function look(folder, probe) {
  const script = document.createElement("script");
  script.src = new URL(probe, folder);
  script.onload = () => {
    for (const link of document.querySelectorAll("a[href]:not(.skip)")) {
      link.href = new URL(link.getAttribute("href"), folder);
    }
  };
  script.onerror = () => folder.pathname !== "/" && look(new URL("..", folder), probe);
  if (document.readyState === "loading") {
    addEventListener("DOMContentLoaded", () => document.head.append(script));
  } else {
    document.head.append(script);
  }
})(new URL(".", location), document.currentScript.dataset.probe);
