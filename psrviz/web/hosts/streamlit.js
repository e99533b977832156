// The Streamlit component, which the app and `st_show` both mount (ui/component.py). It uses only
// the component API: its arguments, and the theme's CSS variables.
import { load, loadPlotly, refusesBrowser, scriptUrl, unzipped } from "../loader.js";

/**
 * @typedef {object} Mount What Streamlit passes, at the first run and whenever the data or the theme changes.
 * @property {Uint8Array} data JSON.
 * @property {HTMLElement} parentElement
 * @property {(name: string, value: unknown) => void} setStateValue
 * @property {(name: string, value: unknown) => void} setTriggerValue
 *
 * @typedef {{ paths: string[], basePath: string, megabytes: number }} AppData
 * @typedef {{ key: string, version: string, bundle: psr.Bundle, place: unknown, zipped?: string[] }} ShownData
 * @typedef {{ shells: typeof import("./shells.js"), plotly: Promise<any> }} Loaded
 * @typedef {ReturnType<Loaded["shells"]["embeddedShell"]> & { version: string }} Embedded
 */

/** Milliseconds to wait for another component to bring the assets, before asking Python for them. */
const ASSETS_PATIENCE = 1500;
/** Milliseconds for which the viewer must rest before Python is told, since that reruns the script. */
const REST = 150;

/** @type {Promise<import("../shell/shell.js").Shell> | undefined} */
let app;

// The assets come once, with the first of a session's components, and all the others wait for them.
/** @type {((loaded: Promise<Loaded>) => void) | null} */
let provide;
/** @type {Promise<Loaded>} */
const loaded = new Promise((resolve) => {
  provide = resolve;
});

/** @type {Map<string, Embedded>} By key. */
const mounted = new Map();
/** @type {Map<string, { version: string, relative: string }>} Where the viewer left those that are gone. */
const left = new Map();

/** @param {Mount} mount */
export default async function (mount) {
  const { parentElement } = mount;
  if (refusesBrowser(parentElement)) return;
  const data = JSON.parse(new TextDecoder().decode(mount.data));
  if (!data.bundle) app ??= startApp(data);
  const shell = data.bundle ? await embed(data, mount) : await app;
  if (!shell) return;
  if (shell.root.parentElement !== parentElement) parentElement.append(shell.root);
  shell.setDark(isDark(parentElement));
  return () => data.bundle && disposeIfGone(data.key);
}

/** @param {AppData} data */
async function startApp({ paths, basePath, megabytes }) {
  const here = location.pathname.replace(/\/$/, "");
  // A host may put more before the base path, so the base is whatever comes before the page's name.
  const folder = here.slice(0, here.lastIndexOf("/") + 1);
  const isPage = paths.includes(here.slice(folder.length)) && folder.endsWith(basePath ? `/${basePath}/` : "/");
  const base = new URL(isPage ? folder : `${here}/`, location.href);
  const plotly = loadPlotly(new URL("psrviz/assets/plotly.min.js", base).href);
  const assets = await fetch(new URL("psrviz/assets/explorer.json", base));
  /** @type {Loaded["shells"]} */
  const shells = await load(await assets.json())("hosts/shells.js");
  const shell = shells.appShell(base, megabytes, plotly);
  shell.root.classList.add("psr-app");
  document.body.classList.add("psr-page");
  return shell;
}

/**
 * The shell for this key. A rerun with the same run and place leaves it as the viewer has it.
 * @param {ShownData} data
 * @param {Mount} mount
 */
async function embed({ key, version, bundle, place, zipped }, { setStateValue, setTriggerValue }) {
  if (zipped && provide) {
    provide(unpacked(zipped));
    provide = null;
  }
  setTimeout(() => provide && setTriggerValue("assets", true), ASSETS_PATIENCE);
  const { shells, plotly } = await loaded;
  const before = left.get(key);
  const opening = before?.version === version ? before.relative : bundle.opening;
  const embedded = mounted.get(key) ?? { ...shells.embeddedShell({ ...bundle, opening }, plotly), version };
  const { shell } = embedded;
  if (!mounted.has(key) || embedded.version !== version) {
    if (embedded.version !== version) embedded.show(bundle);
    shell.onMove = reporter(place, (now) => setStateValue("viewer", { version, place: now }));
  }
  mounted.set(key, Object.assign(embedded, { version }));
  return shell;
}

/** Load the explorer's assets and Plotly from their compressed text. @param {string[]} zipped */
async function unpacked([assets, plotly]) {
  const shells = await load(await unzipped(assets).json())("hosts/shells.js");
  return { shells, plotly: unzipped(plotly).blob().then(scriptUrl).then(loadPlotly) };
}

/**
 * A function that reports the viewer's place once they rest, if Python does not know it already.
 * @param {unknown} known
 * @param {(place: unknown) => void} report
 */
function reporter(known, report) {
  let timer = 0;
  return (/** @type {unknown} */ place) => {
    clearTimeout(timer);
    if (JSON.stringify(place) === JSON.stringify(known)) return;
    timer = setTimeout(() => {
      known = place;
      report(place);
    }, REST);
  };
}

/**
 * Streamlit also cleans up a component that it is only about to run again, so look a moment later.
 * @param {string} key
 */
function disposeIfGone(key) {
  setTimeout(() => {
    const embedded = mounted.get(key);
    if (!embedded || embedded.shell.root.isConnected) return;
    left.set(key, { version: embedded.version, relative: embedded.address.relative });
    mounted.delete(key);
    embedded.shell.dispose();
  }, ASSETS_PATIENCE);
}

/** @param {HTMLElement} parent */
function isDark(parent) {
  const probe = parent.appendChild(document.createElement("span"));
  probe.style.color = "var(--st-background-color, white)";
  const [red, green, blue] = (getComputedStyle(probe).color.match(/[\d.]+/g) ?? []).map(Number);
  probe.remove();
  return red + green + blue < 1.5 * 255;
}
