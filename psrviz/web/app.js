// The shell as the app runs it: a server behind it, and each page at a path of its own.
import { Address } from "./address.js";
import { Server } from "./server.js";
import { Shell } from "./shell.js";

export function startApp({ base, plotly, megabytes, onBack }) {
  const address = new Address({
    read: () => ({ path: location.pathname.slice(base.pathname.length).replace(/\/$/, ""), search: location.search }),
    write: (path, search) => new URL(`./${path}${search && "?"}${search}`, base).href,
  });
  const shell = new Shell(new Server(base, megabytes), address, plotly);
  onBack(() => shell.openLocation());
  return shell;
}
