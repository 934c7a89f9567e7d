// The numbers of a comparison, for the terminal, the page and other programs.
import { csvFormat } from 'd3-dsv';
import { basesOf, frameMsOf, framesMsOf, isModelled, median, quartilesOf, speedUpOf } from './results.ts';
import type { Case, Comparison, Run } from './results.ts';
import { megabytesText, msText } from './verdict.ts';

type Column = [heading: string, cellOf: (run: Run) => string];

/** The headings come first. Speed-up is given only where it means something. */
export function tableOf(one: Case): string[][] {
  const measured: Column[] = [
    ['Strategy', (run) => run.transparency],
    ['Workers', (run) => `${run.workers}`],
    ['Frame ms', (run) => msText(frameMsOf(run, 'measured'))],
    ['Middle half', (run) => quartilesOf(run, 'measured').map(msText).join('-')],
    ['Speed-up', (run) => (run.sharesDevice ? 'shared' : speedUpOf(run, one, 'measured').toFixed(2))],
    ['MB sent', (run) => megabytesText(median(run.bytes))],
    ['Wrong pixels', (run) => `${run.wrongPixels}`],
  ];
  const modelled: Column[] = [
    ['Modelled ms', (run) => msText(frameMsOf(run, 'modelled'))],
    ['Modelled speed-up', (run) => speedUpOf(run, one, 'modelled').toFixed(2)],
  ];
  const columns = isModelled(one) ? [...measured, ...modelled] : measured;
  return [columns.map(([heading]) => heading), ...one.runs.map((run) => columns.map(([, cellOf]) => cellOf(run)))];
}

export function jsonOf({ setting, cases }: Comparison, findings: string[]): string {
  const runs = cases.flatMap((one) =>
    one.runs.map((run) => ({
      transparency: run.transparency,
      workers: run.workers,
      transparentShare: one.transparentShare,
      frameMs: frameMsOf(run, 'measured'),
      frameMsQuartiles: quartilesOf(run, 'measured'),
      bytesPerFrame: Math.round(median(run.bytes)),
      wrongPixels: run.wrongPixels,
      sharesDevice: run.sharesDevice,
      speedUp: run.sharesDevice ? undefined : speedUpOf(run, one, 'measured'),
      modelled: run.modelled && { frameMs: frameMsOf(run, 'modelled'), speedUp: speedUpOf(run, one, 'modelled') },
    })),
  );
  const refused = Object.fromEntries(cases.flatMap((one) => [...one.refused]));
  return `${JSON.stringify({ ...setting, findings, refused, runs }, null, 2)}\n`;
}

/** A row for each timed frame. Each row names the machine, so that files from several can be joined. */
export function csvOf({ setting: { hardware, versions, size }, cases }: Comparison): string {
  const adapters = [...new Set(hardware.workers.map(({ adapter }) => adapter))].join('; ');
  const machine = { size: size.join('x'), adapters, processor: hardware.processor, ...versions };
  const rowsOf = (one: Case, run: Run) =>
    basesOf(one).flatMap((basis) =>
      framesMsOf(run, basis).map((ms, frame) => ({
        transparency: run.transparency,
        workers: run.workers,
        transparentShare: one.transparentShare,
        sharesDevice: run.sharesDevice,
        basis,
        frame,
        ms: ms.toFixed(3),
        bytes: basis === 'measured' ? run.bytes[frame] : undefined,
        ...machine,
      })),
    );
  return `${csvFormat(cases.flatMap((one) => one.runs.flatMap((run) => rowsOf(one, run))))}\n`;
}
