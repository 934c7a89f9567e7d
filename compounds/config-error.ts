import { InputError } from '../common/errors.ts';
import type { SourceLocation } from './config/model.ts';

/** A reason why a config cannot give its picture. The code that catches it adds the file's name. */
export class ConfigError extends InputError {
  readonly location?: SourceLocation;

  constructor(message: string, location?: SourceLocation) {
    super(message);
    this.location = location;
  }
}
