// Arrow keys between cases, and copy buttons. Every page works without this.
addEventListener("keydown", (event) => {
  const rel = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const held = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const reviewing = document.documentElement.classList.contains("reviewing");
  // Inside a table or a field, the arrows have their own work.
  if (rel && !held && !reviewing && !event.target.closest?.("[tabindex], input, select, textarea")) {
    document.querySelector(`a[rel=${rel}]`)?.click();
  }
});

for (const line of document.querySelectorAll(".diff code > *")) {
  const indent = line.textContent.match(/^[-+ ][ \t]+/)?.[0];
  if (indent) line.style.setProperty("--i", `${indent.replaceAll("\t", "    ").length}ch`);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: copy it with your keyboard";
    }
  });
}

// Saves a case as a picture. The script that does it is loaded only when it is wanted.
for (const button of document.querySelectorAll("[data-export]")) {
  button.hidden = false;
  button.style.cssText = "margin-left:auto;padding:0;border:0;background:none;font:inherit;cursor:pointer;"
    + "color:var(--link);text-decoration:underline;text-underline-offset:.18em";
  button.addEventListener("click", () => {
    document.head.append(Object.assign(document.createElement("script"), { src: button.dataset.export }));
  });
}
