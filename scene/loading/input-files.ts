import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';

const realPathOrNone = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);

/** The files that a scene has read, so that no output replaces one of them, under whatever name or link. */
export class InputFiles {
  readonly #named = new Set<string>();
  /** Links are followed only when an output is about to replace a file, since a scene may have very many inputs. */
  readonly #unresolved: string[] = [];
  readonly #realPaths = new Set<string | undefined>();
  #resolving: Promise<unknown> = Promise.resolve();

  add(paths: readonly string[]): void {
    for (const path of paths.map((each) => resolve(each))) {
      if (!this.#named.has(path)) this.#unresolved.push(path);
      this.#named.add(path);
    }
  }

  async includes(path: string): Promise<boolean> {
    const real = await realPathOrNone(path);
    if (real === undefined) return false;
    const added = this.#unresolved.splice(0).map(async (input) => this.#realPaths.add(await realPathOrNone(input)));
    await (this.#resolving = Promise.all([this.#resolving, ...added]).then(() => {}));
    return this.#realPaths.has(real);
  }
}
