// Turns a graph and its assets into the scene that is drawn: it scans time steps where that is needed, and resolves.
import type { Assets, LoadedScene, SceneGraph } from '../graph/index.ts';
import { resolveGraph } from '../graph/resolve.ts';
import { findUnmatchedPartKeys } from './part-warnings.ts';
import type { StepScanner } from './step-scanner.ts';

/** Whether to wait for the scans that a scene needs, to start them and go on, or to make do with those that are done. */
export type ScanPolicy = 'wait' | 'background' | 'none';

export interface ResolverListener {
  warn(message: string): void;
  /** A scan that nobody waited for has finished, so the next frame may have other colours. */
  scanned(): void;
}

interface Resolution {
  given: LoadedScene;
  resolved: LoadedScene;
  /** Whether the scans that it needs have been started. */
  isScanned: boolean;
}

const isSameScene = (scene: LoadedScene, graph: SceneGraph, assets: Assets): boolean =>
  scene.graph === graph && scene.assets === assets;

export class SceneResolver {
  readonly #scanner: StepScanner;
  readonly #listener: ResolverListener;
  readonly #warnings = new Set<string>();
  readonly #watchedScans = new WeakSet<Promise<void>>();
  /** So that a frame in which only the camera moves takes constant time. */
  #last?: Resolution;

  constructor(scanner: StepScanner, listener: ResolverListener) {
    this.#scanner = scanner;
    this.#listener = listener;
  }

  async resolve(given: LoadedScene, policy: ScanPolicy): Promise<LoadedScene> {
    const last = this.#last;
    if (last && isSameScene(last.given, given.graph, given.assets) && (last.isScanned || policy === 'none')) {
      return last.resolved;
    }
    const scans = policy === 'none' ? [] : this.#scanner.start(given);
    if (policy === 'wait') await Promise.all(scans);
    else for (const scan of scans) this.#watch(scan);
    this.#warnOnce(findUnmatchedPartKeys(given));
    const resolved = { ...given, graph: resolveGraph(given, (node) => this.#scanner.valuesOf(node)) };
    this.#last = { given, resolved, isScanned: policy !== 'none' };
    return resolved;
  }

  #watch(scan: Promise<void>): void {
    if (this.#watchedScans.has(scan)) return;
    this.#watchedScans.add(scan);
    const finish = (): void => {
      this.#last = undefined;
      this.#listener.scanned();
    };
    // What stops a scan, such as a full disk or closing the scene, stops frames too, and they report it.
    scan.then(finish, () => {});
  }

  #warnOnce(messages: string[]): void {
    for (const message of messages) {
      if (!this.#warnings.has(message)) this.#listener.warn(message);
      this.#warnings.add(message);
    }
  }
}
