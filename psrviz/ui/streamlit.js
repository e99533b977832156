// Mounts the explorer in Streamlit's page. All that leans on Streamlit's front end is here.

// The explorer takes the whole window. Of Streamlit's header, only its menu stays, and on a
// phone not even that, since it would float over the figures.
const STYLES = `
  [data-testid="stMainBlockContainer"] { padding: 0; }
  [data-testid="stMainBlockContainer"] > [data-testid="stVerticalBlock"] { gap: 0; }
  [data-stale="true"] { opacity: 1 !important; }
  header[data-testid="stHeader"] { background: none; }
  header[data-testid="stHeader"], header[data-testid="stHeader"] * { pointer-events: none; }
  header[data-testid="stHeader"] [data-testid="stMainMenu"] * { pointer-events: auto; }
  [data-testid="stStatusWidget"] { display: none; }
  header[data-testid="stHeader"], [data-testid="stToolbar"] { height: 2.4rem; min-height: 2.4rem; }
  .presenting header[data-testid="stHeader"] { display: none; }
  .psr-shell nav { padding-right: 2.6rem; }
  @media (max-width: 800px) { header[data-testid="stHeader"] { display: none; } }`;

function attach(tag, properties) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), properties, { onload, onerror }));
  });
}

async function start({ paths, modules, megabytes }) {
  // The URL has one writer, the shell, which calls History's own methods. Streamlit would put back
  // the page that it last saw, and would run its script again on Back.
  history.pushState = history.replaceState = () => {};
  const listeners = [];
  const onBack = (event) => {
    event.stopImmediatePropagation();
    listeners.forEach((listener) => listener());
  };
  addEventListener("popstate", onBack, { capture: true });

  const here = location.pathname.replace(/\/$/, "");
  const isPage = paths.includes(here.split("/").at(-1));
  const base = new URL(isPage ? here.replace(/[^/]*$/, "") || "/" : `${here}/`, location.href);
  const asset = (name) => new URL(`psrviz/assets/${name}`, base);
  attach("style", { textContent: STYLES });
  modules.forEach((name) => attach("link", { rel: "modulepreload", href: asset(name) }));
  // Streamlit's own copy of Plotly also sets window.Plotly, so ours is taken at once and kept.
  const plotly = attach("script", { src: asset("plotly.min.js") }).then(() => window.Plotly);
  const [{ startApp }] = await Promise.all([
    import(asset("app.js")),
    attach("link", { rel: "stylesheet", href: asset("styles.css") }),
  ]);
  const shell = startApp({ base, plotly, megabytes, onBack: (listener) => listeners.push(listener) });

  // Streamlit declares its theme as the colour scheme of this element, and swaps its class with it.
  const app = document.querySelector('[data-testid="stApp"]');
  const followTheme = () => shell.setDark(getComputedStyle(app).colorScheme === "dark");
  new MutationObserver(followTheme).observe(app, { attributeFilter: ["class"] });
  followTheme();
  return shell;
}

// This runs again after each reconnection, and the same shell goes on.
export default function ({ data, parentElement }) {
  window.psrviz ??= start(JSON.parse(data));
  window.psrviz.then(({ root }) => root.parentElement === parentElement || parentElement.append(root));
}
