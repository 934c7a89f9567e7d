// Says what was found, on the terminal and in the report's folder.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { systemReason } from '../../common/files.ts';
import { writeFileAtomic } from '../../common/write.ts';
import { InputError } from '../../library/index.ts';
import { formatColumns } from '../columns.ts';
import { checkWritable } from '../output-checks.ts';
import { buildReportPage } from './page.ts';
import { percentText, type Comparison } from './results.ts';
import { formatCsv, formatJson, buildTable } from './tables.ts';
import { listCrossovers, listFindings, sharingNote } from './findings.ts';

/** Finds out before the long work whether the report can be written. */
export async function prepareFolder(folder: string): Promise<void> {
  await mkdir(join(folder, 'plots'), { recursive: true }).catch((error: unknown) => {
    throw new InputError(`${folder}: ${systemReason(error)}`);
  });
  checkWritable(join(folder, 'report.html'));
}

export async function writeReport(comparison: Comparison, folder: string): Promise<void> {
  const { cases, setting } = comparison;
  const note = sharingNote(cases, setting.linkGbits);
  const findings = cases.length > 1 ? listCrossovers(cases) : listFindings(cases[0]);
  const tables = cases.map((one) => {
    const table = formatColumns(buildTable(one), (column) => column > 0);
    if (one.transparentShare === undefined) return table;
    return [`${percentText(one.transparentShare)} transparent`, table, ...listFindings(one)].join('\n');
  });
  const sentences = note ? [note, ...findings] : findings;
  console.log([...tables, ...sentences].join('\n\n'));

  const { html, figures } = buildReportPage(comparison, note, findings);
  for (const { name, svg } of figures) await writeFileAtomic(join(folder, 'plots', `${name}.svg`), svg);
  await writeFileAtomic(join(folder, 'frames.csv'), formatCsv(comparison));
  await writeFileAtomic(join(folder, 'report.json'), formatJson(comparison, sentences));
  await writeFileAtomic(join(folder, 'report.html'), html);
  console.log(`\nThe report is ${join(folder, 'report.html')}`);
}
