// The pages that the GPU holds, within a budget. Those used longest ago make room for new ones.
import type { BlobSource, Page, Part } from '../../scene/asset.ts';
import type { Commands } from '../device/commands.ts';
import { ROW_BYTES, rowsFor, rowsMaxOf, writeRows } from '../device/table.ts';
import { Bank } from './bank.ts';

/** Each bank is a dispatch of its own, so banks are large. But a new one is cleared, which takes as much memory again. */
const BANK_ROWS_MAX = 8192;

export interface Resident {
  bank: Bank;
  row: number;
  /** The longest edge in the page. */
  edge: number;
  triangles: number;
  /** The last draw whose share it was in. */
  ownedAt: number;
}

export class PagePool {
  pagesRead = 0;
  trianglesMax = 0;
  readonly #commands: Commands;
  readonly #blobs: BlobSource;
  /** In the order of their last use. */
  readonly #residents = new Map<Page, Resident>();
  #banks: Bank[] = [];
  #rowsMax = 0;
  #rowsOwned = 0;
  #triangles = 0;
  #draws = 0;
  #staleBefore = 0;

  constructor(commands: Commands, blobs: BlobSource) {
    this.#commands = commands;
    this.#blobs = blobs;
  }

  get(page: Page): Resident | undefined {
    return this.#residents.get(page);
  }

  /** Starts a draw. Pages that none of the last `patience` draws owned are dropped as soon as another comes in. */
  begin(owned: Page[], bytesMax: number, patience: number): void {
    this.#staleBefore = ++this.#draws - patience;
    this.#rowsOwned = 0;
    for (const page of new Set(owned)) {
      this.#rowsOwned += rowsFor(page.blob.bytes);
      const resident = this.#residents.get(page);
      if (resident) resident.ownedAt = this.#draws;
    }
    this.#rowsMax = Math.floor(bytesMax / ROW_BYTES);
    while (this.#banks.length > 1 && this.#rows > this.#rowsMax) this.#dropBank(this.#banks.at(-1)!);
  }

  /** Brings in pages from the start of a list, as many as fit together and at least one, and returns how many. */
  async admit(wanted: { page: Page; part: Part }[]): Promise<number> {
    for (const [page, { ownedAt }] of this.#residents) if (ownedAt < this.#staleBefore) this.#drop(page);
    const missing = new Set(wanted.map(({ page }) => page).filter((page) => !this.#residents.has(page)));
    const reads = [...missing].map(async (page) => [page, await this.#blobs.read(page.blob)] as const);
    const contents = new Map(await Promise.all(reads));
    const pinned = new Set<Page>();
    for (const [index, { page, part }] of wanted.entries()) {
      const resident = this.#residents.get(page) ?? this.#upload(page, part, contents.get(page), pinned);
      if (!resident) return index;
      this.#residents.delete(page);
      this.#residents.set(page, resident);
      pinned.add(page);
    }
    return wanted.length;
  }

  get #rows(): number {
    return this.#banks.reduce((sum, bank) => sum + bank.rows, 0);
  }

  #upload(page: Page, part: Part, bytes: Uint8Array | undefined, pinned: Set<Page>): Resident | undefined {
    const place = bytes && this.#findRoom(rowsFor(bytes.length), pinned);
    if (!place) return undefined;
    writeRows(this.#commands.device, place.bank.texture, place.row, bytes);
    const clusters = new Float32Array(bytes.buffer, bytes.byteOffset, page.meshlets * 8);
    const edge = clusters.reduce((longest, value, i) => (i % 8 === 3 ? Math.max(longest, value) : longest), 0);
    const triangles = part.primitive === 'triangles' ? page.primitives : 0;
    this.pagesRead++;
    this.trianglesMax = Math.max(this.trianglesMax, (this.#triangles += triangles));
    return { ...place, edge, triangles, ownedAt: this.#draws };
  }

  #findRoom(rows: number, pinned: Set<Page>): { bank: Bank; row: number } | undefined {
    const takeFrom = (bank: Bank): { bank: Bank; row: number } | undefined => {
      const row = bank.take(rows);
      return row === undefined ? undefined : { bank, row };
    };
    for (const bank of this.#banks) {
      const place = takeFrom(bank);
      if (place) return place;
    }
    const usual = Math.min(Math.max(this.#rowsOwned - this.#rows, Math.ceil(this.#rows / 4)), BANK_ROWS_MAX);
    const allowed = Math.min(Math.max(usual, rows), this.#rowsMax - this.#rows, rowsMaxOf(this.#commands.device));
    if (allowed >= rows) return takeFrom(this.#addBank(allowed));
    for (const [page, { bank }] of this.#residents) {
      if (pinned.has(page)) return undefined;
      this.#drop(page);
      const place = takeFrom(bank);
      if (place) return place;
    }
    // Every bank is empty and too small. One page is the least that a draw can do with, whatever the budget.
    for (const bank of this.#banks) this.#dropBank(bank);
    return takeFrom(this.#addBank(rows));
  }

  #addBank(rows: number): Bank {
    this.#banks.push(new Bank(this.#commands.device, rows));
    return this.#banks.at(-1)!;
  }

  #dropBank(bank: Bank): void {
    for (const [page, resident] of this.#residents) if (resident.bank === bank) this.#drop(page);
    this.#banks = this.#banks.filter((other) => other !== bank);
    this.#commands.retire(bank.texture);
  }

  #drop(page: Page): void {
    const { bank, row, triangles } = this.#residents.get(page)!;
    bank.giveBack(row, rowsFor(page.blob.bytes));
    this.#triangles -= triangles;
    this.#residents.delete(page);
  }
}
