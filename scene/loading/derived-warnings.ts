// Holds back the warnings of derived surfaces until a scene uses them, and gives each only once.
import type { Assets, AssetSource } from '../graph/index.ts';

export class DerivedWarnings {
  readonly #pending = new Map<string, { source: AssetSource; messages: string[] }>();
  /** What would otherwise repeat for each step of a film, or for each position of a clipping plane. */
  readonly #reported = new Set<string>();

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
      const { derive } = source.options;
      const subject = derive?.surface.kind === 'cut' ? messages.join() : source.transient && JSON.stringify(derive);
      if (subject && this.#reported.has(subject)) continue;
      if (subject) this.#reported.add(subject);
      for (const message of messages) taken.add(message);
    }
    return taken;
  }
}
