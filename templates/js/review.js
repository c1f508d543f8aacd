// Starts labelling in the browser. Nothing here changes a figure or sends anything.

document.head.append(element("style", {}, [study.style]));
const host = document.getElementById("review");
if (host.matches("div")) desk(host);
else panel(slugs.indexOf(slugOf(location.pathname)));
draw();
renewKeys();
// A page that Back restores from memory has missed what was done since.
addEventListener("pageshow", ({ persisted }) => persisted && !store.unsaved.size && location.reload());
addEventListener("beforeunload", (event) => store.unsaved.size && event.preventDefault());
