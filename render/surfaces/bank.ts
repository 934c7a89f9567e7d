import { createTable } from '../device/table.ts';

/** A table whose rows are handed out to pages. */
export class Bank {
  readonly texture: GPUTexture;
  readonly table: GPUTextureView;
  readonly rows: number;
  /** Sorted, and never touching one another. */
  readonly #gaps: { row: number; rows: number }[];

  constructor(device: GPUDevice, rows: number) {
    this.texture = createTable(device, rows);
    this.table = this.texture.createView();
    this.rows = rows;
    this.#gaps = [{ row: 0, rows }];
  }

  /** The first of that many rows, if there is a gap for them. */
  take(rows: number): number | undefined {
    const index = this.#gaps.findIndex((gap) => gap.rows >= rows);
    if (index < 0) return undefined;
    const gap = this.#gaps[index];
    if (gap.rows === rows) this.#gaps.splice(index, 1);
    else this.#gaps[index] = { row: gap.row + rows, rows: gap.rows - rows };
    return gap.row;
  }

  giveBack(row: number, rows: number): void {
    const before = this.#gaps.findLastIndex((gap) => gap.row < row);
    const [lower, upper] = [this.#gaps[before], this.#gaps[before + 1]];
    const joinsLower = before >= 0 && lower.row + lower.rows === row;
    const joinsUpper = before + 1 < this.#gaps.length && upper.row === row + rows;
    const [start, end] = [joinsLower ? lower.row : row, joinsUpper ? upper.row + upper.rows : row + rows];
    const replaced = Number(joinsLower) + Number(joinsUpper);
    this.#gaps.splice(joinsLower ? before : before + 1, replaced, { row: start, rows: end - start });
  }
}
