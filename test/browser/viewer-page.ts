// What a person does on the page, and what they see.
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { pixelAt, readPicture } from '../support/pictures.ts';

const PATIENCE_MS = 60_000;

/** Looks again and again until what it sees will do, and gives that. */
export async function until(look, willDo) {
  const deadlineMs = Date.now() + PATIENCE_MS;
  for (;;) {
    const seen = await look();
    if (willDo(seen)) return seen;
    if (Date.now() > deadlineMs) throw new Error(`Gave up waiting, and last saw ${inspect(seen)}.`);
    await sleep(30);
  }
}

export class ViewerPage {
  /** Uncaught errors, and breaches of the content security policy. */
  faults = [];

  static async open(browser, url, { prepare, ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 800, height: 409 }, reducedMotion: 'reduce', ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    await prepare?.(page);
    const viewer = new ViewerPage(page);
    await page.goto(url);
    await viewer.rested();
    return viewer;
  }

  constructor(page) {
    this.page = page;
    this.canvas = page.locator('canvas');
    page.on('pageerror', ({ message }) => this.faults.push(message));
    page.on('console', (entry) => /Content.Security.Policy/.test(entry.text()) && this.faults.push(entry.text()));
  }

  control = (label) => this.page.getByLabel(label, { exact: true });
  press = (name) => this.page.getByRole('button', { name, exact: true }).click();
  row = (name) => this.page.locator('.row .name', { hasText: new RegExp(`^${name}$`) });
  notice = (text) => this.page.getByRole('log').getByText(text).waitFor();
  rested = () => this.page.getByText('Exact', { exact: true }).waitFor();

  async enter(label, text) {
    await this.control(label).fill(text);
    await this.control(label).press('Enter');
  }

  /** Waits for a control to show a value. */
  shows = (label, value) =>
    until(
      () => this.control(label).inputValue(),
      (seen) => seen === value,
    );

  /** The camera that the page keeps for a reload. */
  camera = () => this.page.evaluate(() => JSON.parse(sessionStorage.getItem(location.search)).camera);

  /** The canvas's own pixels, once the view rests. */
  async picture() {
    await this.rested();
    const url = await this.canvas.evaluate((canvas) => canvas.toDataURL());
    return readPicture(Buffer.from(url.split(',')[1], 'base64'));
  }

  /** Where the first camera of the test scene shows a point of the world, in the canvas. */
  async placeOf([x, y, z]) {
    const { width, height } = await this.canvas.boundingBox();
    const pixelsPerUnit = height / 2 / (4 - z);
    return { x: Math.floor(width / 2 + x * pixelsPerUnit), y: Math.floor(height / 2 - y * pixelsPerUnit) };
  }

  async colorAt(point) {
    const { x, y } = await this.placeOf(point);
    return pixelAt(await this.picture(), x, y).slice(0, 3);
  }

  /** Waits until the number of pixels of exactly one colour will do, and gives it. */
  counts(color, willDo) {
    const count = ({ pixels }) =>
      pixels.filter((_, at) => at % 4 === 0 && color.every((level, channel) => pixels[at + channel] === level)).length;
    return until(async () => count(await this.picture()), willDo);
  }

  /** Waits for a colour, to within the two levels that rounded tiles allow. */
  sees(point, color) {
    const isNear = (seen) => seen.every((level, channel) => Math.abs(level - color[channel]) <= 2);
    return until(() => this.colorAt(point), isNear);
  }

  /** Presses in the middle of an element and moves by some pixels. With `hold`, the button stays down. */
  async drag(element, [right, down], { button = 'left', hold = false } = {}) {
    await element.hover();
    const { x, y, width, height } = await element.boundingBox();
    await this.page.mouse.down({ button });
    await this.page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 3 });
    if (!hold) await this.page.mouse.up({ button });
  }
}
