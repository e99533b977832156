// The entry of an export, a static site and a notebook's frame. Their views are prepared, and the
// address is in the URL's fragment, which is all that a page on disk may change.
import { load, loadPlotly, refusesBrowser, scriptUrl, unzipped } from "../loader.js";

/** Return the data that an element holds. @param {string} id */
const textOf = (id) => document.getElementById(id)?.textContent ?? "";

async function start() {
  const zipped = textOf("plotly");
  const source = zipped ? unzipped(zipped).blob().then(scriptUrl) : Promise.resolve("plotly.min.js");
  const imported = load(await unzipped(textOf("assets")).json());
  /** @type {typeof import("./shells.js")} */
  const { standaloneShell } = await imported("hosts/shells.js");
  const shell = standaloneShell(JSON.parse(textOf("bundle")), source.then(loadPlotly));
  document.body.append(shell.root);
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => shell.setDark(dark.matches);
  shell.setDark(dark.matches);
}

if (!refusesBrowser(document.body)) start();
