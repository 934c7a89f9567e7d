// The report as one HTML file, with no script and nothing to fetch.
import { listTrait } from '../strategies.ts';
import { describeRanking, listWarnings, recommend, recommendForScene } from './findings.ts';
import { element, inlineSvg, STYLE, type HtmlChild, type HtmlElement } from './html.ts';
import { bytesPlot, frameTimePlot, speedUpPlot, STRATEGY_COLORS, sweepPlot, timelinePlot } from './plots.ts';
import type { SvgPlot } from './plots.ts';
import { msText, percentText, rankedMs, rankedTiming, rankingBasis } from './results.ts';
import { workerCounts, workersText } from './results.ts';
import type { Comparison, ComparisonSetting, SceneResult, StrategyRun, Thumbnail } from './results.ts';
import { buildTable, sortRuns } from './tables.ts';

/** Puts plots on the page, and keeps them to be saved as files. */
type ShowPlots = (plots: SvgPlot[]) => HtmlElement;

const section = (title: string, ...children: HtmlChild[]): HtmlElement =>
  element('section', {}, element('h2', {}, title), children);

const definitionList = (entries: Record<string, string>): HtmlElement =>
  element(
    'dl',
    {},
    Object.entries(entries).map(([term, text]) => [element('dt', {}, term), element('dd', {}, text)]),
  );

const swatch = ({ transparency }: StrategyRun): HtmlElement =>
  element('span', { class: 'swatch', style: `background: ${STRATEGY_COLORS[transparency]}` });

export function buildReportPage(comparison: Comparison): { html: string; plots: SvgPlot[] } {
  const { setting, scenes } = comparison;
  const plots: SvgPlot[] = [];
  const showWithPrefix =
    (prefix: string): ShowPlots =>
    (shown) => {
      plots.push(...shown.map(({ name, svg }) => ({ name: prefix + name, svg })));
      return element('div', { class: 'plots' }, ...shown.map(({ svg }) => inlineSvg(svg)));
    };
  const subtitle = `Transparency strategies compared at ${setting.size.join('×')} · ${setting.date.slice(0, 10)}`;
  const header = element('header', {}, element('h1', {}, setting.title), element('p', {}, subtitle));
  const results =
    scenes.length > 1 ? sweepSections(scenes, showWithPrefix) : sceneSections(scenes[0], showWithPrefix(''));
  const head = element(
    'head',
    {},
    element('meta', { charset: 'utf-8' }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, 'sortlast compare'),
    element('style', {}, STYLE),
  );
  const strategies = section('The strategies', definitionList(listTrait('summary')));
  const main = element('main', {}, header, leadSection(comparison), strategies, results, methodSection(setting));
  const html = element('html', { lang: 'en' }, head, element('body', {}, main)).outerHTML;
  return { html: `<!doctype html>\n${html}\n`, plots };
}

function leadSection(comparison: Comparison): HtmlElement {
  const { headline, explanation } = recommend(comparison);
  const warnings = listWarnings(comparison).map((warning) => element('p', { class: 'note' }, warning));
  const ranking = element('p', { class: 'quiet' }, describeRanking(comparison));
  const { picture } = comparison.scenes[comparison.scenes.length >> 1];
  return element(
    'section',
    { class: 'lead' },
    element('div', {}, element('h2', {}, headline), element('p', {}, explanation), warnings, ranking),
    element('img', { src: picture, alt: "One worker's picture of the scene" }),
  );
}

const sceneSections = (scene: SceneResult, show: ShowPlots): HtmlChild => [
  section('Results', tableAndPlots(scene, show)),
  section('Timelines and tiles', allRunDetails(scene, show)),
];

function sweepSections(scenes: SceneResult[], showWithPrefix: (prefix: string) => ShowPlots): HtmlChild {
  const counts = workerCounts(scenes[0]).filter((workers, _, all) => workers > 1 || all.length === 1);
  const plots = counts.map((workers) => sweepPlot(scenes, workers));
  const shares = scenes.map((scene) => {
    const share = percentText(scene.transparentShare ?? 0);
    const show = showWithPrefix(`share-${share.replace('%', '')}-`);
    const summary = element('summary', {}, `${share} transparent`);
    return element('details', {}, summary, tableAndPlots(scene, show), allRunDetails(scene, show));
  });
  return [
    section('Frame time against the transparent share', showWithPrefix('')(plots)),
    section('Each share', shares),
  ];
}

function tableAndPlots(scene: SceneResult, show: ShowPlots): HtmlChild {
  const [headings, ...rows] = buildTable(scene);
  const { winner } = recommendForScene(scene);
  const body = sortRuns(scene).map((run, row) => {
    const cells = rows[row].map((cell, column) => element('td', {}, column === 0 ? swatch(run) : undefined, cell));
    return element('tr', { class: run === winner ? 'best' : run.exact ? '' : 'wrong' }, cells);
  });
  const head = element('tr', {}, ...headings.map((heading) => element('th', {}, heading)));
  return [
    element('div', { class: 'scroll' }, element('table', {}, element('thead', {}, head), element('tbody', {}, body))),
    show([frameTimePlot(scene), speedUpPlot(scene), bytesPlot(scene)]),
  ];
}

const allRunDetails = (scene: SceneResult, show: ShowPlots): HtmlChild =>
  sortRuns(scene).map((run) => runDetails(run, scene, show));

function runDetails(run: StrategyRun, scene: SceneResult, show: ShowPlots): HtmlElement {
  const axisEndMs = scene.runs
    .filter(({ workers }) => workers === run.workers)
    .flatMap((other) => rankedTiming(other).timeline)
    .reduce((last, { endMs }) => Math.max(last, endMs), 0);
  const difference: Thumbnail = { label: `difference: ${run.wrongPixels} wrong pixels`, image: run.difference };
  const tiles = [...run.tiles, difference].map(({ label, image }) =>
    element('figure', {}, element('img', { src: image, alt: '' }), element('figcaption', {}, label)),
  );
  const time = element('span', { class: 'quiet' }, `${msText(rankedMs(run))} ms ${rankingBasis(scene)}`);
  return element(
    'details',
    run === recommendForScene(scene).winner ? { open: '' } : {},
    element('summary', {}, swatch(run), `${run.transparency} on ${workersText(run.workers)}`, time),
    show([timelinePlot(run, scene, axisEndMs)]),
    element('div', { class: 'tiles' }, tiles),
  );
}

function methodSection({ hardware, versions, warmup, repeats, orbitDegrees, pinned }: ComparisonSetting): HtmlElement {
  const devices = hardware.workers.map(({ host, adapter }) => `${adapter} on ${host}`);
  const counted = [...new Set(devices)].map((one) => `${devices.filter((other) => other === one).length} × ${one}`);
  const method = {
    Frames: `${warmup} to warm up and ${repeats} timed, one at a time, from sending the plan to having every pixel. The camera turns ${orbitDegrees}° a frame.`,
    Table:
      'A row is shaded only if it is clearly ahead of all others on the most workers. “Transparent MB held” is about what one worker must hold of the transparent data.',
    Timelines:
      'The median frame. Runs on the same number of workers share a scale. Tiles and differences from one worker are of the first view.',
    Workers: `${counted.join('; ')}${pinned ? '; pinned to equal shares of the cores' : ''}`,
    Coordinator: `${hardware.processor}, ${hardware.cores} cores, ${hardware.memoryGb} GB`,
    Versions: `sortlast ${versions.sortlast}, Node ${versions.node}, ${versions.system}`,
    Files: 'Beside this page are report.json, frames.csv with every frame, and plots/ with every plot as SVG.',
  };
  return section('Method', definitionList(method));
}
