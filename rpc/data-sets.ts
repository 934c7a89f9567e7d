// VTK data sets from a client's memory. They arrive in VTK's XML formats and are kept as temporary files, so they are
// read, cut and drawn by the same code as any other file.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { bytesOf } from '../common/collections.ts';
import { atExit } from '../common/at-exit.ts';
import { writeFileAtomic } from '../common/write.ts';
import { InputError, type AddOptions, type NodeStyle, type Scene } from '../library/index.ts';
import type { NamedArrays } from './arrays.ts';

const FILE_NAME = /^\d+\.vt[imprsu]$/;

export class DataSets {
  readonly #scene: Scene;
  /** The folder of each data set, by the file that its node names. */
  readonly #folders = new Map<string, string>();
  readonly #pending = new Set<string>();
  readonly #cancelAtExit = atExit(() => this.close());

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** The first of `files` is the data set, and any others are its blocks. */
  async add(files: NamedArrays, style: NodeStyle, options: AddOptions): Promise<string> {
    const names = Object.keys(files);
    if (names.length === 0 || !names.every((name) => FILE_NAME.test(name))) {
      throw new InputError('A data set must be sent as numbered VTK XML files.');
    }
    const folder = mkdtempSync(join(tmpdir(), 'sortlast-data-'));
    const path = join(folder, names[0]);
    this.#folders.set(path, folder);
    this.#pending.add(path);
    try {
      for (const name of names) await writeFileAtomic(join(folder, name), bytesOf(files[name]));
      // As a time step, it leaves the cache together with its node.
      return await this.#scene.add({ name: 'data set', ...style, sequence: [path] }, options);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(error.message.replaceAll(path, 'the data set').replaceAll(folder + sep, 'block '));
    } finally {
      this.#pending.delete(path);
      this.removeUnused();
    }
  }

  /** Throws if a scene file would name one of the temporary files. */
  checkSavable(): void {
    if (this.#scene.files.some((path) => this.#folders.has(path))) {
      throw new InputError('A node was made from a data set in memory, and has no file to name.');
    }
  }

  removeUnused(): void {
    const used = new Set([...this.#scene.files, ...this.#pending]);
    for (const path of this.#folders.keys()) if (!used.has(path)) this.#remove(path);
  }

  close(): void {
    this.#cancelAtExit();
    for (const path of this.#folders.keys()) this.#remove(path);
  }

  #remove(path: string): void {
    rmSync(this.#folders.get(path)!, { recursive: true, force: true });
    this.#folders.delete(path);
  }
}
