// Each plot is an SVG that stands alone, with its title and legend inside it.
import * as Plot from '@observablehq/plot';
import type { Activity, Phase } from '../../library/index.ts';
import { document } from './html.ts';
import {
  workerCounts,
  medianFrameMs,
  frameTimesMs,
  median,
  percentText,
  computeSpeedUp,
  STRATEGIES,
  workersText,
} from './results.ts';
import type { TimingBasis, SceneResult, StrategyRun, StrategyName } from './results.ts';
import { megabytesText, msText } from './findings.ts';

export interface SvgPlot {
  /** For its file. */
  name: string;
  svg: string;
}

/** These stay apart for readers who confuse red and green. */
export const STRATEGY_COLORS: Record<StrategyName, string> = {
  serial: '#6b7280',
  tiled: '#e69f00',
  ranged: '#009e73',
  channels: '#0072b2',
  layered: '#cc79a7',
};
const PHASE_COLORS: Record<Phase, string> = {
  draw: '#0072b2',
  readback: '#56b4e9',
  send: '#d55e00',
  wait: '#d5d9e0',
  assemble: '#009e73',
};
const [WIDTH, ROW_HEIGHT, LEGEND_STEP] = [520, 20, 86];

const colorOf = ({ transparency }: Pick<StrategyRun, 'transparency'>): string => STRATEGY_COLORS[transparency];

const legendOf = (runs: StrategyRun[]): Record<string, string> =>
  Object.fromEntries(
    STRATEGIES.flatMap((name) =>
      runs.some((run) => run.transparency === name) ? [[name, STRATEGY_COLORS[name]]] : [],
    ),
  );

function figureOf(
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
  const write = (text: string, x: number, y: number, style: string): void => {
    const element = document.createElementNS('http://www.w3.org/2000/svg', 'text');
    for (const [key, value] of Object.entries({ x, y, style, 'text-anchor': 'start' }))
      element.setAttribute(key, `${value}`);
    element.textContent = text;
    svg.append(element);
  };
  write(title, 0, 16, 'font-size: 14px; font-weight: 600');
  entries.forEach(([label, color], index) => {
    write('■', index * LEGEND_STEP, 38, `fill: ${color}`);
    write(label, index * LEGEND_STEP + 14, 38, '');
  });
  svg.setAttribute('style', 'font: 12px system-ui, sans-serif; color: #1f2430; background: white');
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  return { name, svg: svg.outerHTML };
}

/** A bar for each run, with its number at the right edge. */
function barsOf(
  one: SceneResult,
  label: string,
  valueOf: (run: StrategyRun) => number,
  textOf: (value: number) => string,
): Plot.PlotOptions {
  const y = (run: StrategyRun): number => one.runs.indexOf(run);
  const tickFormat = (index: number): string => `${one.runs[index].transparency} × ${one.runs[index].workers}`;
  return {
    height: 84 + ROW_HEIGHT * one.runs.length,
    marginLeft: 96,
    marginRight: 56,
    x: { label, grid: true, zero: true, nice: true },
    y: { type: 'band', label: null, tickFormat, tickSize: 0, padding: 0.25 },
    marks: [
      Plot.barX(one.runs, { x: valueOf, y, fill: colorOf }),
      Plot.text(one.runs, { y, text: (run: StrategyRun) => textOf(valueOf(run)), frameAnchor: 'right', dx: 50 }),
    ],
  };
}

export function frameTimePlot(one: SceneResult, basis: TimingBasis): SvgPlot {
  const bars = barsOf(one, 'ms (bar: median; dots: frames)', (run) => medianFrameMs(run, basis), msText);
  const frames = one.runs.flatMap((run, row) => frameTimesMs(run, basis).map((ms) => ({ row, ms })));
  const dots = Plot.dot(frames, {
    x: 'ms',
    y: 'row',
    r: 2,
    fill: '#111',
    fillOpacity: 0.55,
    stroke: 'white',
    strokeWidth: 0.5,
  });
  return figureOf(`frame-time-${basis}`, `Frame time, ${basis}`, { ...bars, marks: [bars.marks, dots] });
}

export const bytesPlot = (one: SceneResult): SvgPlot =>
  figureOf(
    'bytes',
    'Bytes sent in a frame',
    barsOf(
      one,
      'MB',
      (run) => median(run.bytes) / 1e6,
      (mb) => megabytesText(mb * 1e6),
    ),
  );

type Point = Pick<StrategyRun, 'transparency'> & { x: number; y: number };

const linesOf = (points: Point[]): Plot.Markish =>
  Plot.line(points, { x: 'x', y: 'y', z: 'transparency', stroke: colorOf, strokeWidth: 2, marker: 'circle' });

const basisText = (runs: StrategyRun[], basis: TimingBasis): string =>
  basis === 'measured' && runs.some(({ sharesDevice }) => sharesDevice) ? 'measured on a shared device' : basis;

export function speedUpPlot(one: SceneResult, basis: TimingBasis): SvgPlot {
  const counts = workerCounts(one);
  const points = one.runs.map((run) => ({ ...run, x: run.workers, y: computeSpeedUp(run, one, basis) }));
  const starts = points.filter(
    ({ transparency }) => !points.some((point) => point.x === 1 && point.transparency === transparency),
  );
  const ideal = Plot.line(counts, {
    x: (count) => count,
    y: (count) => count,
    stroke: '#9ca3af',
    strokeDasharray: '4 4',
  });
  const options: Plot.PlotOptions = {
    height: 340,
    x: { label: 'Workers (dashed: ideal)', ticks: counts, tickFormat: 'd', inset: 10 },
    y: {
      label: 'Times as fast as one worker',
      labelAnchor: 'center',
      labelArrow: false,
      grid: true,
      zero: true,
      nice: true,
    },
    marks: [ideal, linesOf([...starts.map((point) => ({ ...point, x: 1, y: 1 })), ...points])],
  };
  return figureOf(`speed-up-${basis}`, `Speed-up, ${basisText(one.runs, basis)}`, options, legendOf(one.runs));
}

export function sweepPlot(cases: SceneResult[], workers: number, basis: TimingBasis): SvgPlot {
  const points = cases.flatMap(({ runs, transparentShare: x = 0 }) =>
    runs.filter((run) => run.workers === workers).map((run) => ({ ...run, x, y: medianFrameMs(run, basis) })),
  );
  const options: Plot.PlotOptions = {
    height: 340,
    x: {
      label: 'Transparent share of the triangles',
      ticks: [...new Set(points.map(({ x }) => x))],
      tickFormat: percentText,
      inset: 10,
    },
    y: { label: 'Frame time, ms', labelAnchor: 'center', labelArrow: false, grid: true, zero: true, nice: true },
    marks: [linesOf(points)],
  };
  return figureOf(
    `sweep-${workers}-${basis}`,
    `${workersText(workers)}, ${basisText(points, basis)}`,
    options,
    legendOf(points),
  );
}

/** A destination's last steps may run on any worker. */
const laneOf = ({ channel, worker }: Activity): string =>
  channel.includes(`worker${worker}`) ? channel : `${channel} on worker${worker}`;

/** `endMs` is shared by the runs that are to be compared. */
export function timelinePlot(run: StrategyRun, basis: TimingBasis, endMs: number): SvgPlot {
  const timeline = (run[basis]?.timeline ?? []).toSorted((a, b) => a.worker - b.worker || a.task - b.task);
  const lanes = [...new Set(timeline.map(laneOf))];
  const spansOf = (isWait: boolean): Plot.Markish =>
    Plot.barX(
      timeline.filter(({ phase }) => (phase === 'wait') === isWait),
      {
        x1: 'startMs',
        x2: ({ startMs, endMs: own }: Activity) => Math.max(own, startMs + endMs / WIDTH),
        y: laneOf,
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
    marks: [spansOf(true), spansOf(false)],
  };
  const title = `${run.transparency} on ${workersText(run.workers)}, ${basis}`;
  return figureOf(`timeline-${run.transparency}-${run.workers}-${basis}`, title, options, PHASE_COLORS);
}
