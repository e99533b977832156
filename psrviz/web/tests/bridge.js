// Lets the Python tests call these modules. Each line of input is the source of a function and its
// argument, as JSON. The function is given `load`, which imports a module by its path, and that argument.
import { createInterface } from "node:readline";

const load = (path) => import(`../${path}`);

/** Every frame shares one cloud of points and one drawing, and JSON would write them out for each. */
function plain(key, value) {
  if (key === "drawing") return undefined;
  if (value?.type === "scattergl") return { ...value, x: [], y: [], marker: {} };
  return ArrayBuffer.isView(value) ? [...value] : value;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [source, argument] = JSON.parse(line);
  const reply = await new Function(`return ${source}`)()(load, argument).then(
    (result) => ({ result }),
    (error) => (error.constructor.name === "Refusal" ? { refusal: error.message } : { error: error.stack }),
  );
  console.log(JSON.stringify(reply, plain));
}
