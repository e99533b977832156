// Lets the Python tests call these modules. Each line of input is the source of a function and its
// argument, as JSON. The function is given `load`, which imports a module by its path, and that argument.
import { createInterface } from "node:readline";

const load = (path) => import(`../${path}`);
const plain = (_, value) => (ArrayBuffer.isView(value) ? [...value] : value);

for await (const line of createInterface({ input: process.stdin })) {
  const [source, argument] = JSON.parse(line);
  const reply = await new Function(`return ${source}`)()(load, argument).then(
    (result) => ({ result }),
    (error) => (error.constructor.name === "Refusal" ? { refusal: error.message } : { error: error.stack }),
  );
  console.log(JSON.stringify(reply, plain));
}
