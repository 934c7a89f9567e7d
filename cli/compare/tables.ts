// The numbers of a comparison, for the terminal, the page and other programs.
import { csvFormat } from 'd3-dsv';
import {
  timingBases,
  medianFrameMs,
  frameTimesMs,
  isModelled,
  median,
  frameQuartilesMs,
  computeSpeedUp,
} from './results.ts';
import type { SceneResult, Comparison, StrategyRun } from './results.ts';
import { megabytesText, msText } from './findings.ts';

type Column = [heading: string, cellOf: (run: StrategyRun) => string];

/** The headings come first. Speed-up is given only where it means something. */
export function buildTable(one: SceneResult): string[][] {
  const measured: Column[] = [
    ['Strategy', (run) => run.transparency],
    ['Workers', (run) => `${run.workers}`],
    ['Frame ms', (run) => msText(medianFrameMs(run, 'measured'))],
    ['Middle half', (run) => frameQuartilesMs(run, 'measured').map(msText).join('-')],
    ['Speed-up', (run) => (run.sharesDevice ? 'shared' : computeSpeedUp(run, one, 'measured').toFixed(2))],
    ['MB sent', (run) => megabytesText(median(run.bytes))],
    ['Wrong pixels', (run) => `${run.wrongPixels}`],
  ];
  const modelled: Column[] = [
    ['Modelled ms', (run) => msText(medianFrameMs(run, 'modelled'))],
    ['Modelled speed-up', (run) => computeSpeedUp(run, one, 'modelled').toFixed(2)],
  ];
  const columns = isModelled(one) ? [...measured, ...modelled] : measured;
  return [columns.map(([heading]) => heading), ...one.runs.map((run) => columns.map(([, cellOf]) => cellOf(run)))];
}

export function formatJson({ setting, cases }: Comparison, findings: string[]): string {
  const runs = cases.flatMap((one) =>
    one.runs.map((run) => ({
      transparency: run.transparency,
      workers: run.workers,
      transparentShare: one.transparentShare,
      frameMs: medianFrameMs(run, 'measured'),
      frameMsQuartiles: frameQuartilesMs(run, 'measured'),
      bytesPerFrame: Math.round(median(run.bytes)),
      wrongPixels: run.wrongPixels,
      sharesDevice: run.sharesDevice,
      speedUp: run.sharesDevice ? undefined : computeSpeedUp(run, one, 'measured'),
      modelled: run.modelled && {
        frameMs: medianFrameMs(run, 'modelled'),
        speedUp: computeSpeedUp(run, one, 'modelled'),
      },
    })),
  );
  const refused = Object.fromEntries(cases.flatMap((one) => [...one.refused]));
  return `${JSON.stringify({ ...setting, findings, refused, runs }, null, 2)}\n`;
}

/** A row for each timed frame. Each row names the machine, so that files from several can be joined. */
export function formatCsv({ setting: { hardware, versions, size }, cases }: Comparison): string {
  const adapters = [...new Set(hardware.workers.map(({ adapter }) => adapter))].join('; ');
  const machine = { size: size.join('x'), adapters, processor: hardware.processor, ...versions };
  const rowsOf = (one: SceneResult, run: StrategyRun) =>
    timingBases(one).flatMap((basis) =>
      frameTimesMs(run, basis).map((ms, frame) => ({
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
