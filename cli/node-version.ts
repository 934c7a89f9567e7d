// Imported before everything else, since an old Node would fail further on with no word of the cause.
import { readFileSync } from 'node:fs';

const { engines } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const least: string = engines.node.replace('>=', '');

if (process.versions.node.localeCompare(least, 'en', { numeric: true }) < 0) {
  console.error(`sortlast: Node ${process.versions.node} is too old. Install Node ${least} or newer.`);
  process.exit(1);
}
