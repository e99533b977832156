// The user's files and drafts, kept in this browser so that they outlive a connection and a server.

/**
 * @typedef {object} Kept
 * @property {string} reference
 * @property {string} name
 * @property {string} option The option that the file is a value for, such as `domain` or `log`.
 * @property {Blob} blob
 * @property {number} saved When it was first kept, in milliseconds.
 * @property {{ version: 1, byPage: Record<string, psr.Query> }} [options] Those that were last used with it.
 */

const VERSION = 1;

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

function database() {
  opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("psrviz", VERSION);
    request.onupgradeneeded = () => {
      for (const name of ["files", "drafts"]) request.result.createObjectStore(name);
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return opened;
}

/**
 * One store of the database. What the browser refuses to keep is held until the page closes.
 * @template T
 */
class Table {
  /** @type {Map<string, T>} */
  unkept = new Map();

  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  /** @param {string} key @returns {Promise<T | undefined>} */
  async get(key) {
    return this.unkept.get(key) ?? this.#run("readonly", (store) => store.get(key));
  }

  /** @returns {Promise<T[]>} */
  async all() {
    return [...((await this.#run("readonly", (store) => store.getAll())) ?? []), ...this.unkept.values()];
  }

  /**
   * @param {string} key
   * @param {T} value
   * @returns {Promise<boolean>} Whether it will outlive this page.
   */
  async put(key, value) {
    const isKept = (await this.#run("readwrite", (store) => store.put(value, key))) !== undefined;
    if (isKept) this.unkept.delete(key);
    else this.unkept.set(key, value);
    return isKept;
  }

  /** @param {string} key */
  async remove(key) {
    this.unkept.delete(key);
    await this.#run("readwrite", (store) => store.delete(key));
  }

  /**
   * The result of one request, or undefined if the browser refuses it.
   * @param {IDBTransactionMode} mode
   * @param {(store: IDBObjectStore) => IDBRequest} make
   */
  async #run(mode, make) {
    try {
      const transaction = (await database()).transaction(this.name, mode);
      const request = make(transaction.objectStore(this.name));
      await new Promise((oncomplete, onabort) => Object.assign(transaction, { oncomplete, onabort }));
      return request.result;
    } catch {
      return undefined;
    }
  }
}

/** @type {Table<Kept>} By reference. */
export const files = new Table("files");

/** @type {Table<string>} The editor's unapplied text, by the domain that it began as. */
export const drafts = new Table("drafts");

/** Tabs share `drafts`, where the latest to write wins. Each also keeps its own under this prefix, for a reload. */
const OWN_DRAFT = "psrviz-draft-v1 ";

/** @param {string} domain */
export function ownDraft(domain) {
  try {
    return sessionStorage.getItem(OWN_DRAFT + domain);
  } catch {
    return null;
  }
}

/** @type {(domain: string, text: string | null) => void} */
export function keepOwnDraft(domain, text) {
  try {
    sessionStorage.removeItem(OWN_DRAFT + domain);
    if (text !== null) sessionStorage.setItem(OWN_DRAFT + domain, text);
  } catch {
    // The shared draft still has the text.
  }
}

/** @type {Map<string, { file: Kept, draft?: string }>} What was removed, and can be brought back until the page closes. */
const removed = new Map();

/** The files, oldest first. Those that were removed keep their places, so that nothing moves under the hand. */
export async function listFiles() {
  const kept = new Map((await files.all()).map((file) => [file.reference, { ...file, removed: false }]));
  for (const [reference, { file }] of removed)
    if (!kept.has(reference)) kept.set(reference, { ...file, removed: true });
  return [...kept.values()].sort((a, b) => a.saved - b.saved);
}

/** @param {string} reference */
export async function removeFile(reference) {
  const [file, draft] = await Promise.all([files.get(reference), drafts.get(reference)]);
  if (file) removed.set(reference, { file, draft });
  await Promise.all([files.remove(reference), drafts.remove(reference)]);
}

/** @param {string} reference */
export async function restoreFile(reference) {
  const { file, draft } = removed.get(reference) ?? {};
  if (file) await files.put(reference, file);
  if (draft) await drafts.put(reference, draft);
  removed.delete(reference);
}
