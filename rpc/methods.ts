// What a client may call. Each method passes its parameters to the library, which checks them.
import { resolve } from 'node:path';
import { writeFileAtomic } from '../common/write.ts';
import { cropRaster } from '../image/raster.ts';
import { encodePicture } from '../image/formats.ts';
import { checkVideo, choosePictureFormat, filmLengthOf, InputError, VideoWriter } from '../library/index.ts';
import type { Cluster, Frame, LaunchOptions, MeshData, NodeDescription, Rect, Scene } from '../library/index.ts';
import { BinaryResult, type NamedArrays } from './arrays.ts';
import type { RpcSession, ServedCluster } from './session.ts';

export interface RpcCall {
  arrays: NamedArrays;
  signal: AbortSignal;
  session: RpcSession;
  /** Absent before `launch`. Pictures can be encoded without it. */
  served?: ServedCluster;
  launch(inputs: string[], options: LaunchOptions): Promise<void>;
}

// oxlint-disable-next-line typescript/no-explicit-any -- Parameters are the client's JSON, which the library checks.
type Method = (parameters: any, call: RpcCall) => unknown;

const PATH_KEYS = ['model', 'volume', 'sequence', 'renderer'];

function requireServed({ served }: RpcCall): ServedCluster {
  if (!served) throw new InputError('No cluster has been launched.');
  return served;
}

const cluster = (call: RpcCall): Cluster => requireServed(call).cluster;
const scene = (call: RpcCall): Scene => cluster(call).scene;

/** The client's working folder need not be this process's. What is no path is left for the library to refuse. */
function resolvePaths(paths: unknown, folder: string): unknown {
  if (Array.isArray(paths)) return paths.map((path) => resolvePaths(path, folder));
  return typeof paths === 'string' && paths !== '' && !paths.includes('://') ? resolve(folder, paths) : paths;
}

function resolveNodePaths(node: unknown, folder: string): unknown {
  if (typeof node !== 'object' || node === null) return node;
  const resolved: Record<string, unknown> = { ...node };
  for (const key of PATH_KEYS) if (key in node) resolved[key] = resolvePaths(resolved[key], folder);
  if (Array.isArray(resolved.children)) {
    resolved.children = resolved.children.map((child) => resolveNodePaths(child, folder));
  }
  return resolved;
}

function sendFrame(frame: Frame): BinaryResult {
  const { index, width, height, camera, step, time, pictures, quality, isOpaque } = frame;
  return new BinaryResult(frame.pixels, { index, width, height, camera, step, time, pictures, quality, isOpaque });
}

/** A frame that the client has sent back. The server keeps none, so they cost it no memory and outlive their cluster. */
function receiveFrame(shape: { width: number; height: number; isOpaque: boolean; rect?: Rect }, call: RpcCall) {
  const { width, height, isOpaque, rect } = shape;
  const whole = { pixels: call.arrays.pixels as Uint8Array, width, height };
  if (whole.pixels.length !== width * height * 4) throw new InputError(`"pixels" must be ${height} x ${width} x 4.`);
  const raster = rect ? cropRaster(whole, rect) : whole;
  const checkOutput = async (path: string) => call.served?.cluster.scene.checkOutput(path, call.signal);
  return { width: raster.width, height: raster.height, isOpaque, crop: () => raster, checkOutput };
}

const SCENE_METHODS: Record<string, Method> = {
  open: ({ inputs, style, folder }, call) =>
    scene(call).open(resolvePaths(inputs, folder) as string[], style, call.signal),
  add: ({ node, parent, folder }, call) =>
    scene(call).add(resolveNodePaths(node, folder) as NodeDescription, { parent, signal: call.signal }),
  addMesh({ primitive, scalarName, style, parent }, call) {
    const { positions, indices, normals, colors, scalars: values } = call.arrays;
    const scalars = values && { name: scalarName, values };
    const mesh = { positions, indices, normals, colors, primitive, scalars } as MeshData;
    return scene(call).addMesh(mesh, style, { parent, signal: call.signal });
  },
  addVolume: ({ volume, style, parent }, call) =>
    scene(call).addVolume({ ...volume, ...call.arrays }, style, { parent, signal: call.signal }),
  addDataSet: ({ style, parent }, call) =>
    requireServed(call).dataSets.add(call.arrays, style, { parent, signal: call.signal }),
  set: ({ id, state }, call) => scene(call).set(id, state),
  setPart: ({ id, key, style }, call) => scene(call).setPart(id, key, style ?? null),
  configure: ({ settings }, call) => scene(call).configure(settings),
  move: ({ id, parent, index }, call) => scene(call).move(id, parent, index),
  remove({ id }, call) {
    scene(call).remove(id);
    requireServed(call).dataSets.removeUnused();
  },
  snapshot: (_, call) => scene(call).graph.snapshot(),
  stepCount: (_, call) => scene(call).stepCount,
  bounds: (_, call) => scene(call).bounds(),
  inspect: ({ id }, call) => scene(call).inspect(id),
  saveScene({ path }, call) {
    requireServed(call).dataSets.checkSavable();
    return scene(call).save(path);
  },
};

const CLUSTER_METHODS: Record<string, Method> = {
  launch: ({ inputs, options }, call) => call.launch(inputs, options),
  ready: (_, call) => cluster(call).ready(),
  render: async (options, call) => sendFrame(await cluster(call).render({ ...options, signal: call.signal })),
  pick: ({ pixel, ...options }, call) => cluster(call).pick(pixel, { ...options, signal: call.signal }),
  intersect: ({ rays, ...options }, call) => cluster(call).intersect(rays, { ...options, signal: call.signal }),
  camera: (options, call) => cluster(call).camera(options),
  reconfigure: ({ choice }, call) => cluster(call).reconfigure(choice),
  setup: (_, call) => cluster(call).setup,
  stats: (_, call) => cluster(call).stats(),

  filmLength: (_, call) => filmLengthOf(scene(call).graph),
  openFilm({ cameras, skipped = [], ...options }, call) {
    const [stop, left] = [new AbortController(), new Set(skipped)];
    const camera = cameras ? (index: number) => cameras[index] : options.camera;
    const frames = cluster(call).frames({ ...options, camera, skip: (index) => left.has(index), signal: stop.signal });
    return call.session.films.add({ frames, stop });
  },
  async nextFrame({ handle }, { session }) {
    const { value } = await session.films.get(handle).frames.next();
    return value && sendFrame(value);
  },
  closeFilm: ({ handle }, { session }) => session.films.close(handle),

  async openViewer(options, call) {
    const { startViewer } = await import('../viewer/index.ts');
    const viewer = await startViewer(cluster(call), { ...options, embeddable: true });
    return { handle: call.session.viewers.add(viewer), url: viewer.url };
  },
  closeViewer: ({ handle }, { session }) => session.viewers.close(handle),
};

const PICTURE_METHODS: Record<string, Method> = {
  async encodeFrame({ format, ...shape }, call) {
    const frame = receiveFrame(shape, call);
    const checked = choosePictureFormat(`picture.${format}`, [frame.width, frame.height]);
    return new BinaryResult(await encodePicture(frame.crop(), checked, { opaque: frame.isOpaque }));
  },
  async saveFrame({ path, ...shape }, call) {
    const frame = receiveFrame(shape, call);
    const format = choosePictureFormat(path, [frame.width, frame.height]);
    await frame.checkOutput(path);
    await writeFileAtomic(path, await encodePicture(frame.crop(), format, { opaque: frame.isOpaque }));
  },

  async openVideo({ path, rate }, { session }) {
    await checkVideo(path, [], rate);
    return session.videos.add(new VideoWriter(path, { rate }));
  },
  addToVideo: ({ handle, ...shape }, call) => call.session.videos.get(handle).add(receiveFrame(shape, call)),
  finishVideo: ({ handle }, { session }) => session.videos.get(handle).finish(),
};

export const METHODS = new Map(
  Object.entries<Method>({
    ...SCENE_METHODS,
    ...CLUSTER_METHODS,
    ...PICTURE_METHODS,
    /** Closes the client's films, videos and viewers. */
    leave: (_, { session }) => session.closeHandles(),
  }),
);
