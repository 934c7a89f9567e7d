#!/usr/bin/env node
// Starts the Firefox that FIREFOX names, and relays WebDriver BiDi to it. Playwright sends emulation commands that
// Firefox ESR does not know yet, and gives up when they fail. No test needs them, so the relay reports success.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { WebSocket, WebSocketServer } from 'ws';

const BANNER = 'WebDriver BiDi listening on ';

async function relayTo(address) {
  const firefox = new WebSocket(`${address}/session`);
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await Promise.all([once(firefox, 'open'), once(server, 'listening')]);
  server.once('connection', (playwright) => {
    playwright.on('message', (data) => firefox.send(data, { binary: false }));
    firefox.on('message', (data) => {
      const reply = JSON.parse(data);
      const isExcused = reply.error === 'unknown command' && reply.message.startsWith('emulation.');
      playwright.send(JSON.stringify(isExcused ? { type: 'success', id: reply.id, result: {} } : reply));
    });
  });
  console.error(`${BANNER}ws://127.0.0.1:${server.address().port}`);
}

const child = spawn(process.env.FIREFOX, process.argv.slice(2), { stdio: ['ignore', 'ignore', 'pipe'] });
child.on('exit', (status) => process.exit(status ?? 1));
for await (const line of createInterface(child.stderr)) {
  if (line.startsWith(BANNER)) await relayTo(line.slice(BANNER.length));
  else console.error(line);
}
