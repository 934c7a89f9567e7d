// Each plot is an SVG that stands alone, with its title and legend inside it.
import * as Plot from '@observablehq/plot';
import { TRANSPARENCIES, type Activity, type Phase } from '../../library/index.ts';
import { listTrait } from '../strategies.ts';
import { document } from './html.ts';
import { computeSpeedUp, median, megabytesText, msText, percentText, rankedMs, rankedTiming } from './results.ts';
import { rankingBasis, workerCounts, workersText, type SceneResult, type StrategyRun } from './results.ts';
import { sortRuns } from './tables.ts';

export interface SvgPlot {
  /** Of its file, without the extension. */
  name: string;
  svg: string;
}

export const STRATEGY_COLORS = listTrait('color');
const PHASE_COLORS: Record<Phase, string> = {
  draw: '#0072b2',
  readback: '#56b4e9',
  send: '#d55e00',
  wait: '#d5d9e0',
  assemble: '#009e73',
};
const [WIDTH, ROW_HEIGHT, LEGEND_STEP] = [520, 20, 86];

type OfStrategy = Pick<StrategyRun, 'transparency'>;

const strategyColor = ({ transparency }: OfStrategy): string => STRATEGY_COLORS[transparency];

function strategyLegend(runs: OfStrategy[]): Record<string, string> {
  const shown = TRANSPARENCIES.filter((name) => runs.some(({ transparency }) => transparency === name));
  return Object.fromEntries(shown.map((name) => [name, STRATEGY_COLORS[name]]));
}

function buildPlot(
  name: string,
  title: string,
  options: Plot.PlotOptions,
  legend: Record<string, string> = {},
): SvgPlot {
  const entries = Object.entries(legend);
  const svg = Plot.plot({
    document,
    width: WIDTH,
    marginTop: entries.length > 0 ? 56 : 36,
    marginLeft: 52,
    marginBottom: 42,
    ariaLabel: title,
    ...options,
    x: { labelOffset: 36, ...options.x },
  });
  const addText = (text: string, x: number, y: number, style: string): void => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', 'text');
    for (const [key, value] of Object.entries({ x, y, style, 'text-anchor': 'start' }))
      element.setAttribute(key, `${value}`);
    element.textContent = text;
    svg.append(element);
  };
  addText(title, 0, 16, 'font-size: 14px; font-weight: 600');
  entries.forEach(([label, color], index) => {
    addText('■', index * LEGEND_STEP, 38, `fill: ${color}`);
    addText(label, index * LEGEND_STEP + 14, 38, '');
  });
  svg.setAttribute('style', 'font: 12px system-ui, sans-serif; color: #1f2430; background: white');
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return { name, svg: svg.outerHTML };
}

/** A bar for each run, with its number at the right edge. */
function barChart(
  runs: StrategyRun[],
  label: string,
  measure: (run: StrategyRun) => number,
  format: (value: number) => string,
): Plot.PlotOptions {
  const y = (run: StrategyRun): number => runs.indexOf(run);
  const tickFormat = (index: number): string => `${runs[index].transparency} × ${runs[index].workers}`;
  return {
    height: 84 + ROW_HEIGHT * runs.length,
    marginLeft: 96,
    marginRight: 56,
    x: { label, grid: true, zero: true, nice: true },
    y: { type: 'band', label: null, tickFormat, tickSize: 0, padding: 0.25 },
    marks: [
      Plot.barX(runs, { x: measure, y, fill: strategyColor }),
      Plot.text(runs, { y, text: (run: StrategyRun) => format(measure(run)), frameAnchor: 'right', dx: 50 }),
    ],
  };
}

export function frameTimePlot(scene: SceneResult): SvgPlot {
  const [runs, basis] = [sortRuns(scene), rankingBasis(scene)];
  const bars = barChart(runs, 'ms (bar: median; dots: frames)', rankedMs, msText);
  const frames = runs.flatMap((run, row) => rankedTiming(run).framesMs.map((ms) => ({ row, ms })));
  const style = { r: 2, fill: '#111', fillOpacity: 0.55, stroke: 'white', strokeWidth: 0.5 };
  const dots = Plot.dot(frames, { x: 'ms', y: 'row', ...style });
  return buildPlot(`frame-time-${basis}`, `Frame time, ${basis}`, { ...bars, marks: [bars.marks, dots] });
}

export function bytesPlot(scene: SceneResult): SvgPlot {
  const megabytes = (run: StrategyRun): number => median(run.bytes) / 1e6;
  const bars = barChart(sortRuns(scene), 'MB', megabytes, (value) => megabytesText(value * 1e6));
  return buildPlot('bytes', 'Bytes sent in a frame', bars);
}

const strategyLines = (points: (OfStrategy & { x: number; y: number })[]): Plot.Markish =>
  Plot.line(points, { x: 'x', y: 'y', z: 'transparency', stroke: strategyColor, strokeWidth: 2, marker: 'circle' });

const VALUE_AXIS = { labelAnchor: 'center', labelArrow: false, grid: true, zero: true, nice: true } as const;

export function speedUpPlot(scene: SceneResult): SvgPlot {
  const [counts, basis] = [workerCounts(scene), rankingBasis(scene)];
  const points = scene.runs.map((run) => ({ ...run, x: run.workers, y: computeSpeedUp(run, scene) }));
  // A strategy that was not run on one worker still starts its line there.
  const starts = points
    .filter(({ transparency }) => !points.some((point) => point.x === 1 && point.transparency === transparency))
    .map((point) => ({ ...point, x: 1, y: 1 }));
  const ideal = Plot.line(counts, { x: Number, y: Number, stroke: '#9ca3af', strokeDasharray: '4 4' });
  const options: Plot.PlotOptions = {
    height: 340,
    x: { label: 'Workers (dashed: ideal)', ticks: counts, tickFormat: 'd', inset: 10 },
    y: { label: 'Times as fast as one worker', ...VALUE_AXIS },
    marks: [ideal, strategyLines([...starts, ...points])],
  };
  return buildPlot(`speed-up-${basis}`, `Speed-up, ${basis}`, options, strategyLegend(scene.runs));
}

export function sweepPlot(scenes: SceneResult[], workers: number): SvgPlot {
  const basis = rankingBasis(scenes[0]);
  const points = scenes.flatMap(({ runs, transparentShare: x = 0 }) =>
    runs.filter((run) => run.workers === workers).map((run) => ({ ...run, x, y: rankedMs(run) })),
  );
  const ticks = [...new Set(points.map(({ x }) => x))];
  const options: Plot.PlotOptions = {
    height: 340,
    x: { label: 'Transparent share of the triangles', ticks, tickFormat: percentText, inset: 10 },
    y: { label: 'Frame time, ms', ...VALUE_AXIS },
    marks: [strategyLines(points)],
  };
  return buildPlot(`sweep-${workers}-${basis}`, `${workersText(workers)}, ${basis}`, options, strategyLegend(points));
}

/** A destination channel's last tasks may run on any worker, so its name alone does not say where. */
const laneName = ({ channel, worker }: Activity): string =>
  channel.includes(`worker${worker}`) ? channel : `${channel} on worker${worker}`;

/** The time axis ends at `endMs`, so that runs can be given the same scale. */
export function timelinePlot(run: StrategyRun, scene: SceneResult, endMs: number): SvgPlot {
  const basis = rankingBasis(scene);
  const timeline = rankedTiming(run).timeline.toSorted((a, b) => a.worker - b.worker || a.task - b.task);
  const lanes = [...new Set(timeline.map(laneName))];
  const drawSpans = (isWait: boolean): Plot.Markish =>
    Plot.barX(
      timeline.filter(({ phase }) => (phase === 'wait') === isWait),
      {
        x1: 'startMs',
        x2: ({ startMs, endMs: own }: Activity) => Math.max(own, startMs + endMs / WIDTH),
        y: laneName,
        fill: ({ phase }: Activity) => PHASE_COLORS[phase],
        title: (span: Activity) => `${span.what}: ${span.phase}, ${msText(span.endMs - span.startMs)} ms`,
        insetTop: isWait ? 4 : 0,
        insetBottom: isWait ? 4 : 0,
      },
    );
  const options: Plot.PlotOptions = {
    height: 100 + ROW_HEIGHT * lanes.length,
    marginLeft: Math.min(220, 14 + 6.5 * Math.max(...lanes.map(({ length }) => length))),
    x: { label: 'ms', domain: [0, endMs], grid: true, nice: true },
    y: { domain: lanes, label: null, tickSize: 0, padding: 0.2 },
    marks: [drawSpans(true), drawSpans(false)],
  };
  const title = `${run.transparency} on ${workersText(run.workers)}, ${basis}`;
  return buildPlot(`timeline-${run.transparency}-${run.workers}-${basis}`, title, options, PHASE_COLORS);
}
