// Finds the values of a node's arrays over all of its time steps, so that one colour range can hold through a film.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import pMap from 'p-map';
import { InputError } from '../../common/errors.ts';
import { ignoringFileErrors } from '../cache/eviction.ts';
import { digestOf, stampFile, type FileStamp } from '../cache/identity.ts';
import type { AssetStore, OpenOptions } from '../cache/index.ts';
import { entryFolder, publish } from '../cache/layout.ts';
import type { AssetSource, LoadedScene, NodeContent, SceneNode } from '../graph/index.ts';
import { showsArrayOnSurfaces } from '../graph/items.ts';
import { countSteps, lookUpAssets, referenceSources, valueSources } from '../graph/sources.ts';
import { summarizeAsset, uniteSummaries, type ValueSummary } from '../graph/value-summary.ts';
import { inheritedStyleOf } from '../graph/walk.ts';

/** With no more steps than these, the reference steps are all there is. */
const REFERENCE_STEP_COUNT = 3;
/** Enough to keep a cluster busy. The job scheduler bounds how many each process builds at once. */
const CONCURRENT_STEPS_MAX = 64;

/** What is cached for each file of a step. It holds while the file and its side files have these stamps. */
interface StepRecord {
  stamps: FileStamp[];
  values: ValueSummary[];
}

interface Scan {
  finished: Promise<void>;
  values?: ValueSummary[];
}

/** Whether a node's colours would change with the values of the steps that are not loaded. */
function needsScan(node: SceneNode, { graph, assets }: LoadedScene): boolean {
  if (countSteps(node.content) <= REFERENCE_STEP_COUNT || node.state.range || node.state.transfer) return false;
  const references = lookUpAssets(referenceSources(node), assets);
  if (references.some(({ kind }) => kind === 'volume')) return true;
  const models = references.filter((asset) => asset.kind === 'model');
  const mayHaveArray = models.some(({ scalar }) => scalar) || models.every(({ parts }) => parts.length === 0);
  return mayHaveArray && showsArrayOnSurfaces(node, inheritedStyleOf(graph, node.id));
}

/** Changes with the array that a node names, and with whether it shows it as a volume. */
const scanKey = (node: SceneNode): string =>
  JSON.stringify(valueSources(node, 0)[0]?.options ?? node.state.array ?? null);

function readRecords(path: string): Map<string, StepRecord> {
  try {
    return new Map(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    // Missing or damaged: the steps are read again.
    return new Map();
  }
}

export class StepScanner {
  readonly #store: AssetStore;
  readonly #openOptions: OpenOptions;
  readonly #onProgress: (fraction: number) => void;
  /** By a node's content, and then by `scanKey`. */
  readonly #scans = new WeakMap<NodeContent, Map<string, Scan>>();
  /** One scan at a time, so that a second node with the same files finds the first one's results in the cache. */
  readonly #inTurn = pLimit(1);

  constructor(store: AssetStore, openOptions: OpenOptions, onProgress: (fraction: number) => void) {
    this.#store = store;
    this.#openOptions = openOptions;
    this.#onProgress = onProgress;
  }

  /** A node's values over all steps, if it has been scanned. */
  valuesOf(node: SceneNode): ValueSummary[] | undefined {
    return this.#scans.get(node.content)?.get(scanKey(node))?.values;
  }

  /** Starts the scans that a scene needs, and returns those that have not finished. */
  start(scene: LoadedScene): Promise<void>[] {
    const nodes = [...scene.graph.nodes.values()].filter((node) => needsScan(node, scene) && !this.valuesOf(node));
    return nodes.map((node) => {
      const [key, byKey] = [scanKey(node), this.#scans.get(node.content) ?? new Map<string, Scan>()];
      const scan: Scan = byKey.get(key) ?? {
        finished: this.#inTurn(() => this.#scan(node)).then(
          (values) => void (scan.values = values),
          (error: unknown) => {
            byKey.delete(key);
            throw error;
          },
        ),
      };
      this.#scans.set(node.content, byKey.set(key, scan));
      return scan.finished;
    });
  }

  async #scan(node: SceneNode): Promise<ValueSummary[]> {
    const steps = Array.from({ length: countSteps(node.content) }, (_, step) => step);
    const sources = steps.flatMap((step) => valueSources(node, step));
    // The records are filed under the first step, so that a series that has grown reads only its new steps.
    const path = join(entryFolder(this.#store.folder, digestOf('step values', sources[0]?.key)), 'step-values');
    const records = readRecords(path);
    const isCurrent = ({ key }: AssetSource) =>
      records.get(key)?.stamps.every(([file, was]) => stampFile(file) === was);
    const unknown = sources.filter((source) => !isCurrent(source));
    let doneCount = 0;
    const scanOne = async (source: AssetSource): Promise<void> => {
      const record = await this.#read(source);
      if (record) records.set(source.key, record);
      else records.delete(source.key);
      this.#onProgress(++doneCount / unknown.length);
    };
    try {
      await pMap(unknown, scanOne, { concurrency: CONCURRENT_STEPS_MAX });
    } finally {
      if (doneCount > 0) ignoringFileErrors(() => publish(path, JSON.stringify([...records])));
    }
    return uniteSummaries(sources.flatMap(({ key }) => records.get(key)?.values ?? []));
  }

  /** A broken step gives nothing. The frame that shows it reports the fault, and the frames before it are kept. */
  async #read({ path, options }: AssetSource): Promise<StepRecord | undefined> {
    const stamp: FileStamp = [path, stampFile(path)];
    try {
      const asset = await this.#store.open(path, { ...this.#openOptions, ...options, transient: true });
      const sideStamps = this.#store.sideFilesOf(asset).map((file): FileStamp => [file, stampFile(file)]);
      this.#store.release(asset);
      return { stamps: [stamp, ...sideStamps], values: summarizeAsset(asset) };
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }
}
