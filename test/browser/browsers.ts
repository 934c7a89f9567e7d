import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

/** The program that a variable names, or else the first of these names on the PATH. */
function findProgram(variable, names) {
  const onPath = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const program = process.env[variable] ?? onPath.find((path) => existsSync(path));
  if (!program) throw new Error(`${names[0]} is not on the PATH. Install it, or set ${variable} to its program.`);
  return program;
}

export function launchChromium() {
  const executablePath = findProgram('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']);
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** This channel drives an ordinary Firefox, through WebDriver BiDi. */
export const launchFirefox = () =>
  firefox.launch({
    channel: 'moz-firefox',
    executablePath: join(import.meta.dirname, 'firefox-relay.js'),
    env: { ...process.env, FIREFOX: findProgram('FIREFOX', ['firefox', 'firefox-esr']) },
  });
