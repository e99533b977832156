// The three ways in which a shell is put together: what is behind it, and where its address is kept.
import { AddressBar, PrivateAddress } from "../shell/address.js";
import { Prepared } from "../shell/prepared.js";
import { Server } from "../shell/server.js";
import { Shell } from "../shell/shell.js";

/**
 * The app: a server is behind it, and each page has a path of its own under `base`.
 * @param {URL} base
 * @param {number} megabytes The largest file that the server takes.
 * @param {Promise<any>} plotly
 */
export function appShell(base, megabytes, plotly) {
  const address = new AddressBar(
    () => `/${location.pathname.slice(base.pathname.length).replace(/\/$/, "")}${location.search}`,
    (relative) => new URL(`.${relative}`, base).href,
  );
  return new Shell(new Server(base, megabytes), address, plotly, { ownsPage: true, hasToolbar: true });
}

/**
 * A page of its own with prepared views.
 * @param {psr.Bundle} bundle
 * @param {Promise<any>} plotly
 */
export function standaloneShell(bundle, plotly) {
  function read() {
    if (location.hash) return location.hash.slice(1);
    // A query on the page itself, such as ?iteration=2, also names a place to open at.
    const url = new URL(bundle.opening, "file:///");
    for (const [key, value] of new URLSearchParams(location.search)) url.searchParams.set(key, value);
    return url.pathname + url.search;
  }
  // A notebook's frame has no URL of its own, and must leave the notebook's history alone.
  const address =
    location.protocol === "about:"
      ? new PrivateAddress(bundle.opening)
      : new AddressBar(read, (relative) => new URL(`#${relative}`, location.href).href);
  return new Shell(new Prepared(bundle), address, plotly, { ownsPage: true, hasToolbar: bundle.hasToolbar });
}

/**
 * One of perhaps several in someone else's page. `show` changes what it shows.
 * @param {psr.Bundle} bundle
 * @param {Promise<any>} plotly
 */
export function embeddedShell(bundle, plotly) {
  const [backend, address] = [new Prepared(bundle), new PrivateAddress(bundle.opening)];
  const shell = new Shell(backend, address, plotly, { ownsPage: false, hasToolbar: false });
  /** @param {psr.Bundle} other */
  function show(other) {
    backend.bundle = other;
    address.relative = other.opening;
    shell.openLocation();
  }
  return { shell, address, show };
}
