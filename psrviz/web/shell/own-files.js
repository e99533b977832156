// What the shell does with the user's files: opening, saving, removing and restoring them.
import { save } from "../player/text.js";
import { files, listFiles, removeFile, restoreFile } from "./files.js";
import { agree, only } from "./queries.js";

/** @typedef {import("./shell.js").Shell} Shell */

const NOT_KEPT = "This browser would not store the file, so it is not kept once you close or reload this page.";

/**
 * Carry out a message about files or downloads.
 * @param {Shell} shell
 * @param {psr.Screen} screen
 * @param {psr.Message} message
 * @returns {Promise<unknown> | undefined} Nothing, if the message is of another kind.
 */
export function handleFiles(shell, screen, message) {
  if (message.upload) return upload(shell, screen, message.upload, message);
  if (message.download) return download(shell, screen, message);
  if (message.save) return saveCopy(message.save);
  if (message.remove) return remove(shell, screen, message.remove);
  if (message.restore) return restoreFile(message.restore).then(() => shell.reopen());
}

/** Load the options that were saved with each file. @param {import("./navigation.js").Navigation} navigation */
export async function recallOptions(navigation) {
  for (const { reference, options } of await listFiles()) {
    for (const [path, own] of Object.entries(options?.byPage ?? {})) navigation.remember(path, reference, own);
  }
}

/** Save the screen's options with the files that they belong to. @param {psr.Screen} screen */
export async function keepOptions({ path, query, subjects }) {
  for (const [name, own] of Object.entries(subjects)) {
    const file = /^(yours|text)-/.test(query[name]) && (await files.get(query[name]));
    if (!file || agree(only(query, own), file.options?.byPage[path] ?? {})) continue;
    const byPage = { ...file.options?.byPage, [path]: only(query, own) };
    await files.put(file.reference, { ...file, options: { version: 1, byPage } });
  }
}

/**
 * @param {Shell} shell
 * @param {psr.Screen} screen
 * @param {psr.Upload} given
 * @param {psr.Message} message Says where the file is to be opened.
 */
async function upload(shell, screen, { option, file, edited, kept }, message) {
  shell.chrome.closeMenus();
  const reference = await shell.backend.send({ name: file.name, blob: file }, edited);
  const isNew = !(await files.get(reference));
  const blob = new Blob([await file.arrayBuffer()]); // a copy, since the file on disk may change
  const isKept =
    !isNew || (await files.put(reference, { reference, name: file.name, option, blob, saved: Date.now() }));
  kept?.(reference);
  // If a link was waiting for a file, this is it, and the link's view comes back.
  const address = screen.missing
    ? { ...shell.here, query: { ...screen.query, [option]: reference } }
    : shell.navigation.after(screen, { ...message, set: { ...message.set, [option]: reference } });
  await shell.open(address, { push: true, uploaded: isNew ? reference : "", problems: isKept ? [] : [NOT_KEPT] });
}

/**
 * @param {Shell} shell
 * @param {psr.Screen} screen
 * @param {psr.Message} message
 */
async function download(shell, screen, message) {
  shell.chrome.closeMenus();
  if (message.download === "The model" && shell.editor?.hasDraft) return shell.editor.saveDraft();
  const [name, blob] = await shell.backend.download(screen.token, { ...shell.here, message });
  if (!message.into) return save(name, blob);
  const [page, option] = message.into;
  await upload(shell, screen, { option, file: new File([blob], name) }, { page, fresh: true });
}

/** @param {string} reference */
async function saveCopy(reference) {
  const file = await files.get(reference);
  const isBareModel = file?.option === "domain" && !/\.\w+$/.test(file.name);
  if (file) save(isBareModel ? `${file.name}.pomdp` : file.name, file.blob);
}

/**
 * @param {Shell} shell
 * @param {psr.Screen} screen
 * @param {string} reference
 */
async function remove(shell, screen, reference) {
  await removeFile(reference);
  shell.navigation.forget(reference);
  const uses = Object.keys(screen.query).filter((key) => screen.query[key] === reference);
  if (!uses.length) return shell.reopen();
  const set = Object.fromEntries(uses.map((key) => [key, ""]));
  await shell.open(shell.navigation.after(screen, { set, place: {} }), { push: true });
}
