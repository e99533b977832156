// The user's files and drafts, kept in this browser so that they outlive a connection and a server.

const VERSION = 1;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let opened;

function database() {
  if (opened) return opened;
  const request = indexedDB.open("psrviz", VERSION);
  request.onupgradeneeded = () => ["files", "drafts"].forEach((name) => request.result.createObjectStore(name));
  return (opened = settled(request));
}

function table(name) {
  const run = (method) => async (...values) => {
    const transaction = (await database()).transaction(name, method.startsWith("get") ? "readonly" : "readwrite");
    const request = transaction.objectStore(name)[method](...values);
    await new Promise((resolve, reject) => {
      Object.assign(transaction, { oncomplete: resolve, onabort: () => reject(transaction.error) });
    });
    return request.result;
  };
  return { get: run("get"), all: run("getAll"), put: run("put"), remove: run("delete") };
}

/** By reference: { reference, name, option, blob, saved }. */
export const files = table("files");

/** The editor's unapplied text, by the domain that it began as. */
export const drafts = table("drafts");

/** The files, oldest first. */
export const listFiles = async () => (await files.all()).sort((a, b) => a.saved - b.saved);
