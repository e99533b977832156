// The player as a Streamlit component: its host is this server, and its place is in the URL.

const base = new URL("psrviz/", location.href);

function attach(tag, properties) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), properties, { onload, onerror }));
  });
}

// Streamlit's own copy of Plotly also sets window.Plotly, so ours is taken at once and kept.
const shared = (window.psrviz ??= {
  loading: Promise.all([
    import(new URL("player.js", base)),
    attach("script", { src: new URL("plotly.js", base) }).then(() => window.Plotly),
    attach("link", { rel: "stylesheet", href: new URL("player.css", base) }),
  ]),
});

// Streamlit adds a history entry for every change of the query, and empties the query on the way
// to another page. One entry for each page is what makes the Back button work.
history.pushState = (state, title, address) => {
  const url = new URL(address, location.href);
  if (url.pathname !== location.pathname) History.prototype.pushState.call(history, state, title, url);
  else if (url.search) history.replaceState(state, title, url);
};

function writePlace(place) {
  shared.place = place;
  // Browsers limit how often a page may do this, and playback would pass the limit.
  if (shared.writing || shared.path !== location.pathname) return;
  const url = new URL(`?${new URLSearchParams({ ...shared.query, ...place })}`, location.href);
  if (url.href === location.href) return;
  history.replaceState(history.state, "", url);
  shared.writing = setTimeout(() => {
    shared.writing = null;
    writePlace(shared.place);
  }, 150);
}

function tools({ element }, state) {
  const link = element("input", { type: "text", readonly: true, "aria-label": "Link to this view" });
  const said = element("p");
  const close = element("form", { method: "dialog" }, element("button", {}, "Close"));
  const dialog = element("dialog", { class: "link", "aria-label": "Link" }, close, said, link);
  const copy = element("button", { class: "offstage" }, "Link");
  copy.onclick = () => {
    link.value = location.href;
    dialog.showModal();
    link.select();
    // navigator.clipboard is missing on plain http, which is how a class connects.
    const done = document.execCommand("copy") ? "Copied." : "Copy this link.";
    said.textContent = `${done} ${state.data.sharing}`;
  };
  state.present = element("button");
  state.present.onclick = () => state.send({ set: { present: !state.data.present } });
  return [copy, dialog, state.present];
}

async function update(state) {
  const { data } = state;
  const token = data.token === state.token ? null : data.token;
  const fetching = token && fetch(new URL(`scenes/${token}`, base)).then((r) => r.ok && r.json());
  const [[library, Plotly], packed] = await Promise.all([shared.loading, fetching]);
  if (data !== state.data || !state.parent.isConnected) return;
  if (!state.player?.root.isConnected) {
    shared.player?.destroy();
    const ask = (question) => {
      const query = new URLSearchParams(Object.entries(question).filter(([, v]) => v || v === 0));
      return fetch(new URL(`scenes/${state.token}/answer?${query}`, base)).then((r) => r.json());
    };
    const host = { ask, send: (message) => state.send(message), moved: writePlace };
    shared.player = state.player = new library.Player(state.parent, Plotly, host);
    state.player.transport.root.append(...tools(library, state));
  }
  const { player } = state;
  if (packed) Object.assign(state, { packed, token });
  if (!state.packed) return;
  Object.assign(shared, { query: data.query, path: location.pathname });
  state.present.textContent = data.present ? "Leave" : "Present";
  player.root.classList.toggle("stale", data.stale);
  if (!data.stale) player.annotate(data.note);
  const isVisit = !data.stale && data.visit && data.visit !== shared.visit;
  if (isVisit) shared.visit = data.visit;
  if (packed || isVisit || !player.scene) player.show(state.packed, isVisit ? data.place : null);
  else writePlace(player.place); // Streamlit drops it whenever it rewrites the URL
}

export default function ({ data, parentElement, setTriggerValue }) {
  const state = (parentElement.psrviz ??= { parent: parentElement });
  Object.assign(state, { data: JSON.parse(data), send: (message) => setTriggerValue("message", message) });
  update(state);
}
