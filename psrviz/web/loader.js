// Loads the explorer from the assets that Python packs. There is no build step, and neither a page
// on disk nor another Streamlit app has a server for modules, so each becomes a blob in the page.
// An old browser must be able to read this file, to say that it is too old.

const IMPORT = /from "(\.[^"]+)"/g;

const TOO_OLD = "psrviz needs Chrome or Edge 114, Firefox 125 or Safari 17, or a later version.";

/**
 * Say in `parent` that this browser is too old, if it is.
 * @param {Element} parent
 */
export function refusesBrowser(parent) {
  const isRecent = "popover" in HTMLElement.prototype && "DecompressionStream" in window && CSS.supports("selector(&)");
  if (!isRecent) parent.textContent = TOO_OLD;
  return !isRecent;
}

/**
 * Add the styles to the page, and give a function that imports a module by its path.
 * @param {psr.Assets} assets
 * @returns {(path: string) => Promise<any>}
 */
export function load({ modules, styles }) {
  document.head.append(Object.assign(document.createElement("style"), { textContent: styles }));
  const urls = new Map();
  /** @param {string} path @returns {string} */
  function urlOf(path) {
    if (!urls.has(path)) {
      const resolved = (/** @type {string} */ relative) => new URL(relative, `file:///${path}`).pathname.slice(1);
      const source = modules[path].replace(IMPORT, (_, relative) => `from "${urlOf(resolved(relative))}"`);
      urls.set(path, scriptUrl(`${source}\n//# sourceURL=psrviz/${path}`));
    }
    return urls.get(path);
  }
  return (path) => import(urlOf(path));
}

/**
 * Our own copy of Plotly. The page's `window.Plotly`, if it has one, is left as it was.
 * @param {string} src
 * @returns {Promise<any>}
 */
export function loadPlotly(src) {
  const theirs = window.Plotly;
  return new Promise((resolve, onerror) => {
    function onload() {
      resolve(window.Plotly);
      window.Plotly = theirs;
    }
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** @param {BlobPart} source */
export const scriptUrl = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/** Decompress gzipped bytes that are given in base 64. @param {string} base64 */
export function unzipped(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}
