// Adds what only the reader's browser knows: the day, and the address if the build was given none.
// A path on a disk is private, and of no use to anyone else.
if (location.protocol !== "file:") {
  const top = new URL(".", location.href);
  top.username = top.password = "";
  for (const text of document.querySelectorAll("[data-address]")) {
    text.append(text.dataset.address.replace("URL", () => top));
  }
}

const now = new Date();
const today = new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
document.getElementById("citation").append(` (accessed ${today})`);
