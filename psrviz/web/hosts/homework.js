// The entry of a student's page of homework. It keeps the answers in the browser, and saves and opens their file.
import { AnswerBox } from "../homework/answer-box.js";
import { answersIn, written } from "../homework/answers-file.js";
import { Refusal } from "../live/words.js";

/** No file of answers is nearly this many bytes, so no more than this is read. */
const MOST_BYTES = 2 ** 20;

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {{ heading: import("../homework/answers-file.js").Heading, file: string, forms: import("../live/typed.js").Form[] }} */
const { heading, file, forms } = JSON.parse(byId("homework").textContent ?? "");
const STORED = `${heading.format}-v${heading.version} ${heading.sheet}`;

const boxes = Array.from(document.querySelectorAll("article"), (each, i) => new AnswerBox(each, forms[i], keep));
const answers = () => boxes.map(({ input }) => input.value);

/** The answers as the file that was last saved or opened has them. */
let inFile = "";
/** Whether this browser has stored the answers that are on the page. */
let isKept = true;

/** @param {string[]} given */
function fill(given) {
  for (const [i, { input }] of boxes.entries()) input.value = given[i];
}

function keep() {
  try {
    localStorage.setItem(STORED, written(heading, answers()));
    isKept = true;
  } catch {
    isKept = false;
  }
  draw();
}

/** Take up the answers from an earlier visit, or from another tab. */
function recall() {
  try {
    const text = localStorage.getItem(STORED);
    if (text) fill(answersIn(heading, boxes.length, text));
  } catch {
    isKept = false;
  }
  draw();
}

const isUnsaved = () => answers().some(Boolean) && JSON.stringify(answers()) !== inFile;

/** @param {string} [news] What has just happened, to be said in place of the usual reminder. */
function draw(news, isWarning = false) {
  for (const box of boxes) box.draw();
  const count = answers().filter((answer) => answer.trim()).length;
  const usual = isKept
    ? isUnsaved() && "This browser keeps them. Save them to hand them in."
    : "This browser will not keep them, so save them before you leave.";
  byId("said").textContent = `${count} of ${boxes.length} answered. ${news || usual || ""}`;
  byId("said").className = isWarning || (!news && !isKept) ? "warning" : "";
  byId("undo").hidden = true;
}

function save() {
  const href = URL.createObjectURL(new Blob([written(heading, answers())], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  inFile = JSON.stringify(answers());
  const unread = boxes.flatMap((box, i) => (box.misreading ? [i + 1] : []));
  if (!unread.length) return draw(`Hand in ${file}, from your downloads.`);
  const which = `${unread.length > 1 ? "answers" : "answer"} ${unread.join(", ")}`;
  draw(`Saved, but ${which} cannot be read and will get no mark. Mend that, and save again.`, true);
}

/** @param {File} chosen */
async function open(chosen) {
  const before = answers();
  try {
    fill(answersIn(heading, boxes.length, await chosen.slice(0, MOST_BYTES).text()));
  } catch (error) {
    return draw(error instanceof Refusal ? error.message : "That file could not be opened.", true);
  }
  inFile = JSON.stringify(answers());
  keep();
  draw(`Opened ${chosen.name}.`);
  byId("undo").hidden = !before.some(Boolean) || JSON.stringify(before) === inFile;
  byId("undo").onclick = () => {
    fill(before);
    keep();
  };
}

byId("save").onclick = save;
byId("print").onclick = () => print();
byId("open").onclick = () => byId("file").click();
byId("file").onchange = () => {
  const [chosen] = byId("file").files ?? [];
  if (chosen) open(chosen);
  byId("file").value = "";
};
addEventListener("storage", ({ key }) => key === STORED && recall());
addEventListener("beforeunload", (event) => !isKept && isUnsaved() && event.preventDefault());
recall();
