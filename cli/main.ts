#!/usr/bin/env node
import './node-version.ts';
import { Command, CommanderError } from 'commander';
import { readManifest } from '../common/package-files.ts';
import { InputError, messageOf } from '../common/errors.ts';
import { register as check } from './check.ts';
import { register as compare } from './compare.ts';
import { register as config } from './config.ts';
import { register as info } from './info.ts';
import { register as doctor } from './doctor.ts';
import { Interrupted } from './interrupt.ts';
import { printMessage } from './messages.ts';
import { register as render } from './render.ts';
import { register as rpc } from './rpc.ts';
import { register as serve } from './serve.ts';
import { register as setup } from './setup.ts';
import { register as worker } from './worker.ts';

const COMMANDS = [render, compare, serve, info, check, config, worker, doctor, setup, rpc];

const oneLine = (usageError: string): string => usageError.replaceAll(/^error: |\n$/g, '').replaceAll('\n', ' ');

function createProgram(): Command {
  const { description, version } = readManifest();
  const program = new Command('sortlast').description(description).version(version).exitOverride();
  program.configureOutput({ outputError: (text) => printMessage(oneLine(text)) });
  program.addHelpText('after', '\nRun "sortlast COMMAND --help" for the options of a command, with examples.');
  for (const register of COMMANDS) register(program);
  return program;
}

/** Prints an error, and gives the exit status for it. */
function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  printMessage(messageOf(error));
  if (process.env.SORTLAST_DEBUG && !(error instanceof Interrupted)) console.error(error);
  return error instanceof InputError ? 2 : 1;
}

// A closed pipe, as after `| head`, is no reason to stop a film.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.exitCode = 1;
  });
}
process.on('uncaughtException', (error) => process.exit(reportError(error)));

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = reportError(error);
}
