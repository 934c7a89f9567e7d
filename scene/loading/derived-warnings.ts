// Holds back the warnings of derived surfaces until a scene uses them, and gives each only once.
import type { Assets, AssetSource } from '../graph/index.ts';

export class DerivedWarnings {
  readonly #pending = new Map<string, { source: AssetSource; messages: string[] }>();
  /** An isosurface may be empty for many steps of a film, and only the first of them is reported. */
  readonly #reportedFilms = new Set<string>();

  add(source: AssetSource, message: string): void {
    const messages = this.#pending.get(source.key)?.messages ?? [];
    this.#pending.set(source.key, { source, messages: [...messages, message] });
  }

  /** The slices of one file all repeat what its reader said, so equal messages come once. */
  take(assets: Assets): Set<string> {
    const taken = new Set<string>();
    for (const [key, { source, messages }] of this.#pending) {
      if (!assets.has(key)) continue;
      this.#pending.delete(key);
      const film = source.transient ? JSON.stringify(source.options.derive) : undefined;
      if (film && this.#reportedFilms.has(film)) continue;
      if (film) this.#reportedFilms.add(film);
      for (const message of messages) taken.add(message);
    }
    return taken;
  }
}
