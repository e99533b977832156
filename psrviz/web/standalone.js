// The shell as an export or a static site runs it: prepared views behind it, and its address in
// the URL's fragment, which is all that a page on disk may change.
import { Address } from "./address.js";
import { Prepared } from "./prepared.js";
import { Shell } from "./shell.js";

const facts = JSON.parse(document.getElementById("facts").textContent);

const address = new Address({
  read() {
    const url = new URL(location.hash.slice(1) || facts.opening, "file:///");
    // A query on the page itself, such as ?iteration=2, also names a place to open at.
    if (!location.hash) new URLSearchParams(location.search).forEach((value, key) => url.searchParams.set(key, value));
    return { path: url.pathname.slice(1), search: url.search };
  },
  write: (path, search) => new URL(`#/${path}${search && "?"}${search}`, location.href).href,
});

// A notebook's frame has no URL of its own, and must leave the notebook's history alone.
if (location.protocol === "about:") address.push = address.replace = () => {};

const shell = new Shell(new Prepared(facts), address, Promise.resolve(window.Plotly));
document.body.append(shell.root);
addEventListener("popstate", () => shell.openLocation());
const dark = matchMedia("(prefers-color-scheme: dark)");
(dark.onchange = () => shell.setDark(dark.matches))();
