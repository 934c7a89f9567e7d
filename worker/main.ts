// What a coordinator launches. It does what `sortlast worker` does, without loading the rest of the command line.
import { parseArgs } from 'node:util';
import { decodeJoinInfo } from '../proto/join-info.ts';
import { printCardCount, runWorker } from './process.ts';

// Not strict, since a launch command written for Equalizer may add that program's options.
const { values } = parseArgs({ strict: false, options: { 'join-info': { type: 'string' } } });
const joinInfo = String(values['join-info'] ?? process.env.SORTLAST_JOIN_INFO);
delete process.env.SORTLAST_JOIN_INFO;

if (values['count-cards']) await printCardCount();
else await runWorker(decodeJoinInfo(joinInfo, 'The value of --join-info'));
