// Calls the WebAssembly that `kernel/` compiles to. It is twice as fast as JavaScript, and needs no warming up.
import { readFileSync } from 'node:fs';
import { builtFile } from '../../common/package-files.ts';
import { compactGroups } from './median-split.ts';
import type { Soup } from './soup.ts';

/** Addresses are in bytes. Lists by corner have four words for each primitive. */
interface Kernel {
  memory: { buffer: ArrayBuffer };
  /** Frees all that was allocated. */
  reset(): void;
  allocate(words: number): number;
  encodeNormals(directions: number, count: number, codes: number): void;
  decodeNormals(codes: number, count: number, directions: number): void;
  /** A task starts with these three, in this order. */
  setLayout(corners: number, stride: number, normal: number, color: number, coords: number): void;
  setPrimitives(rows: number, ids: number, count: number, countWithHalo: number): void;
  /** Returns the address of the normals, by corner. */
  findNormals(seams: number, seamWords: number): number;
  countPositions(): number;
  countOpenEdges(): number;
  /** Writes an index buffer with consistent winding, and the first row of each vertex. Returns the number of vertices. */
  indexTriangles(indices: number, firstRows: number): number;
  /** Groups the primitives into meshlets, and returns how many there are. */
  findMeshlets(): number;
  /** Writes the first section of a page for all meshlets. */
  measureMeshlets(headers: number): void;
  /** Writes one meshlet's slots to each of the other sections, and returns its number of primitives. */
  writeMeshlet(meshlet: number, vertices: number, indices: number, colors: number, coords: number): number;
}

/** Node's types leave it out. */
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Kernel };
};

const BATCH_NORMALS = 1 << 16;

function sortCompactly(points: number, count: number, size: number, order: number): void {
  const sorted = wordsAt(order, count);
  let at = 0;
  for (const group of compactGroups(floatsAt(points, 4 * count), size)) {
    sorted.set(group.sort(), at);
    at += group.length;
  }
}

const code = new WebAssembly.Module(readFileSync(builtFile('scene/pages/kernel.wasm')));
export const kernel = new WebAssembly.Instance(code, { soup: { sortCompactly } }).exports;

/** Views last only until the kernel next allocates. */
export const wordsAt = (address: number, length: number): Int32Array =>
  new Int32Array(kernel.memory.buffer, address, length);
export const floatsAt = (address: number, length: number): Float32Array =>
  new Float32Array(kernel.memory.buffer, address, length);

/** Copies words into the kernel's memory, and returns their address. */
function copyIn(words: Int32Array | Float32Array): number {
  const address = kernel.allocate(words.length);
  (words instanceof Int32Array ? wordsAt : floatsAt)(address, words.length).set(words);
  return address;
}

/** Gives the kernel a task's primitives, and returns their normals by corner. */
export function loadSoup({ layout, rows, ids }: Soup, seamNormals: Int32Array = new Int32Array(0)): Int32Array {
  const total = rows.length / (layout.corners * layout.stride);
  kernel.reset();
  kernel.setLayout(layout.corners, layout.stride, layout.normal, layout.color, layout.coords);
  kernel.setPrimitives(copyIn(rows), copyIn(ids), ids.length, total);
  return wordsAt(kernel.findNormals(copyIn(seamNormals), seamNormals.length), 4 * total);
}

/** The codes that pages store. Directions that are zero or not finite get 0. */
export function encodeNormals(directions: Float32Array): Int32Array {
  const codes = new Int32Array(directions.length / 3);
  for (let first = 0; first < codes.length; first += BATCH_NORMALS) {
    kernel.reset();
    const count = Math.min(BATCH_NORMALS, codes.length - first);
    const target = kernel.allocate(count);
    kernel.encodeNormals(copyIn(directions.subarray(3 * first, 3 * (first + count))), count, target);
    codes.set(wordsAt(target, count), first);
  }
  return codes;
}

export function decodeNormals(codes: Int32Array): Float32Array {
  kernel.reset();
  const target = kernel.allocate(3 * codes.length);
  kernel.decodeNormals(copyIn(codes), codes.length, target);
  return floatsAt(target, 3 * codes.length).slice();
}
