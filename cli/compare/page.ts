// The report: one file, with no script and nothing to fetch.
import { element, inlineSvg, STYLE, type HtmlChild, type HtmlElement } from './html.ts';
import {
  bytesPlot,
  frameTimePlot,
  speedUpPlot,
  STRATEGY_COLORS,
  sweepPlot,
  timelinePlot,
  type SvgPlot,
} from './plots.ts';
import { timingBases, workerCounts, medianFrameMs, percentText, workersText } from './results.ts';
import type { TimingBasis, SceneResult, Comparison, StrategyRun, ComparisonSetting, Thumbnail } from './results.ts';
import { buildTable } from './tables.ts';
import { listFindings, msText, rankRuns } from './findings.ts';

/** Puts figures on the page, and keeps them to be saved as files. */
type Show = (figures: SvgPlot[]) => HtmlElement;

const section = (title: string, ...children: HtmlChild[]): HtmlElement =>
  element('section', {}, element('h2', {}, title), children);

/** What stands before a line's colon says which runs it is about. */
function itemOf(line: string): HtmlElement {
  const colon = line.indexOf(':') + 1;
  return element('li', {}, element('b', {}, line.slice(0, colon)), line.slice(colon));
}

const listOf = (lines: string[]): HtmlElement => element('ul', {}, lines.map(itemOf));
const swatchOf = (run: StrategyRun): HtmlElement =>
  element('span', { class: 'swatch', style: `background: ${STRATEGY_COLORS[run.transparency]}` });

const isBest = (run: StrategyRun, one: SceneResult): boolean =>
  run.workers > 1 && rankRuns(one, run.workers, run.sharesDevice ? 'modelled' : 'measured')[0] === run;

export function buildReportPage(
  { setting, cases }: Comparison,
  note: string | undefined,
  findings: string[],
): { html: string; figures: SvgPlot[] } {
  const figures: SvgPlot[] = [];
  const showAs =
    (prefix: string): Show =>
    (some) => {
      figures.push(...some.map(({ name, svg }) => ({ name: prefix + name, svg })));
      return element(
        'div',
        { class: 'plots' },
        some.map(({ svg }) => inlineSvg(svg)),
      );
    };
  const lead = element(
    'section',
    { class: 'lead' },
    element('div', {}, element('h2', {}, 'Findings'), note && element('p', { class: 'note' }, note), listOf(findings)),
    element('img', { src: cases[cases.length >> 1].picture, alt: "One worker's picture of the scene" }),
  );
  const subtitle = `Transparency strategies compared at ${setting.size.join('×')} · ${setting.date.slice(0, 10)}`;
  const header = element('header', {}, element('h1', {}, setting.title), element('p', {}, subtitle));
  const body = cases.length > 1 ? sweepSections(cases, showAs) : caseSections(cases[0], showAs(''));
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, 'sortlast compare'),
    element('style', {}, STYLE),
  );
  const main = element('main', {}, header, lead, body, methodSection(setting));
  return {
    html: `<!doctype html>\n${element('html', { lang: 'en' }, head, element('body', {}, main)).outerHTML}\n`,
    figures,
  };
}

const caseSections = (one: SceneResult, show: Show): HtmlChild => [
  section('Results', resultsOf(one, show)),
  section(
    'Timelines and tiles',
    one.runs.map((run) => runDetails(run, one, show)),
  ),
];

function sweepSections(cases: SceneResult[], showAs: (prefix: string) => Show): HtmlChild {
  const counts = workerCounts(cases[0]).filter((workers, _, all) => workers > 1 || all.length === 1);
  const plots = counts.flatMap((workers) => timingBases(cases[0]).map((basis) => sweepPlot(cases, workers, basis)));
  const shares = cases.map((one) => {
    const share = percentText(one.transparentShare ?? 0);
    const show = showAs(`share-${share.replace('%', '')}-`);
    const parts = [listOf(listFindings(one)), resultsOf(one, show), one.runs.map((run) => runDetails(run, one, show))];
    return element('details', {}, element('summary', {}, `${share} transparent`), parts);
  });
  return [section('Frame time against the transparent share', showAs('')(plots)), section('Each share', shares)];
}

function resultsOf(one: SceneResult, show: Show): HtmlChild {
  const [headings, ...rows] = buildTable(one);
  const body = one.runs.map((run, row) => {
    const cells = rows[row].map((cell, column) => element('td', {}, column === 0 ? swatchOf(run) : undefined, cell));
    return element('tr', { class: run.exact ? (isBest(run, one) ? 'best' : '') : 'wrong' }, cells);
  });
  const head = element(
    'tr',
    {},
    headings.map((heading) => element('th', {}, heading)),
  );
  const bases = timingBases(one);
  return [
    element('div', { class: 'scroll' }, element('table', {}, element('thead', {}, head), element('tbody', {}, body))),
    show([
      ...bases.map((basis) => frameTimePlot(one, basis)),
      ...bases.map((basis) => speedUpPlot(one, basis)),
      bytesPlot(one),
    ]),
  ];
}

function runDetails(run: StrategyRun, one: SceneResult, show: Show): HtmlElement {
  const peers = one.runs.filter(({ workers }) => workers === run.workers);
  const endMsOf = (basis: TimingBasis): number =>
    peers.flatMap((peer) => peer[basis]?.timeline ?? []).reduce((last, { endMs }) => Math.max(last, endMs), 0);
  const difference: Thumbnail = { label: `difference: ${run.wrongPixels} wrong pixels`, image: run.difference };
  const tiles = [...run.tiles, difference].map(({ label, image }) =>
    element('figure', {}, element('img', { src: image, alt: '' }), element('figcaption', {}, label)),
  );
  const times = timingBases(one).map((basis) => `${msText(medianFrameMs(run, basis))} ms ${basis}`);
  const title = `${run.transparency} on ${workersText(run.workers)}`;
  return element(
    'details',
    isBest(run, one) ? { open: '' } : {},
    element('summary', {}, swatchOf(run), title, element('span', { class: 'quiet' }, times.join(', '))),
    show(timingBases(one).map((basis) => timelinePlot(run, basis, endMsOf(basis)))),
    element('div', { class: 'tiles' }, tiles),
  );
}

function methodSection({ hardware, versions, warmup, repeats, orbitDegrees, pinned }: ComparisonSetting): HtmlElement {
  const places = hardware.workers.map(({ host, adapter }) => `${adapter} on ${host}`);
  const counted = [...new Set(places)].map((place) => `${places.filter((other) => other === place).length} × ${place}`);
  const facts = {
    Frames: `${warmup} to warm up and ${repeats} timed, one at a time, from sending the plan to having every pixel. The camera turns ${orbitDegrees}° a frame.`,
    Table: 'For each worker count the fastest is shaded, by the modelled time where workers share a device.',
    Timelines:
      'The median frame. Runs on the same number of workers share a scale. Tiles and differences from one worker are of the first view.',
    Workers: `${counted.join('; ')}${pinned ? '; pinned to equal shares of the cores' : ''}`,
    Coordinator: `${hardware.processor}, ${hardware.cores} cores, ${hardware.memoryGb} GB`,
    Versions: `sortlast ${versions.sortlast}, Node ${versions.node}, ${versions.system}`,
    Files: 'Beside this page are report.json, frames.csv with every frame, and plots/ with every plot as SVG.',
  };
  return section(
    'Method',
    element(
      'dl',
      {},
      Object.entries(facts).map(([name, fact]) => [element('dt', {}, name), element('dd', {}, fact)]),
    ),
  );
}
