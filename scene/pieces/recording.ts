// What a sink was given, as plain data that can be stored, changed and given to another sink.
import { bytesOf } from '../../common/collections.ts';
import type { AssetSink, PartHeader, PartSink, VertexPool } from '../../formats/sink.ts';
import type { BlobRef, BlobSource } from '../asset.ts';
import { decodeJson, encodeJson } from '../cache/codec.ts';
import type { BuildContext } from '../pages/context.ts';
import { ARRAY_TYPES, arrayTypeName, viewAs, type ArrayTypeName, type NamedArray } from './typed-arrays.ts';

/** Each batch is the arguments of one call of `append`. */
export interface Recording {
  pools: Parameters<VertexPool['append']>[][];
  parts: { header: Omit<PartHeader, 'pool'>; pool: number; batches: Parameters<PartSink['append']>[] }[];
  placements: { part: number; arguments: Parameters<PartSink['place']> }[];
  /** The other calls of the sink, which take plain data. */
  calls: { method: keyof AssetSink; arguments: unknown[] }[];
}

type Method = (...values: unknown[]) => unknown;

/** These speak to the running job, and are no part of the content. */
const UNRECORDED = new Set<keyof AssetSink>(['progress', 'warn', 'dependsOn']);

/** A deep copy, in which each object that `replace` has a substitute for is replaced. */
function deepMap<Value>(value: Value, replace: (object: object) => unknown): Value {
  if (typeof value !== 'object' || value === null) return value;
  const substitute = replace(value);
  if (substitute !== undefined) return substitute as Value;
  if (Array.isArray(value)) return value.map((member) => deepMap(member, replace)) as Value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, deepMap(member, replace)])) as Value;
}

/** A reader may refill its arrays after each call. */
const copy = <Value>(value: Value): Value =>
  deepMap(value, (object) =>
    ArrayBuffer.isView(object) ? new ARRAY_TYPES[arrayTypeName(object)](object as NamedArray) : undefined,
  );

/** Records what `fill` gives a sink. All but pools and parts also goes to `sink`, which answers the calls. */
export async function recordSurfaces(sink: AssetSink, fill: (sink: AssetSink) => Promise<void>): Promise<Recording> {
  const recording: Recording = { pools: [], parts: [], placements: [], calls: [] };
  const poolNumbers = new Map<VertexPool, number>();
  const geometry: Pick<AssetSink, 'pool' | 'part'> = {
    pool() {
      const number = recording.pools.push([]) - 1;
      const pool: VertexPool = { append: (...batch) => void recording.pools[number].push(copy(batch)) };
      poolNumbers.set(pool, number);
      return pool;
    },
    part({ pool, ...header }) {
      const part = recording.parts.push({ header: copy(header), pool: poolNumbers.get(pool) ?? -1, batches: [] }) - 1;
      return {
        append: (...batch) => void recording.parts[part].batches.push(copy(batch)),
        place: (...values) => void recording.placements.push({ part, arguments: copy(values) }),
      };
    },
  };
  const recorder = new Proxy(sink, {
    get(_, method: keyof AssetSink) {
      if (method === 'pool' || method === 'part') return geometry[method];
      if (typeof sink[method] !== 'function') return sink[method];
      return (...values: unknown[]) => {
        if (!UNRECORDED.has(method)) recording.calls.push({ method, arguments: copy(values) });
        return (sink[method] as Method)(...values);
      };
    },
  });
  await fill(recorder);
  return recording;
}

export function replayCalls({ calls }: Recording, sink: AssetSink): void {
  for (const call of calls) (sink[call.method] as Method)(...call.arguments);
}

export function replaySurfaces(recording: Recording, sink: AssetSink): void {
  const pools = recording.pools.map((batches) => {
    const pool = sink.pool();
    for (const batch of batches) pool.append(...batch);
    return pool;
  });
  const parts = recording.parts.map(({ header, pool, batches }) => {
    const part = sink.part({ ...header, pool: pools[pool] });
    for (const batch of batches) part.append(...batch);
    return part;
  });
  for (const placement of recording.placements) parts[placement.part].place(...placement.arguments);
}

interface StoredRecording {
  /** With `{ $array: index }` in place of each typed array. */
  recording: Recording;
  arrays: { type: ArrayTypeName; blob: BlobRef }[];
}

export function storeRecording(recording: Recording, context: BuildContext): BlobRef {
  const arrays: StoredRecording['arrays'] = [];
  const store = (object: object): unknown => {
    if (ArrayBuffer.isView(object)) {
      return { $array: arrays.push({ type: arrayTypeName(object), blob: context.write(bytesOf(object)) }) - 1 };
    }
    return undefined;
  };
  const stored: StoredRecording = { recording: deepMap(recording, store), arrays };
  return context.write(encodeJson(stored));
}

export async function loadRecording(blob: BlobRef, blobs: BlobSource): Promise<Recording> {
  const stored = decodeJson(await blobs.read(blob)) as StoredRecording;
  const arrays: NamedArray[] = [];
  for (const array of stored.arrays) arrays.push(viewAs(array.type, await blobs.read(array.blob)));
  const recording = deepMap(stored.recording, (object) =>
    '$array' in object ? arrays[Number(object.$array)] : undefined,
  );
  // JSON has turned each argument that was left undefined into null.
  const calls = [...recording.placements, ...recording.calls].map((call) => call.arguments);
  for (const values of [...recording.pools.flat(), ...recording.parts.flatMap(({ batches }) => batches), ...calls]) {
    values.forEach((value, at) => (values[at] = value ?? undefined));
  }
  return recording;
}
