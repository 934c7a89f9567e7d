import { dirname, resolve } from 'node:path';
import { InputError } from '../common/errors.ts';
import type { Box } from '../common/geometry.ts';
import type { Camera } from '../common/view.ts';
import { followLinks, writeFileAtomic } from '../common/write.ts';
import { describeGraph, listFiles } from '../scene/graph/describe.ts';
import { applyPatch } from '../scene/graph/draft.ts';
import { validate } from '../scene/graph/validate.ts';
import { sceneBoxes } from '../scene/graph/extent.ts';
import { enclosingBox } from '../scene/graph/framing.ts';
import { ROOT, SceneGraph, stepCountOf } from '../scene/graph/index.ts';
import type { Change, Edit, LoadedScene, NodeId, NodeState, Operation } from '../scene/graph/index.ts';
import { nodeSchema, settingsChangeSchema, stateChangeSchema, styleSchema } from '../scene/graph/schema.ts';
import type { NodeDescription, NodeStyle, PartStyleChange, SceneDescription } from '../scene/graph/schema.ts';
import type { SettingsChange, StateChange } from '../scene/graph/schema.ts';
import { isFromMemory, referenceSources, requiredSources } from '../scene/graph/sources.ts';
import type { AssetSink } from '../formats/sink.ts';
import { abortable } from '../common/abort.ts';
import { writeMeshData, writeVolumeData, type MeshData, type VolumeData } from '../scene/loading/from-arrays.ts';
import { buildCreateEdits, withDefaults, type LoadContext } from '../scene/loading/create-nodes.ts';
import { fingerprintScene } from '../scene/loading/fingerprint.ts';
import { EventSource, type Listener } from './events.ts';
import { checkOutput } from './output-check.ts';
import { isSceneFile, openInputs } from '../scene/loading/inputs.ts';
import { inspectNode, type NodeInfo } from '../scene/graph/inspect.ts';
import { SceneLoader, type LoaderOptions } from '../scene/loading/loader.ts';
import { checkView, resolveCamera, type ViewOptions } from './view.ts';

export interface SceneOptions extends LoaderOptions {
  /** Lets scene files run the renderer modules that they name. Nodes given to `add` always may. */
  allowCode?: boolean;
  onEvent?: Listener;
}

export interface AddOptions {
  /** Default: the root. */
  parent?: NodeId;
  signal?: AbortSignal;
}

function validateEdit(edit: Edit): Edit {
  if (edit.op === 'set') return { ...edit, state: validate(stateChangeSchema, edit.state) };
  if (edit.op === 'settings') return { ...edit, settings: validate(settingsChangeSchema, edit.settings) };
  if (edit.op === 'create')
    return { ...edit, state: applyPatch<NodeState>({}, validate(stateChangeSchema, edit.state)) };
  return edit;
}

const previewEdits = (graph: SceneGraph, edits: readonly Edit[]) => graph.apply(graph.number(edits.map(validateEdit)));

/** A scene that can be edited, with the files that it shows. Any number of clusters may draw it. */
export class Scene {
  /** @internal */
  readonly loader: SceneLoader;
  readonly #events: EventSource;
  readonly #allowCode: boolean;
  #graph = SceneGraph.empty();
  #idCount = 0;

  constructor(options: SceneOptions = {}) {
    this.#events = new EventSource(options.onEvent);
    this.#allowCode = options.allowCode ?? false;
    this.loader = new SceneLoader(
      options,
      () => this.#graph,
      (event) => this.#events.emit(event),
    );
  }

  /** The current version. Edits make a new one, and leave this one as it is. */
  get graph(): SceneGraph {
    return this.#graph;
  }

  /** The number of time steps of the node that has the most, or 1. */
  get stepCount(): number {
    return stepCountOf(this.#graph);
  }

  /** The files that its nodes name, without their side files. */
  get files(): string[] {
    const paths = [...this.#graph.nodes.values()].flatMap(({ content }) => listFiles(content));
    return [...new Set(paths)].filter((path) => !isFromMemory(path));
  }

  /** Calls a listener with every later change, warning and report of progress. Returns a function that unsubscribes. */
  subscribe(listener: Listener): () => void {
    return this.#events.subscribe(listener);
  }

  /** Adds scene, model or volume files, `.pvd` files and patterns. Returns the ids of the new top nodes. */
  async open(inputs: string | readonly string[], style: NodeStyle = {}, signal?: AbortSignal): Promise<NodeId[]> {
    const { edits, settings } = await openInputs([inputs].flat(), style, this.#loadContext(this.#allowCode));
    await this.#loadAndCommit([...edits, { op: 'settings', settings }], signal);
    return edits.filter(({ parent }) => parent === ROOT).map(({ id }) => id);
  }

  /** Adds a node, written as in a scene file. Its paths are relative to the current folder. */
  async add(node: NodeDescription, { parent = ROOT, signal }: AddOptions = {}): Promise<NodeId> {
    const edits = await buildCreateEdits([validate(nodeSchema, node)], parent, this.#loadContext(true));
    await this.#loadAndCommit(edits, signal);
    return edits[0].id;
  }

  addMesh(mesh: MeshData, style: NodeStyle = {}, options: AddOptions = {}): Promise<NodeId> {
    return this.#addData('model', (sink) => writeMeshData(sink, mesh), style, options);
  }

  addVolume(volume: VolumeData, style: NodeStyle = {}, options: AddOptions = {}): Promise<NodeId> {
    return this.#addData('volume', (sink) => writeVolumeData(sink, volume), style, options);
  }

  /** Changes some of a node's state. Null takes a key back to its default. */
  set(id: NodeId, state: StateChange): void {
    this.#commit([{ op: 'set', id, state: validate(stateChangeSchema, state) }]);
  }

  /** Changes the style under one key of a node's `parts`, and keeps the other keys. Null removes that key. */
  setPart(id: NodeId, key: string, style: PartStyleChange | null): void {
    const parts = new Map<string, object>(Object.entries(this.#graph.node(id).state.parts ?? {}));
    const patched = style ? applyPatch<object>(parts.get(key) ?? {}, style) : {};
    if (Object.keys(patched).length > 0) parts.set(key, patched);
    else parts.delete(key);
    this.set(id, { parts: parts.size > 0 ? Object.fromEntries(parts) : null });
  }

  /** Changes the background, the camera or another setting of the whole scene. */
  configure(settings: SettingsChange): void {
    this.#commit([{ op: 'settings', settings: validate(settingsChangeSchema, settings) }]);
  }

  move(id: NodeId, parent: NodeId, index?: number): void {
    this.#commit([{ op: 'reparent', id, parent, index }]);
  }

  /** Takes out a node and all below it. */
  remove(id: NodeId): void {
    this.#commit([{ op: 'delete', id }]);
  }

  /** Makes all of the edits, or none if one is refused. Returns them as the numbered operations that replicas apply. */
  edit(edits: readonly Edit[]): Operation[] {
    return this.#commit(edits.map(validateEdit));
  }

  /** Reads what these edits would need, such as another array, without making them. It rejects if they would fail. */
  async checkEdits(edits: readonly Edit[], signal?: AbortSignal): Promise<void> {
    await this.loader.withAssets(requiredSources(previewEdits(this.#graph, edits), 0), () => undefined, { signal });
  }

  /** A box in the world around all that shows. */
  bounds(): Promise<Box> {
    return this.#withLoaded(async (scene) => enclosingBox(await sceneBoxes(scene, this.loader.store)));
  }

  /** The camera that these options stand for: the scene's own, or else one that frames it. */
  camera(view: ViewOptions = {}): Promise<Camera> {
    return this.#withLoaded((scene) => resolveCamera(scene, checkView(view), { blobs: this.loader.store }));
  }

  /** With `change`, it describes the node as that would leave it, and makes no edit. */
  async inspect(id: NodeId, change?: Change<NodeState>): Promise<NodeInfo> {
    const graph = change ? previewEdits(this.#graph, [{ op: 'set', id, state: change }]) : this.#graph;
    return this.loader.withScene(graph, 0, (scene) => inspectNode(scene, id), { scan: true });
  }

  /**
   * Text that changes when a file of the scene does, or the range of an array. Side files count too, except those of
   * time steps, which are in each frame's `sideFiles`.
   */
  fingerprint(): Promise<string> {
    return this.#withLoaded((scene) => fingerprintScene(scene, this.files), true);
  }

  /** What a scene file of this scene holds, with paths relative to `folder`, or absolute without one. */
  describe(folder?: string): SceneDescription {
    const unsaved = this.#graph.subtree().find(({ content }) => 'path' in content && isFromMemory(content.path));
    if (unsaved)
      throw new InputError(`Node "${unsaved.state.name ?? unsaved.id}" was made from arrays, and has no file to name.`);
    return describeGraph(this.#graph, folder);
  }

  /** Throws an InputError if writing this path would replace one of the scene's inputs or their side files. */
  checkOutput(path: string, signal?: AbortSignal): Promise<void> {
    return checkOutput(this.#graph, this.loader, path, signal);
  }

  /** It may replace a scene file that was opened, as saving a document does, but no other input. */
  async save(path: string): Promise<void> {
    const target = await followLinks(path).catch(() => path);
    if (!isSceneFile(target)) await this.checkOutput(path);
    await writeFileAtomic(path, `${JSON.stringify(this.describe(dirname(resolve(path))), null, 2)}\n`);
  }

  /** Stops any reading, and removes what was kept only for this run. What is cut short rejects with `reason`. */
  close(reason?: unknown): Promise<void> {
    return this.loader.close(reason);
  }

  #loadContext(allowCode: boolean): LoadContext {
    const { inputFiles, readOptions } = this.loader;
    return { folder: process.cwd(), allowCode, inputFiles, readOptions, newId: () => this.#newId() };
  }

  #newId(): NodeId {
    const id = `n${++this.#idCount}`;
    return this.#graph.nodes.has(id) ? this.#newId() : id;
  }

  #commit(edits: readonly Edit[]): Operation[] {
    const operations = this.#graph.number(edits);
    this.#graph = this.#graph.apply(operations);
    this.loader.inputFiles.add(edits.flatMap((edit) => (edit.op === 'create' ? listFiles(edit.content) : [])));
    this.#events.emit({ kind: 'change', operations });
    return operations;
  }

  /** Reads the files of new nodes first, so that one that is broken leaves the scene as it was. */
  async #loadAndCommit(edits: readonly Edit[], signal?: AbortSignal): Promise<void> {
    const sources = edits.flatMap((edit) => (edit.op === 'create' ? referenceSources(edit) : []));
    await this.loader.withAssets(sources, () => this.#commit(edits), { signal, isFirstLoad: true });
  }

  async #addData(
    kind: 'model' | 'volume',
    fill: (sink: AssetSink) => void,
    style: NodeStyle,
    options: AddOptions,
  ): Promise<NodeId> {
    const { parent = ROOT, signal } = options;
    const state = applyPatch<NodeState>({}, validate(styleSchema, style));
    const id = this.#newId();
    const create = (path: string) => {
      signal?.throwIfAborted();
      this.#commit([{ op: 'create', id, parent, content: { kind, path }, state: withDefaults(kind, state) }]);
    };
    await abortable(this.loader.build(fill, create), signal);
    return id;
  }

  /** Gives `use` the first step of the scene as it is now. Only with `scan` are its later steps read for their values. */
  #withLoaded<Value>(use: (scene: LoadedScene) => Value | Promise<Value>, scan = false): Promise<Value> {
    return this.loader.withScene(this.#graph, 0, use, { scan });
  }
}
