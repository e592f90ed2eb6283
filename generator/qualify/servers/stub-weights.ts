// A GGUF model with one layer of arbitrary weights. A server loads it and renders prompts for it, and it replies with noise.

const WIDTH = 32;
const ALIGNMENT = 32;
const GGUF_VERSION = 3;
const FLOAT32_TENSOR = 0;
const VALUE_TYPES = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 } as const;
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 } as const;

/** SentencePiece writes a space as U+2581. */
const LETTERS = [...'▁abcdefghijklmnopqrstuvwxyz'];
const PRINTABLE_CHARACTERS = ['▁', ...Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index))];

type ScalarType = Exclude<keyof typeof VALUE_TYPES, 'array'>;
type Scalar = string | number;
type Token = readonly [text: string, type: number];
type MetadataEntry = readonly [key: string, type: ScalarType, value: Scalar | readonly Scalar[]];
type Tensor = readonly [name: string, shape: readonly number[]];

const ENCODERS: Readonly<Record<ScalarType | 'uint64', (value: Scalar) => Buffer>> = {
  uint32: (value) => Buffer.from(Uint32Array.of(Number(value)).buffer),
  int32: (value) => Buffer.from(Int32Array.of(Number(value)).buffer),
  float32: (value) => Buffer.from(Float32Array.of(Number(value)).buffer),
  uint64: (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer),
  string: (value) => Buffer.concat([ENCODERS.uint64(Buffer.byteLength(String(value))), Buffer.from(String(value))]),
};

/** Returns the bytes of the model. They are the same on every call. */
export function createStubWeights(): Buffer {
  const { uint32, uint64, string } = ENCODERS;
  const tokens = listTokens();
  const [metadata, tensors] = [listMetadata(tokens), listTensors(tokens.length)];
  let weightCount = 0;
  const tensorHeaders = tensors.flatMap(([name, shape]) => {
    const byteOffset = weightCount * Float32Array.BYTES_PER_ELEMENT;
    weightCount += shape.reduce((product, length) => product * length);
    const dimensions = [uint32(shape.length), ...shape.map(uint64)];
    return [string(`${name}.weight`), ...dimensions, uint32(FLOAT32_TENSOR), uint64(byteOffset)];
  });
  const header = Buffer.concat([
    Buffer.from('GGUF'),
    uint32(GGUF_VERSION),
    uint64(tensors.length),
    uint64(metadata.length),
    ...metadata.map(encodeMetadataEntry),
    ...tensorHeaders,
  ]);
  const padding = Buffer.alloc((ALIGNMENT - (header.length % ALIGNMENT)) % ALIGNMENT);
  const weights = Float32Array.from({ length: weightCount }, (_, index) => Math.sin(index * index) / 10);
  return Buffer.concat([header, padding, Buffer.from(weights.buffer)]);
}

function encodeMetadataEntry([key, type, value]: MetadataEntry): Buffer {
  const { uint32, uint64, string, [type]: encode } = ENCODERS;
  if (typeof value !== 'object') return Buffer.concat([string(key), uint32(VALUE_TYPES[type]), encode(value)]);
  const arrayHeader = [uint32(VALUE_TYPES.array), uint32(VALUE_TYPES[type]), uint64(value.length)];
  return Buffer.concat([string(key), ...arrayHeader, ...value.map(encode)]);
}

/** The cost of attention grows with the square of the token count, so the vocabulary has tokens of several characters. */
function listTokens(): Token[] {
  const concatenate = (prefixes: readonly string[], suffixes: readonly string[]): string[] =>
    prefixes.flatMap((prefix) => suffixes.map((suffix) => prefix + suffix));
  const texts = [
    ...PRINTABLE_CHARACTERS,
    ...concatenate(PRINTABLE_CHARACTERS, PRINTABLE_CHARACTERS),
    ...concatenate(concatenate(LETTERS, LETTERS), LETTERS),
  ];
  const formatByte = (byte: number): string => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
  return [
    ['<unk>', TOKEN_TYPES.unknown],
    ['<s>', TOKEN_TYPES.control],
    ['</s>', TOKEN_TYPES.control],
    ...Array.from({ length: 256 }, (_, byte): Token => [formatByte(byte), TOKEN_TYPES.byte]),
    ...texts.map((text): Token => [text, TOKEN_TYPES.normal]),
  ];
}

function listMetadata(tokens: readonly Token[]): MetadataEntry[] {
  return [
    ['general.architecture', 'string', 'llama'],
    ['general.file_type', 'uint32', 0],
    ['llama.context_length', 'uint32', 131_072],
    ['llama.embedding_length', 'uint32', WIDTH],
    ['llama.feed_forward_length', 'uint32', WIDTH],
    ['llama.block_count', 'uint32', 1],
    ['llama.attention.head_count', 'uint32', 1],
    ['llama.attention.head_count_kv', 'uint32', 1],
    ['llama.attention.layer_norm_rms_epsilon', 'float32', 1e-5],
    ['llama.rope.dimension_count', 'uint32', WIDTH],
    ['tokenizer.ggml.model', 'string', 'llama'],
    ['tokenizer.ggml.tokens', 'string', tokens.map(([text]) => text)],
    ['tokenizer.ggml.scores', 'float32', tokens.map(([text]) => text.length)],
    ['tokenizer.ggml.token_type', 'int32', tokens.map(([, type]) => type)],
    ['tokenizer.ggml.bos_token_id', 'uint32', 1],
    ['tokenizer.ggml.eos_token_id', 'uint32', 2],
  ];
}

function listTensors(tokenCount: number): Tensor[] {
  const matrices = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  return [
    ...['token_embd', 'output'].map((name): Tensor => [name, [WIDTH, tokenCount]]),
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name): Tensor => [name, [WIDTH]]),
    ...matrices.map((name): Tensor => [`blk.0.${name}`, [WIDTH, WIDTH]]),
  ];
}
