import { stripVTControlCharacters } from 'node:util';

/** Aligns a table for the terminal. Cells may come from files and other hosts, so escape sequences are removed. */
export function formatColumns(rows: string[][], isRightAligned: (column: number) => boolean = () => false): string {
  const clean = rows.map((row) => row.map((cell) => stripVTControlCharacters(cell)));
  const widths = clean[0].map((_, column) => Math.max(...clean.map((row) => row[column].length)));
  const padded = (cell: string, column: number): string =>
    isRightAligned(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return clean.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
