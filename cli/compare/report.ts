// Reports a comparison, on the terminal and in a folder.
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { systemReason } from '../../common/files.ts';
import { writeFileAtomic } from '../../common/write.ts';
import { InputError, type Scene } from '../../library/index.ts';
import { formatColumns } from '../columns.ts';
import { printResult } from '../messages.ts';
import { checkWritable } from '../output-checks.ts';
import { listTrait } from '../strategies.ts';
import { describeRanking, listWarnings, recommend } from './findings.ts';
import { buildReportPage } from './page.ts';
import { percentText, type Comparison } from './results.ts';
import { buildTable, formatCsv, formatJson } from './tables.ts';

const REPORT_FILES = ['frames.csv', 'report.json', 'report.html'];
/** Every name that a plot can have. Other files in the folder are the user's, and stay. */
const PLOT_NAME = /^(share-\d+-)?(bytes|(frame-time|speed-up|sweep-\d+|timeline-[a-z]+-\d+)-(measured|modelled))\.svg$/;

async function listPlots(folder: string): Promise<string[]> {
  const names = await readdir(join(folder, 'plots'));
  return names.filter((name) => PLOT_NAME.test(name)).map((name) => join(folder, 'plots', name));
}

/** Finds out before the long work whether the report can be written. */
export async function prepareFolder(folder: string): Promise<void> {
  await mkdir(join(folder, 'plots'), { recursive: true }).catch((error: unknown) => {
    throw new InputError(`${folder}: ${systemReason(error)}`);
  });
  for (const name of REPORT_FILES) checkWritable(join(folder, name));
}

/** Refuses a report that would replace or remove a file that the scene reads. */
export async function checkReportFiles(folder: string, scene: Scene): Promise<void> {
  const paths = [...REPORT_FILES.map((name) => join(folder, name)), ...(await listPlots(folder))];
  for (const path of paths) await scene.checkOutput(path);
}

function formatForTerminal(comparison: Comparison): string {
  const { headline, explanation } = recommend(comparison);
  const tables = comparison.scenes.map((scene) => {
    const table = formatColumns(buildTable(scene), (column) => column > 0);
    return scene.transparentShare === undefined
      ? table
      : `${percentText(scene.transparentShare)} transparent\n${table}`;
  });
  const strategies = formatColumns(Object.entries(listTrait('summary')));
  const notes = [...listWarnings(comparison), describeRanking(comparison)];
  return [`${headline} ${explanation}`, ...notes, ...tables, strategies].join('\n\n');
}

export async function writeReport(comparison: Comparison, folder: string): Promise<void> {
  printResult(formatForTerminal(comparison));
  const { html, plots } = buildReportPage(comparison);
  const files = new Map([
    ...plots.map(({ name, svg }) => [join(folder, 'plots', `${name}.svg`), svg] as const),
    [join(folder, 'frames.csv'), formatCsv(comparison)],
    [join(folder, 'report.json'), formatJson(comparison)],
    [join(folder, 'report.html'), html],
  ]);
  for (const [path, text] of files) await writeFileAtomic(path, text);
  for (const path of await listPlots(folder)) if (!files.has(path)) await rm(path, { force: true });
  printResult(`\nThe report is ${join(folder, 'report.html')}`);
}
