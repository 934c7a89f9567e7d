// What a coordinator launches. It does what `sortlast worker` does, without loading the rest of the command line.
import { parseArgs } from 'node:util';
import { decodeJoinInfo } from '../proto/join-info.ts';
import { announceCards, runWorker } from './process.ts';

// A launch command written for Equalizer may add that program's options.
const { values } = parseArgs({ strict: false, options: { invitation: { type: 'string' } } });

if (values['count-cards']) await announceCards();
else await runWorker(decodeJoinInfo(String(values.invitation), 'The value of --invitation'));
