// The numbers of a comparison, for the terminal, the page and other programs.
import { csvFormat } from 'd3-dsv';
import { describeRanking, listWarnings, recommend } from './findings.ts';
import { computeSpeedUp, median, megabytesText, msText, quartiles, rankedMs, rankedTiming } from './results.ts';
import { rankingBasis, transparentBytesPerWorker } from './results.ts';
import type { Comparison, SceneResult, StrategyRun } from './results.ts';

type Column = [heading: string, formatCell: (run: StrategyRun) => string];

const measuredMs = (run: StrategyRun): number => median(run.measured.framesMs);

/** By worker count, and then fastest first. Where the strategies do the same work, they keep their usual order. */
export const sortRuns = ({ runs, transparentContent }: SceneResult): StrategyRun[] =>
  runs.toSorted(
    (a, b) => a.workers - b.workers || (transparentContent.isEmpty || a.workers === 1 ? 0 : rankedMs(a) - rankedMs(b)),
  );

/** A row of headings, and then a row for each of `sortRuns`. */
export function buildTable(scene: SceneResult): string[][] {
  const isModelled = rankingBasis(scene) === 'modelled';
  const columns: Column[] = [
    ['Strategy', (run) => run.transparency],
    ['Workers', (run) => `${run.workers}`],
    [isModelled ? 'Modelled ms' : 'Frame ms', (run) => msText(rankedMs(run))],
    ['Middle half', (run) => quartiles(rankedTiming(run).framesMs).map(msText).join('-')],
    ['Speed-up', (run) => computeSpeedUp(run, scene).toFixed(2)],
    ['Transparent MB held', (run) => megabytesText(transparentBytesPerWorker(run, scene))],
    ['MB sent', (run) => megabytesText(median(run.bytes))],
    ['Wrong pixels', (run) => `${run.wrongPixels}`],
  ];
  if (isModelled) columns.push(['Measured ms', (run) => msText(measuredMs(run))]);
  const rows = sortRuns(scene).map((run) => columns.map(([, formatCell]) => formatCell(run)));
  return [columns.map(([heading]) => heading), ...rows];
}

export function formatJson(comparison: Comparison): string {
  const { setting, scenes } = comparison;
  const runs = scenes.flatMap((scene) =>
    scene.runs.map((run) => ({
      transparency: run.transparency,
      workers: run.workers,
      transparentShare: scene.transparentShare,
      frameMs: measuredMs(run),
      frameMsQuartiles: quartiles(run.measured.framesMs),
      bytesPerFrame: Math.round(median(run.bytes)),
      transparentBytesPerWorker: Math.round(transparentBytesPerWorker(run, scene)),
      wrongPixels: run.wrongPixels,
      sharesDevice: run.sharesDevice,
      speedUp: run.sharesDevice ? undefined : computeSpeedUp(run, scene, measuredMs),
      modelled: run.modelled && { frameMs: rankedMs(run), speedUp: computeSpeedUp(run, scene) },
    })),
  );
  const { headline, explanation, winner } = recommend(comparison);
  const text = `${headline} ${explanation}`;
  const report = {
    recommendation: { transparency: winner?.transparency ?? null, text },
    rankedBy: rankingBasis(scenes[0]),
    ...setting,
    findings: [text, ...listWarnings(comparison), describeRanking(comparison)],
    refused: Object.fromEntries(scenes.flatMap(({ refused }) => [...refused])),
    runs,
  };
  return `${JSON.stringify(report, null, 2)}\n`;
}

/** A row for each timed frame. Each row names the machine, so that files from several can be joined. */
export function formatCsv({ setting: { hardware, versions, size }, scenes }: Comparison): string {
  const adapters = [...new Set(hardware.workers.map(({ adapter }) => adapter))].join('; ');
  const machine = { size: size.join('x'), adapters, processor: hardware.processor, ...versions };
  const toRows = ({ transparentShare }: SceneResult, run: StrategyRun) =>
    (['measured', 'modelled'] as const).flatMap((basis) =>
      (run[basis]?.framesMs ?? []).map((ms, frame) => ({
        transparency: run.transparency,
        workers: run.workers,
        transparentShare,
        sharesDevice: run.sharesDevice,
        basis,
        frame,
        ms: ms.toFixed(3),
        bytes: basis === 'measured' ? run.bytes[frame] : undefined,
        ...machine,
      })),
    );
  return `${csvFormat(scenes.flatMap((scene) => scene.runs.flatMap((run) => toRows(scene, run))))}\n`;
}
