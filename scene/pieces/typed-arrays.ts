// Typed arrays by the names of their types, so that one can be stored as a blob and read back on another host.

export const ARRAY_TYPES = {
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
};
export type ArrayTypeName = keyof typeof ARRAY_TYPES;
export type NamedArray = InstanceType<(typeof ARRAY_TYPES)[ArrayTypeName]>;

/** A Buffer counts as a Uint8Array. */
export const arrayTypeName = (array: ArrayBufferView) => (array as NamedArray)[Symbol.toStringTag] as ArrayTypeName;

export const viewAs = (type: ArrayTypeName, { buffer, byteOffset, length }: Uint8Array): NamedArray =>
  new ARRAY_TYPES[type](buffer as ArrayBuffer, byteOffset, length / ARRAY_TYPES[type].BYTES_PER_ELEMENT);
