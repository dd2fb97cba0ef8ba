// TensorFlow.js as an opcanon backend: node adapter.mjs cpu|wasm
// Each call becomes a GraphDef of one node, which TensorFlow.js loads as it would a converted model.
import { createInterface } from "node:readline";

// Standard output is for replies alone.
console.log = console.info = console.error;
// Its warnings are advice on speed, given again for every model.
console.warn = () => {};

const backend = process.argv[2];
const tf = await import("@tensorflow/tfjs-core").then((module) => module.default);
const { loadGraphModelSync } = await import("@tensorflow/tfjs-converter").then((module) => module.default);
await import(`@tensorflow/tfjs-backend-${backend}`);
if (!(await tf.setBackend(backend))) throw new Error(`the ${backend} backend did not start`);

const ARRAYS = {
  float32: Float32Array,
  int32: Int32Array,
  bool: Uint8Array,
  complex64: Float32Array,
  int64: BigInt64Array,
};
const GRAPH_DTYPES = {
  float32: "DT_FLOAT",
  int32: "DT_INT32",
  bool: "DT_BOOL",
  complex64: "DT_COMPLEX64",
  string: "DT_STRING",
  int64: "DT_INT64", // only as an attribute or a parameter: the converter narrows those to int32
};
const SPECIAL_FLOATS = { nan: NaN, inf: Infinity, "-inf": -Infinity, "-0": -0 };
const MISSING_FEATURE = new RegExp(
  [
    "Unknown (op|dtype|data type)",
    "not registered for backend",
    "not (yet |currently )?(implemented|supported)",
    "does not (yet )?support(?! negative begin)", // a negative start is invalid in TensorFlow too
    "only supports?\\b",
    "only \\w+ input is supported",
    "must be \\w+ tensor, but got \\w+ tensor",
    "Either strides or dilations must be 1",
    "Unknown padding parameter: explicit",
  ].join("|"),
  "i",
);
// Faults of the runtime itself, as against its checks of the input.
const FAULTS = [TypeError, RangeError, ReferenceError, WebAssembly.RuntimeError];
const LOST_OUTPUT = /Cannot read properties of undefined \(reading 'id'\)/;
const LOST_ARGUMENT = /must be a Tensor or TensorLike, but got 'null'/;

class Unsupported extends Error {}

function requireDataDtype(dtype) {
  if (dtype === "int64" || !(dtype in GRAPH_DTYPES)) throw new Unsupported(`TensorFlow.js has no ${dtype}`);
  if (dtype === "complex64" && !tf.getKernel("Complex", backend)) throw new Unsupported(`${backend} has no ${dtype}`);
}

const decode = (base64) => Uint8Array.from(Buffer.from(base64, "base64"));
const encode = (values) => Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64");

function toTensor({ dtype, shape, base64, values: strings }, isParameter = false) {
  if (dtype !== "int64" || !isParameter) requireDataDtype(dtype);
  // `tf.tensor` would take each string's bytes for one more axis.
  if (dtype === "string") return tf.engine().makeTensor(strings.map((item) => decode(item.base64)), shape, dtype);
  const values = new ARRAYS[dtype](decode(base64).buffer);
  if (dtype === "complex64") {
    return tf.complex(...[0, 1].map((part) => tf.tensor(values.filter((_, i) => i % 2 === part), shape)));
  }
  if (dtype !== "int64") return tf.tensor(values, shape, dtype);
  if (values.some((value) => BigInt.asIntN(32, value) !== value)) throw new Unsupported("a parameter exceeds int32");
  return tf.tensor(Int32Array.from(values, Number), shape, "int32");
}

async function fromTensor(tensor) {
  const { dtype, shape } = tensor;
  if (!shape.every((size) => Number.isInteger(size) && size >= 0)) {
    throw new Error(`the result has the malformed shape [${shape.map(String).join(", ")}]`);
  }
  const data = dtype === "string" ? await tensor.bytes() : tensor.dataSync();
  const count = data.length / (dtype === "complex64" ? 2 : 1);
  if (count !== tensor.size) throw new Error(`the result has ${count} elements for the shape [${shape.join(", ")}]`);
  if (dtype === "string") return { dtype, shape, values: Array.from(data, (item) => ({ base64: encode(item) })) };
  // A bool is any non-zero byte to TensorFlow.js.
  return { dtype, shape, base64: encode(dtype === "bool" ? Uint8Array.from(data, Boolean) : ARRAYS[dtype].from(data)) };
}

function graphDtype(dtype) {
  if (dtype !== "int64") requireDataDtype(dtype);
  return GRAPH_DTYPES[dtype];
}

const toNumber = (value) => (typeof value === "number" ? value : (SPECIAL_FLOATS[value.float] ?? Number(value.int)));
const toText = (value) => ({ s: Buffer.from(value).toString("base64") });
const ATTRIBUTES = {
  int: (value) => ({ i: toNumber(value) }),
  float: (value) => ({ f: Math.fround(toNumber(value)) }),
  bool: (value) => ({ b: value }),
  string: toText,
  dtype: (value) => ({ type: graphDtype(value.dtype) }),
  ints: (values) => ({ list: { i: values.map(toNumber) } }),
  floats: (values) => ({ list: { f: values.map((value) => Math.fround(toNumber(value))) } }),
  dtypes: (values) => ({ list: { type: values.map((value) => graphDtype(value.dtype)) } }),
  shape: (sizes) => ({ shape: sizes === null ? { unknownRank: true } : { dim: sizes.map((size) => ({ size })) } }),
};

// TensorFlow.js folds nothing, so every input can be a placeholder.
function load({ op, inputs, attributes, outputs }) {
  outputs.forEach(({ dtype }) => requireDataDtype(dtype));
  const feeds = Object.fromEntries(inputs.map((input, i) => [`input_${i}`, toTensor(input.tensor, input.static)]));
  const attr = Object.fromEntries(
    Object.entries(attributes).map(([name, { kind, value }]) => [name, ATTRIBUTES[kind](value)]),
  );
  const node = [
    ...Object.entries(feeds).map(([name, { dtype }]) => ({
      name,
      op: "Placeholder",
      attr: { dtype: { type: GRAPH_DTYPES[dtype] } },
    })),
    { name: "op", op, input: Object.keys(feeds), attr },
  ];
  const model = loadGraphModelSync({
    modelTopology: { node, versions: { producer: 1 } },
    weightSpecs: [],
    weightData: new ArrayBuffer(0),
  });
  return { model, feeds };
}

async function run(request) {
  if (!request.inputs.length) return { type: "not-exercised", message: "the op has no input to feed" };
  if (!request.outputs.length) return { type: "not-exercised", message: "the graph has no output" };
  const { model, feeds } = load(request);
  let results;
  try {
    results = await model.executeAsync(feeds, request.outputs.map((_, i) => `op:${i}`));
  } catch (error) {
    const message = String(error?.message ?? error);
    if (MISSING_FEATURE.test(message)) throw new Unsupported(message);
    if (LOST_OUTPUT.test(message) && new Set(request.outputs.map(({ name }) => name)).size > 1) {
      throw new Unsupported(`TensorFlow.js does not give every output of ${request.op}`);
    }
    const isFault = FAULTS.some((fault) => error instanceof fault) || LOST_ARGUMENT.test(message);
    if (error instanceof Error && !isFault) return { type: "refused", message };
    throw error;
  }
  return { type: "result", outputs: await Promise.all([results].flat().map(fromTensor)) };
}

async function answer(request) {
  switch (request.type) {
    case "hello":
      return { type: "hello", protocol: 1, name: `tfjs-${backend}`, version: tf.version_core };
    case "call":
      return run(request);
    case "echo":
      return { type: "result", outputs: [await fromTensor(toTensor(request.tensor))] };
    default:
      throw new Unsupported(`unknown request ${request.type}`);
  }
}

// After a trap the module's memory cannot be trusted, and would fail the cases that follow.
process.removeAllListeners("uncaughtException").on("uncaughtException", (error) => {
  console.error(String(error));
  process.exit(1);
});

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  let reply;
  tf.engine().startScope();
  try {
    reply = await answer(request);
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    reply = { type: error instanceof Unsupported ? "unsupported" : "error", message: String(error?.message ?? error) };
  }
  tf.engine().endScope();
  process.stdout.write(`${JSON.stringify({ ...reply, id: request.id })}\n`);
}
