// Typed arrays as the parts of a message.
import { bytesOf, sum } from '../common/collections.ts';
import { InputError } from '../common/errors.ts';
import type { RpcArray } from '../proto/generated/rpc.js';

const TYPES = {
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type NamedArrays = Record<string, InstanceType<(typeof TYPES)[keyof typeof TYPES]>>;

/** Each array is copied, since a part may start at any byte and a typed array may not. */
export function decodeArrays(headers: readonly RpcArray.$Properties[], parts: readonly Uint8Array[]): NamedArrays {
  const remaining = [...parts];
  const entries = headers.map(({ name, type, parts: count }) => {
    const own = remaining.splice(0, count ?? 0);
    const bytes = new Uint8Array(sum(own.map(({ length }) => length)));
    own.reduce((offset, part) => (bytes.set(part, offset), offset + part.length), 0);
    const Type = Object.entries(TYPES).find(([known]) => known === type)?.[1];
    if (!Type || bytes.length % Type.BYTES_PER_ELEMENT !== 0) throw new InputError(`"${name}" is no array of ${type}.`);
    return [name, new Type(bytes.buffer)];
  });
  return Object.fromEntries(entries);
}

/** A result that travels as bytes, with a value that describes them. */
export class BinaryResult {
  readonly value: unknown;
  readonly bytes: Uint8Array;

  constructor(bytes: ArrayBufferView, value?: unknown) {
    this.bytes = bytesOf(bytes);
    this.value = value;
  }
}
