
// Loads the review script when a case is opened for review, or a reader asks to propose a label.
for (const opener of document.querySelectorAll("button#review")) {
  const load = () => {
    opener.hidden = true;
    const script = Object.assign(document.createElement("script"), { src: opener.value });
    script.onerror = () => {
      const textContent = "Labelling did not load. The site may have been rebuilt: reload this page.";
      const note = Object.assign(document.createElement("p"), { className: "warning", role: "alert", textContent });
      // A blind reviewer must see nothing else.
      document.querySelector("main")[location.hash === "#review" ? "replaceChildren" : "prepend"](note);
      document.documentElement.className = "";
    };
    document.head.append(script);
  };
  opener.hidden = false;
  opener.style.cssText = "padding:0;border:0;background:none;font:inherit;cursor:pointer;color:var(--link);"
    + "text-decoration:underline;text-underline-offset:.18em";
  opener.onclick = load;
  if (location.hash === "#review") load();
  addEventListener("hashchange", () => location.hash === "#review" && location.reload());
}
